"""The words of some code, without parsing it."""

import re
import string
from collections.abc import Iterator

_PROSE = re.compile(r"""\n[ \t]*(?:\#.*|r?(?P<quote>"{3}|'{3})(?s:.*?)(?P=quote)(?=\s*\n))""")
_ALIAS = re.compile(r"\n(\w+) = (?:\w+\.)*(\w+)(?=\n)")
_IMPORTED = re.compile(r"import (\([^)]*|.*)")
_IMPORTED_AS = re.compile(r"\b(\w+) as (\w+)")
_IN_A_WORD = string.ascii_letters + string.digits + "_."
_SPACED = {code: " " for code in range(128) if chr(code) not in _IN_A_WORD}


def without_prose(text: str) -> str:
    """Leave out the lines of comments, and the docstrings."""
    return _PROSE.sub(_kept, "\n" + text)


def words(code: str) -> frozenset[str]:
    """Its names and the words in its strings. An attribute's starts with its dot."""
    return frozenset(code.translate(_SPACED).replace(".", " .").split())


def renamings(text: str) -> Iterator[tuple[str, str]]:
    """Each name that is imported under another, or that a global stands for, with the new one."""
    yield from ((old, new) for new, old in _ALIAS.findall(text))
    for names in _IMPORTED.findall(text):
        yield from _IMPORTED_AS.findall(names) if " as " in names else ()


def _kept(prose: re.Match[str]) -> str:
    """A long string is a docstring only if it opens a block."""
    start = prose.start()
    is_docstring = not start or prose.string[start - 1] in ":\n"
    return "" if not prose["quote"] or is_docstring else prose[0]
