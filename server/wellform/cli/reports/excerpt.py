"""A line of source with carets under it, fit for a terminal."""

import unicodedata

from wellform.checking.outcome import FileLocation
from wellform.cli.terminal import printable

_BEFORE, _AFTER = 80, 120
"""How many characters of a long line are shown around the first caret."""


def excerpt(place: FileLocation) -> tuple[str, str]:
    """Return the source line, and a line of carets to print under it."""
    line, span = place.source, place.span
    start = span.start.column - 1
    end = span.end.column - 1 if span.end.line == span.start.line else len(line)
    first, last = max(start - _BEFORE, 0), start + _AFTER
    before = ("..." if first > 0 else "") + _shown(line[first:start])
    marked = _shown(line[start : min(end, last)])
    after = _shown(line[end:last]) + ("..." if last < len(line) else "")
    return before + marked + after, " " * _width(before) + "^" * max(_width(marked), 1)


def _shown(text: str) -> str:
    return printable(text.replace("\t", "    "))


def _width(text: str) -> int:
    spacing = (c for c in text if unicodedata.category(c) not in ("Mn", "Me"))
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in spacing)
