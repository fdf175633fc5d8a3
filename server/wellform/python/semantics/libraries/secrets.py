"""The secrets that are written into a file, and the environment variable that each should be."""

import ast
import re
from collections.abc import Iterator

from wellform.python.semantics.calls import last_name, string
from wellform.python.semantics.scopes import first_free, position
from wellform.python.semantics.source import Source

_SURE_NAME = re.compile(
    r"(?:.*_)?(?:pas+wo?r?d|pass_word|passphrase|secret(?:_access)?(?:_key)?"
    r"|(?:access|api|auth|bearer|bot|refresh|secret)_token|(?:admin|db)_(?:pass|pwd))"
)
# A token may be a lexer's, a pass a compiler's and a pwd a folder, so the value must decide.
_VAGUE_NAME = re.compile(r"(?:.*_)?(?:token|pass|pwd)")
_RANDOM_VALUE = re.compile(r"(?=.*\d)(?=.*[a-zA-Z])[^\s<>\[\]/][^\s<>\[\]]{4,}")
_NO_SECRET = re.compile(
    r"""
      [\W_]*                                # nothing, or a mask
    | .*:\s* | .*\s.*[.?]\s*                # a prompt or a message
    | .*(?:pass|pwd|token|secret)\w*=       # the start of a setting
    | .*(?: :// | \{\w*\} | %s | %\( ).*    # a URL or a format
    | passwd | pwd                          # another library's name for it
    | [/~]\w*/.*                            # a path
    """,
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)


def variables(source: Source) -> dict[ast.expr, str]:
    """Name an environment variable for each secret, unique and not yet read by the file."""
    taken = _read_already(source)
    names: dict[tuple[str, str], str] = {}
    found: dict[ast.expr, str] = {}
    for node in sorted(source.strings, key=position):
        if label := next((x for x in _labels(source, node) if _is_secret(source, node, x)), None):
            # The shell sets PWD to the working folder.
            stem = re.sub(r"^(?:PWD|PASS)$", "PASSWORD", label.upper().strip("_"))
            key = stem, source.strings[node]
            found[node] = names.setdefault(key, first_free(stem, taken.__contains__))
            taken.add(found[node])
    return found


def _read_already(source: Source) -> set[str]:
    keys = [(item.value, item.slice) for item in source.every(ast.Subscript)]
    keys += [(call.func, call.args[0]) for call in source.every(ast.Call) if call.args]
    return {
        name
        for reader, key in keys
        if (name := string(key)) and re.search(r"environ|getenv", ast.unparse(reader))
    }


def _labels(source: Source, value: ast.Constant) -> Iterator[str]:
    """The names that the code gives to `value`, or compares it with."""
    match source.parent(value):
        case ast.Assign(targets):
            yield from map(last_name, targets)
            yield from (string(t.slice) or "" for t in targets if isinstance(t, ast.Subscript))
        case ast.keyword(str(name)):
            yield name
        case ast.Dict(keys, values) if value in values:
            yield string(keys[values.index(value)]) or ""
        case ast.Compare(left, [ast.Eq() | ast.NotEq()], [_]):
            yield last_name(left)
        case ast.arguments() as signature:
            yield from (name.arg for name, default in defaults(signature) if default is value)


def defaults(signature: ast.arguments) -> Iterator[tuple[ast.arg, ast.expr | None]]:
    positional = [*signature.posonlyargs, *signature.args]
    required = len(positional) - len(signature.defaults)
    yield from zip(positional[required:], signature.defaults, strict=True)
    yield from zip(signature.kwonlyargs, signature.kw_defaults, strict=True)


def _is_secret(source: Source, node: ast.Constant, label: str) -> bool:
    name, value = label.lower().strip("_"), source.strings[node]
    if not label.isidentifier() or not label.isascii() or _NO_SECRET.fullmatch(value):
        return False
    if _is_a_name(source, node, label):
        return False
    return bool(
        _SURE_NAME.fullmatch(name)
        or (_VAGUE_NAME.fullmatch(name) and _RANDOM_VALUE.fullmatch(value))
    )


def _is_a_name(source: Source, node: ast.Constant, label: str) -> bool:
    """Whether the string is what a secret is called: an enum's member, a key or a caption."""
    statement, value = source.statement(node), source.strings[node]
    owner = source.parent(statement)
    bases = owner.bases if isinstance(owner, ast.ClassDef) else []
    if any(re.search("Enum|Choices", ast.unparse(base)) for base in bases):
        return True
    repeats_label = re.sub(r"[\W_]", "", value.lower()) == label.lower().replace("_", "")
    is_constant = source.parent(node) is statement and (
        label.isupper() or isinstance(owner, ast.ClassDef)
    )
    is_caption = isinstance(source.parent(node), ast.Dict) and value[0].isupper()
    return repeats_label and (is_constant or is_caption)
