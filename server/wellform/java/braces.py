"""Matches braces in truncated Java, where a parser's error recovery could only guess."""

import re
from collections.abc import Iterator

from wellform.core.text import indent_of, line_start

_LEXEME = re.compile(
    r'''
      //.* | /\*(?s:.*?)(?:\*/|\Z)
    | """(?s:\\.|.)*?(?:"""|\Z) | "(?:\\.|[^"\\\n])*"? | '(?:\\.|[^'\\\n]){1,6}'
    | (?P<brace> [{}] )
    ''',
    re.VERBOSE,
)


def braces(text: str) -> Iterator[re.Match[str]]:
    """Yield the braces outside strings and comments."""
    return (lexeme for lexeme in _LEXEME.finditer(text) if lexeme["brace"])


def code_only(text: str) -> str:
    """Replace strings and comments with spaces."""
    return _LEXEME.sub(lambda each: each["brace"] or re.sub(".", " ", each[0]), text)


def unclosed(text: str) -> list[int]:
    """Return the offsets of the braces that are still open, outermost first."""
    starts = []
    for brace in braces(text):
        if brace[0] == "{":
            starts.append(brace.start())
        elif starts:
            starts.pop()
    return starts


def closers(text: str) -> str:
    """Return a `}` line for each open block, indented like the line that opened it."""
    indents = [indent_of(text[line_start(text, at) : at]) for at in unclosed(text)]
    return "".join(f"\n{indent}}}" for indent in reversed(indents))


def block_end(text: str, depth: int) -> int | None:
    """Return the offset past the `}` that closes all `depth` blocks that `text` starts in."""
    for brace in braces(text):
        depth += 1 if brace[0] == "{" else -1
        if depth <= 0:
            return brace.end()
    return None
