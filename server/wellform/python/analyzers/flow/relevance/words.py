"""The words of some code: roughly from its text, and exactly from its syntax tree."""

import ast
import builtins
import re
import string
from collections.abc import Iterator
from functools import lru_cache
from sys import intern
from typing import NamedTuple, Self

from wellform.python import secrets
from wellform.python.syntax.grammar import walk

_PROSE = re.compile(r"""\n[ \t]*(?:\#.*|r?(?P<quote>"{3}|'{3})(?s:.*?)(?P=quote)(?=\s*\n))""")
_ALIAS = re.compile(r"\n(\w+) = (?:\w+\.)*(\w+)(?=\n)")
_FROM = re.compile(r"from\s+([\w.]+)[\s\\]+import\b")
_IMPORTED = re.compile(r"import ?(\((?:[^)#]|#.*)*|(?:\\\n|.)*)")
_IMPORTED_AS = re.compile(r"\b(\w+) as (\w+)")
_CLASS = re.compile(r"class (?<!\wclass )(\w+)")
_READ = re.compile(r"req(?<!\wreq)(?:uest)?(\.\w+)")
"""Both start with letters rather than with `\\b`, which would be tried at every character."""
_COOKIE_SETTINGS = ("cookie_secure", "cookie_httponly")
_SENTENCE = re.compile(r"\w \w")
_BUILT_IN = frozenset(vars(builtins))
_IN_A_WORD = string.ascii_letters + string.digits + "_."
_SPACED = {code: " " for code in range(128) if chr(code) not in _IN_A_WORD}


class ModuleWords(NamedTuple):
    every: frozenset[str]
    classes: frozenset[str]
    imported: frozenset[str]
    """The words of its imports, with any `*`."""
    reads: frozenset[str]
    """What it reads from a request, as in `request.args`."""
    secret_names: frozenset[str]

    @classmethod
    def of(cls, text: str) -> Self:
        every = words(code := without_prose(text))
        return cls(
            frozenset(map(intern, every)),
            frozenset(_CLASS.findall(code)),
            frozenset(
                re.findall(r"\w+|\*", " ".join(_FROM.findall(code) + _IMPORTED.findall(code)))
            ),
            frozenset(f"request{each}" for each in _READ.findall(code)),
            frozenset(filter(_may_name_a_secret, every)),
        )


def without_prose(text: str) -> str:
    """Leave out the lines of comments, and the docstrings."""
    return _PROSE.sub(_kept, "\n" + text)


def words(code: str) -> frozenset[str]:
    """Its names and the words in its strings. An attribute's starts with its dot."""
    return frozenset(code.translate(_SPACED).replace(".", " .").split())


def mentions(statement: ast.stmt) -> set[str]:
    """Those of its `words` that can stand for something.

    The words of a message cannot. A name such as `input` is not the built-in where it is a keyword,
    or one of the function's own parameters.
    """
    found = {"as"}
    for node in walk(statement):
        if type(node) is ast.Name:
            found.add(node.id)
        elif type(node) is ast.Attribute:
            found.add(f".{node.attr}")
        elif type(node) is ast.Constant:
            if isinstance(text := node.value, str) and not _SENTENCE.search(text):
                found |= words(text)
        elif type(node) is ast.keyword or type(node) is ast.arg:
            found |= {node.arg or ""} - _BUILT_IN
        elif type(node) is ast.alias:
            found |= words(f"{node.name} {node.asname}")
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef):
        parameters = {each.arg for each in (*statement.args.args, *statement.args.kwonlyargs)}
        return found - (parameters & _BUILT_IN) | {statement.name}
    return found


def renamings(text: str) -> Iterator[tuple[str, str]]:
    """Each name that is imported under another, or that a global stands for, with the new one."""
    yield from ((old, new) for new, old in _ALIAS.findall(text))
    for names in _IMPORTED.findall(text):
        pairs = _IMPORTED_AS.findall(names) if " as " in names else ()
        yield from ((old, new) for old, new in pairs if old != new)


def _kept(prose: re.Match[str]) -> str:
    """A long string is a docstring only if it opens a block."""
    start = prose.start()
    is_docstring = not start or prose.string[start - 1] in ":\n"
    return "" if not prose["quote"] or is_docstring else prose[0]


@lru_cache(maxsize=65536)
def _may_name_a_secret(word: str) -> bool:
    if word == "pass" or not secrets.mentions_a_secret(word):
        return False
    return bool(secrets.naming(word.lstrip(".")) or word.lower().endswith(_COOKIE_SETTINGS))
