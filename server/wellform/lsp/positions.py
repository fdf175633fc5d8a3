"""Between the protocol's positions and offsets. No other module does arithmetic on a position."""

from bisect import bisect_right
from dataclasses import dataclass

from lsprotocol import types

from wellform.core.text import LINE_END, Edit, Point, Snapshot, Span

BOM = "\ufeff"
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def _units(text: str, encoding: str) -> int:
    codec, width = _CODECS[encoding]
    return len(text.encode(codec, "surrogatepass")) // width


def _code_points(line: str, units: int, encoding: str) -> int:
    """A column past the end means the end, and one inside a character means its start."""
    return bisect_right(range(1, len(line) + 1), units, key=lambda n: _units(line[:n], encoding))


def source_offset(source: str, position: types.Position, encoding: str) -> int:
    """The offset of a position in the client's own text, whatever its line ends are."""
    # Of the same length, with one LF for each line end. A regex would take ten times as long.
    lines = source.replace("\r\n", " \n").replace("\r", "\n").split("\n", position.line)
    if len(lines) <= position.line:
        return len(source)
    start = len(source) - len(lines[-1])
    end = LINE_END.search(source, start)
    line = source[start : end.start() if end else None]
    return start + _code_points(line, position.character, encoding)


def first_line_range(span: Span, line: str, encoding: str) -> types.Range:
    """The part of a span on its first line, in a file of which only that `line` is known."""
    end = span.end.column - 1 if span.end.line == span.start.line else len(line)
    columns = (_units(line[:count], encoding) for count in (span.start.column - 1, end))
    return types.Range(*(types.Position(span.start.line - 1, column) for column in columns))


@dataclass(frozen=True)
class Positions:
    """Converts for one snapshot, which lacks the byte order mark that the client may count."""

    snapshot: Snapshot
    encoding: str
    has_bom: bool

    def offset(self, position: types.Position) -> int:
        if position.line >= self.snapshot.line_count:
            return len(self.snapshot.text)
        number = position.line + 1
        mark = BOM if self.has_bom and number == 1 else ""
        column = _code_points(mark + self.snapshot.line(number), position.character, self.encoding)
        return self.snapshot.offset(Point(number, max(column - len(mark), 0) + 1))

    def position(self, point: Point) -> types.Position:
        line = min(point.line, self.snapshot.line_count)
        mark = BOM if self.has_bom and line == 1 else ""
        before = mark + self.snapshot.line(line)[: point.column - 1]
        return types.Position(line - 1, _units(before, self.encoding))

    def range(self, span: Span) -> types.Range:
        return types.Range(self.position(span.start), self.position(span.end))

    def span(self, range_: types.Range) -> Span:
        return Span(*(self.snapshot.point(self.offset(end)) for end in (range_.start, range_.end)))

    def edit(self, edit: types.TextEdit) -> Edit:
        return Edit(self.offset(edit.range.start), self.offset(edit.range.end), edit.new_text)

    def text_edit(self, edit: Edit) -> types.TextEdit:
        span = self.snapshot.span(edit.start, edit.end)
        return types.TextEdit(self.range(span), self.snapshot.with_own_newlines(edit.text))
