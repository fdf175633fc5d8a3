"""Logical lines, found so that one broken statement does not swallow those after it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from wellform.core.text import line_end
from wellform.python.syntax.grammar import parses, viable_prefix
from wellform.python.syntax.lexer import CLOSERS, LEXEME, open_quote

BARE_HEADERS = {
    "if": "if 0:",
    "elif": "elif 0:",
    "else": "else:",
    "for": "for _ in 0:",
    "async for": "async for _ in 0:",
    "while": "while 0:",
    "with": "with 0:",
    "async with": "async with 0:",
    "try": "try:",
    "except": "except 0:",
    "except*": "except* 0:",
    "finally": "finally:",
    "def": "def _():",
    "async def": "async def _():",
    "class": "class _:",
    "match": "match 0:",
    "case": "case 0:",
}
"""The simplest header of each kind."""

HANDLERS = frozenset({"except", "except*", "finally"})
CLAUSES = HANDLERS | {"elif", "else"}
FUNCTIONS = frozenset({"def", "async def"})
DEFINITIONS = FUNCTIONS | {"class"}

STATEMENT_ONLY = re.compile(
    r"(?:def|class|import|return|try|except|finally|elif|while|with|raise|assert|del|pass)\b"
)
"""Words that cannot stand inside brackets."""

_KEYWORD = re.compile(r"@|async\s+\w+|except\s*\*|\w*")
_FUNCTION_NAME = re.compile(r"(?:async\s+)?def\s+(\w+)")
_SOFT_HEADER = re.compile(r"\w+(?:\s+[^\s=:.]|[(\[].*:\Z)", re.DOTALL)
_NEXT_CODE = re.compile(r"^\f*([ \t]*)(?=[^\s#])", re.MULTILINE)


@dataclass(frozen=True)
class Line:
    """A logical line: a simple statement or a header."""

    start: int
    """Where its indentation starts."""
    indent: str
    code: str
    """Without the indentation and any last comment."""

    @property
    def code_start(self) -> int:
        return self.start + len(self.indent)

    @property
    def end(self) -> int:
        return self.code_start + len(self.code)

    @property
    def depth(self) -> int:
        return len(self.indent)

    @property
    def keyword(self) -> str:
        return keyword_of(self.code)

    @property
    def is_header(self) -> bool:
        """Whether this opens a block whose body is on the following lines."""
        return self.code.endswith(":") and self.keyword in BARE_HEADERS

    @property
    def is_import(self) -> bool:
        return self.keyword in ("import", "from")

    @property
    def function_name(self) -> str:
        """The name of the function that this line defines, or an empty string."""
        return match[1] if (match := _FUNCTION_NAME.match(self.code)) else ""

    @property
    def is_string(self) -> bool:
        lexeme = LEXEME.fullmatch(self.code.lstrip("rRuU"))
        return bool(lexeme and lexeme["string"] and not open_quote(lexeme))


def keyword_of(code: str) -> str:
    """Classify a line: its key in `BARE_HEADERS`, `@` for a decorator, or else its first word."""
    word = " ".join(_KEYWORD.findall(code[:40])[0].split()).replace(" *", "*")
    if word in ("match", "case") and (not _SOFT_HEADER.match(code) or parses(code)):
        return ""
    return word


def next_code(text: str, offset: int) -> re.Match[str] | None:
    """Find the first line of code from `offset` on. Group 1 is its indentation."""
    return _NEXT_CODE.search(text, offset)


@lru_cache(maxsize=1 << 15)
def parses_alone(code: str) -> bool:
    """Whether a logical line is well formed, whatever stands around it."""
    return parses(code.join(wrapping(code)))


def wrapping(code: str) -> tuple[str, str]:
    """What must stand before and after a logical line for it to be a program."""
    keyword = keyword_of(code)
    if keyword == "@":
        return "", "\nclass _: pass"
    body = "\n  case 0: pass" if keyword == "match" else " pass"
    ending = "\nfinally: pass" if keyword == "try" else ""
    return _lead_in(keyword), body + ending if code.endswith(":") else ending


def viable_alone(code: str) -> bool:
    """Whether `code` can grow into a logical line that `parses_alone`."""
    return viable_prefix(_lead_in(keyword_of(code)) + code)


def _lead_in(keyword: str) -> str:
    if keyword in CLAUSES:
        return "try: pass\n" if keyword in HANDLERS else "if 0: pass\n"
    return "match 0:\n " if keyword == "case" else ""


def logical_lines(text: str, *, cut_off: bool = False) -> list[Line]:
    """With `cut_off`, the text stops at a cursor, so a string that is open there is no error."""
    return list(each_line(text, cut_off=cut_off))


def each_line(text: str, *, cut_off: bool = False) -> Iterator[Line]:
    offset = 0
    while line := line_from(text, offset, cut_off=cut_off):
        yield line
        offset = line_end(text, line.end) + 1


def line_from(text: str, offset: int, *, cut_off: bool = False) -> Line | None:
    """The first logical line that starts at `offset` or later."""
    match = next_code(text, offset)
    if match is None:
        return None
    end = _statement_end(text, match.end(), len(match[1]), cut_off)
    return Line(match.start(1), match[1], text[match.end() : end].rstrip(" \t\f"))


def _statement_end(text: str, start: int, depth: int, cut_off: bool) -> int:
    """Where the code of the statement that begins at `start` ends."""
    nesting, end = 0, len(text)
    breaks: list[int] = []  # the ends of its physical lines
    outdent = None  # the first break after which the indentation suggests a new statement
    comment = None
    for lexeme in LEXEME.finditer(text, start):
        match lexeme.lastgroup:
            case "opener":
                nesting += 1
            case "closer":
                nesting = max(nesting - 1, 0)
            case "comment":
                comment = lexeme
            case "string" if _is_unterminated(lexeme, cut_off):
                return line_end(text, lexeme.start())
            case "newline":
                here = lexeme.start()
                if comment and comment.end() == here:
                    here = comment.start()
                following = next_code(text, lexeme.end()) if nesting else None
                if not nesting or (following and STATEMENT_ONLY.match(text, following.end())):
                    end = here
                    break
                breaks.append(here)
                if (
                    outdent is None
                    and following
                    and len(following[1]) <= depth
                    and text[following.end()] not in CLOSERS
                ):
                    outdent = here
    else:
        if comment and comment.end() == end and not nesting:
            end = comment.start()
    if not breaks or not (nesting or outdent):
        return end
    if (end == len(text) or not nesting) and viable_alone(text[start:end]):
        return end
    if keyword_of(text[start:end]) in BARE_HEADERS:
        return next((at for at in breaks if text[start:at].rstrip().endswith(":")), breaks[0])
    return outdent or end


def _is_unterminated(string: re.Match[str], cut_off: bool) -> bool:
    """Whether a long string lacks its closing quotes, and so ends at the next one's opening."""
    if not string["long"] or "\n" not in string[0]:
        return False
    if open_quote(string):
        return not cut_off
    return string.string[string.end() : string.end() + 1].isupper()
