"""Source text, and places and edits in it. Offsets and columns count code points."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Self

from wellform.core.errors import SourceError

MAX_SOURCE_BYTES = 5_000_000

# Not `str.splitlines`, which also breaks at form feeds, U+0085 and U+2028.
LINE_END = re.compile(r"\r\n|\r|\n")


def refuse_oversized(size: int) -> None:
    if size > MAX_SOURCE_BYTES:
        raise SourceError(f"the file is over the limit of {MAX_SOURCE_BYTES // 10**6} MB")


@dataclass(frozen=True, order=True)
class Point:
    """A place as people count it: line and column both start at 1."""

    line: int
    column: int


@dataclass(frozen=True, order=True)
class Span:
    start: Point
    end: Point

    @property
    def lines(self) -> range:
        return range(self.start.line, self.end.line + 1)

    def shares_lines(self, other: "Span") -> bool:
        return self.start.line <= other.end.line and other.start.line <= self.end.line


@dataclass(frozen=True, order=True)
class Edit:
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Snapshot:
    """A file at one moment, with LF line ends and no byte order mark.

    Everything inside works on this form. `newline` restores the file's own on the way out.
    """

    text: str
    path: Path | None = None
    newline: str = "\n"

    @classmethod
    def of(cls, source: str, path: Path | None = None) -> Self:
        refuse_oversized(len(source.encode(errors="replace")))
        first = LINE_END.search(source)
        text = source.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        return cls(text, path, first[0] if first else "\n")

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate([len(line) + 1 for line in self.text.split("\n")[:-1]])]

    @property
    def line_count(self) -> int:
        return len(self._line_starts)

    def line(self, number: int) -> str:
        start = self._line_starts[number - 1]
        return self.text[start : line_end(self.text, start)]

    def line_span(self, number: int) -> Span:
        return Span(Point(number, 1), Point(number, len(self.line(number)) + 1))

    def offset(self, point: Point) -> int:
        return self._line_starts[point.line - 1] + point.column - 1

    def point(self, offset: int) -> Point:
        line = bisect_right(self._line_starts, offset)
        return Point(line, offset - self._line_starts[line - 1] + 1)

    def span(self, start: int, end: int) -> Span:
        return Span(self.point(start), self.point(end))

    def offset_like(self, other: "Snapshot", offset: int) -> int:
        """The offset here of the line and column that `offset` has in `other`."""
        return self.offset(other.point(offset))

    def with_own_newlines(self, text: str) -> str:
        return text.replace("\n", self.newline)


def line_start(text: str, offset: int) -> int:
    return text.rfind("\n", 0, offset) + 1


def line_end(text: str, offset: int) -> int:
    end = text.find("\n", offset)
    return len(text) if end < 0 else end


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """Edits must not overlap. Insertions at one offset land in the order given."""
    pieces, done = [], 0
    for edit in sorted(edits, key=lambda edit: edit.start):
        pieces += [text[done : edit.start], edit.text]
        done = edit.end
    return "".join([*pieces, text[done:]])
