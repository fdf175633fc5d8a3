"""Questions about syntax, answered by the running interpreter's own parser."""

import ast
import gc
import keyword
import re
import threading
import token
import warnings
from collections.abc import Iterator
from typing import Any, cast

from wellform.core.errors import SourceError
from wellform.python.syntax.lexer import ending

TREE_BYTES_A_CHARACTER = 40
"""About how much memory the tree of a text takes."""
FILENAME = "<wellform>"
warnings.filterwarnings("ignore", module=FILENAME)

# CPython does not document these; tests/python/syntax/test_grammar.py pins their effect.
_DONT_IMPLY_DEDENT = 0x200
_ALLOW_INCOMPLETE_INPUT = 0x4000
_PREFIX_FLAGS = _DONT_IMPLY_DEDENT | _ALLOW_INCOMPLETE_INPUT

_TOO_DEEP = "the code is nested more deeply than Python can parse"
_NESTING_LIMIT = re.compile("too many (nested|levels|statically nested)")

_WORDS = (*keyword.kwlist, *keyword.softkwlist)
_OPERATORS = tuple(token.EXACT_TOKEN_TYPES)
_STRING_PREFIX = re.compile("[bfrtu]{1,2}", re.IGNORECASE)
_PARTIAL_NUMBER = re.compile(r"(?<!\w)\d[\w.]*[+-]?\Z")

_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef

_NO_CHILDREN = frozenset({"ctx", "op", "ops", "id", "attr", "arg", "type_comment"})
_FIELDS: dict[type, list[str]] = {
    kind: [each for each in kind._fields if each not in _NO_CHILDREN]
    for kind in vars(ast).values()
    if isinstance(kind, type) and issubclass(kind, ast.AST)
} | {ast.Constant: []}

_building = threading.Lock()


def parse(text: str, flags: int = 0) -> ast.Module:
    # CPython 3.11 raises SystemError if two threads build trees at once, which a finalizer run by
    # the collector lets them do. A new tree holds no garbage, so this is quicker too.
    with _building:
        gc.disable()
        try:
            tree = compile(text, FILENAME, "exec", ast.PyCF_ONLY_AST | flags, dont_inherit=True)
        finally:
            gc.enable()
    return cast(ast.Module, tree)


def statements(node: ast.AST, *, into_definitions: bool = True) -> Iterator[ast.AST]:
    """Yield `node` and the statements in it, in order. Far quicker than `ast.walk`."""
    agenda = [node]  # not recursive: a long chain of `elif` is deeper than Python's own stack
    while agenda:
        yield (node := agenda.pop())
        if hasattr(node, "cases") or (
            hasattr(node, "body") and (into_definitions or not isinstance(node, _Definition))
        ):
            for block in ("finalbody", "orelse", "cases", "handlers", "body"):
                agenda += reversed(getattr(node, block, ()))


def children(node: ast.AST) -> list[ast.AST]:
    """As `ast.iter_child_nodes`, but quicker, and without operators and `ctx`."""
    found: list[Any] = []
    for field in _FIELDS[type(node)]:
        value = getattr(node, field, None)
        found += value if type(value) is list else (value,)
    return [each for each in found if type(each) in _FIELDS] if found else found


def walk(node: ast.AST) -> list[ast.AST]:
    """As `ast.walk`, for the nodes that `children` gives."""
    nodes = [node]
    for each in nodes:
        if _FIELDS[type(each)]:
            nodes += children(each)
    return nodes


def refuse_forbidden_characters(text: str) -> None:
    if "\0" in text:
        raise SourceError("the text holds a null byte, which Python source cannot")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise SourceError("the text holds a lone surrogate, which Python source cannot") from None


def syntax_error(text: str) -> SyntaxError | None:
    """Why `text` does not compile. Stricter than `parse`, which lets a stray `break` pass."""
    refuse_forbidden_characters(text)
    try:
        compile(text, FILENAME, "exec", dont_inherit=True)
    except SyntaxError as error:
        if _NESTING_LIMIT.match(error.msg):
            raise SourceError(f"{_TOO_DEEP} (line {error.lineno})") from None
        return error
    except (RecursionError, MemoryError):
        raise SourceError(_TOO_DEEP) from None
    return None


def compiles(text: str) -> bool:
    try:
        return syntax_error(text) is None
    except SourceError:  # the check of the whole file reports it, with the right line
        return False


def parses(text: str) -> bool:
    try:
        parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def viable_prefix(text: str) -> bool:
    """Whether some continuation makes `text` parse.

    The inside of a string is only judged once the string is closed.
    """
    state = ending(text)
    if state.quote:
        return _incomplete(text[: state.prose_start] + '"" \\\n') or _in_nested_string(text)
    if state.in_comment:
        return _incomplete(text + "\n")
    if not text[state.line_start :].strip(" \t\f"):
        return _incomplete(text[: state.line_start])
    if text.endswith("\\"):
        return _incomplete(text + "\n")
    return any(_incomplete(text + rest + " \\\n") for rest in _lexeme_endings(text))


def _incomplete(text: str) -> bool:
    """Whether the parser gets to the end of `text` without an objection."""
    try:
        parse(text, _PREFIX_FLAGS)
    except SyntaxError as error:
        return error.msg == "incomplete input"
    except (ValueError, RecursionError, MemoryError):
        return False
    return True


def _in_nested_string(text: str) -> bool:
    """From Python 3.12, what looks like an opening quote may close a string in an f-string."""
    return any(_incomplete(text + rest + " \\\n") for rest in ("", "'", '"'))


def _lexeme_endings(text: str) -> Iterator[str]:
    """Yield one completion of the last lexeme for each kind of token that it could become."""
    yield ""
    tail = text[-80:]
    if word := re.split(r"\W", tail)[-1]:
        yield "_"
        yield from (whole[len(word) :] for whole in _WORDS if whole.startswith(word))
        if _STRING_PREFIX.fullmatch(word):
            yield '""'
    if _PARTIAL_NUMBER.search(tail):
        yield from ("0", "j", "0j")
    if tail.endswith("."):
        yield "0"
    for operator in _OPERATORS:
        for cut in range(1, len(operator)):
            if tail.endswith(operator[:cut]):
                yield operator[cut:]
