"""A notebook's code cells as one Python text, with IPython's own syntax masked in place."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from wellform.core.errors import SourceError
from wellform.core.findings import Finding, Gap, Report
from wellform.core.text import Edit, Point, Snapshot, Span, apply_edits, line_end
from wellform.python.syntax.error_recovery import recover
from wellform.python.syntax.grammar import parses, syntax_error
from wellform.python.syntax.lexer import LEXEME, ending
from wellform.python.syntax.lines import DEFINITIONS, Line, line_from, next_code

_REST = r"(?:\\\n|.)*"
_MAGIC = re.compile(rf"[%!?]{_REST}|[\w.*]+(?:\[.*\][\w.*]*)?\?\??[ \t]*$", re.MULTILINE)
_ASSIGNED_MAGIC = re.compile(
    rf"""(?:[\w.,:*()\[\] \t]|"[^"\\\n]*"|'[^'\\\n]*')+=[ \t]*(?P<magic>(?:!|%[^\W\d]){_REST})"""
)
_FOREIGN_CELL = re.compile(r"%%(?!(?:capture|debug|prun|pypy|python3?|time|timeit)\b)")
_BARE_MAGIC = re.compile(r"\s*(?:cat|cd|conda|env|ls|matplotlib|mkdir|pip|rm|run|uv) +[^=(\s].*\s*")
_ASYNC = re.compile(rf"\bawait\b|\basync\s+(?:for|with)\b|{LEXEME.pattern}", LEXEME.flags)
_AWAIT_IN_FIELD = re.compile(r"(?<=\{)await\b")
_FUTURE = re.compile(r"from\s+__future__\b")
_IPYTHON_NAMES = frozenset({"In", "Out", "_", "__", "___", "display", "get_ipython"})
# A cell's last expression is displayed, unless a semicolon follows it.
_DISPLAY_CODES = frozenset({"B015", "B018", "E703"})


@dataclass(frozen=True)
class _Cell:
    source: Snapshot
    masks: tuple[Edit, ...]
    text: str
    problem: Gap | None
    lead: str = ""
    """What must come before `text` if it is to compile."""
    seal: str = ""
    """What keeps an open string or bracket from running on into the next cell."""

    def is_masked(self, offset: int) -> bool:
        return any(mask.start <= offset < mask.end for mask in self.masks)

    def takes(self, edit: Edit) -> bool:
        """Whether `edit` keeps clear of masked text. Whole lines may go right beside it."""
        start = edit.start - (edit.text[:1] not in ("", "\n"))
        end = edit.end + (edit.text[-1:] not in ("", "\n"))
        return not any(
            # A cell magic has to stay first.
            start < mask.end and (mask.start < end or self.source.text.startswith("%%", mask.start))
            for mask in self.masks
        )


class Notebook:
    """Cells are counted from 0, in the order given. Nothing moves within a cell."""

    def __init__(self, sources: Sequence[str], path: Path | None = None) -> None:
        self._cells: list[_Cell] = []
        self._starts: list[int] = []
        self._masked_words = set(_IPYTHON_NAMES)
        pieces, size, has_code = [], 0, False
        for index, source in enumerate(sources):
            cell = _cell(source, has_code)
            seal = f"{cell.seal}\n\n" if index < len(sources) - 1 else ""
            self._cells.append(cell)
            self._starts.append(size + len(cell.lead))
            pieces.append(cell.lead + cell.text + seal)
            size += len(pieces[-1])
            has_code = has_code or next_code(cell.text, 0) is not None
            for mask in cell.masks:
                self._masked_words.update(re.findall(r"\w+", source[mask.start : mask.end]))
        self.snapshot = Snapshot.of("".join(pieces), path)

    @property
    def is_broken(self) -> bool:
        """Some cell has a syntax error. The joined text may compile all the same."""
        return any(cell.problem for cell in self._cells)

    def offset(self, cell: int, offset: int) -> int:
        """Where a place in a cell is in the joined text."""
        return self._starts[cell] + offset

    def locate(self, offset: int) -> tuple[int, int]:
        """The cell, and the offset in it. What lies between two cells goes to the first's end."""
        index = max(bisect_right(self._starts, offset) - 1, 0)
        return index, min(max(offset - self._starts[index], 0), len(self._cells[index].text))

    def is_masked(self, cell: int, offset: int) -> bool:
        """Whether a cursor stands in IPython's own syntax, or at its end."""
        return any(mask.start < offset <= mask.end for mask in self._cells[cell].masks)

    def edit(self, edit: Edit) -> tuple[int, Edit] | None:
        """The same edit in its cell. None if it touches masked text or leaves the cell."""
        index, start = self.locate(edit.start)
        cell, end, text = self._cells[index], edit.end - self._starts[index], edit.text
        size = len(cell.text)
        if end == size + 1 and text[-1:] in ("", "\n"):  # the line end that joining has added
            below = edit.start == edit.end
            end, text = size, "\n" * below + (text.rstrip("\n") if below else text[:-1])
        inside = Edit(start, end, text)
        is_inside = self._starts[index] <= edit.start and end <= size
        return (index, inside) if is_inside and cell.takes(inside) else None

    def edits(self, edits: Iterable[Edit]) -> dict[int, list[Edit]] | None:
        """By cell. None if any one of them is refused."""
        by_cell: dict[int, list[Edit]] = {}
        for placed in map(self.edit, edits):
            if placed is None:
                return None
            by_cell.setdefault(placed[0], []).append(placed[1])
        return by_cell

    def finding(self, finding: Finding) -> tuple[int, Finding] | None:
        """The same finding in its cell. None if it only comes of reading IPython as Python."""
        if finding.span is None:
            return 0, finding
        index, start, end = self._stretch(finding.span)
        cell = self._cells[index]
        is_about_a_name = finding.provisional or finding.code == "F821"
        if (
            cell.is_masked(start)
            or (is_about_a_name and cell.text[start:end] in self._masked_words)
            or (finding.code in _DISPLAY_CODES and next_code(cell.text, end) is None)
        ):
            return None
        return index, replace(finding, span=_span(cell.source, start, end))

    def reports(self, report: Report) -> list[Report]:
        """A report on the joined text, shared out among the cells."""
        findings: list[list[Finding]] = [[] for _ in self._cells]
        gaps = [[cell.problem] if cell.problem else [] for cell in self._cells]
        for index, finding in filter(None, map(self.finding, report.findings)):
            findings[index].append(finding)
        for gap in report.gaps:
            if gap.span is None:
                gaps[0].append(gap)
            elif not (self.is_broken and gap.reason.startswith("syntax error")):
                index, start, end = self._stretch(gap.span)
                span = _span(self._cells[index].source, start, end)
                reason = re.sub(r"(?<=^syntax error on line )\d+", str(span.start.line), gap.reason)
                gaps[index].append(replace(gap, reason=reason, span=span))
        return [Report(tuple(f), tuple(g)) for f, g in zip(findings, gaps, strict=True)]

    def _stretch(self, span: Span) -> tuple[int, int, int]:
        index, start = self.locate(self.snapshot.offset(span.start))
        end = self.snapshot.offset(span.end) - self._starts[index]
        return index, start, max(start, min(end, len(self._cells[index].text)))


def _span(source: Snapshot, start: int, end: int) -> Span:
    return Span(source.point(start), source.point(end))


@lru_cache(maxsize=1024)
def _cell(source: str, follows_code: bool) -> _Cell:
    snapshot, masks = Snapshot(source), tuple(_masks(source, follows_code))
    text = apply_edits(source, masks)
    first = next_code(text, 0)
    lead = "if 1:\n" if first and first[1] else ""  # IPython dedents a cell
    try:
        error = syntax_error(lead + text)
        if error is None:
            return _Cell(snapshot, masks, text, None, lead)
        line = min(max((error.lineno or 1) - bool(lead), 1), snapshot.line_count)
        start = snapshot.offset(Point(line, 1))
        span = _span(snapshot, start, line_end(source, start))
        problem = Gap(f"syntax error on line {line}: {error.msg}", span=span)
        if recover(lead + text):
            left_open = ending(text)
            quote = f" {left_open.quote}" * (len(left_open.quote) == 3)
            closers = f"\n{left_open.closers}" * bool(left_open.closers)
            return _Cell(snapshot, masks, text, problem, lead, quote + closers)
    except SourceError as refusal:
        problem = Gap(str(refusal), span=_span(snapshot, 0, line_end(source, 0)))
    whole = _mask(source, 0, len(source))
    return _Cell(snapshot, (whole,), whole.text, problem)


def _masks(source: str, follows_code: bool) -> Iterator[Edit]:
    if _BARE_MAGIC.fullmatch(source) and not parses(source.strip()):
        yield _mask(source, 0, len(source))
        return
    offset, definition = 0, None
    while line := line_from(source, offset, cut_off=True):
        start, end = line.code_start, line.end
        if definition and line.depth <= definition.depth:
            definition = None
        if _FOREIGN_CELL.match(source, start):
            yield _mask(source, start, len(source))
            return
        if magic := _MAGIC.match(source, start):
            end = magic.end()
            yield _mask(source, start, end, "_" if line.indent else "")
        elif magic := _ASSIGNED_MAGIC.match(source, start):
            end = magic.end()
            yield _mask(source, magic.start("magic"), end, "_")
        elif not line.indent and (
            line.keyword == "global" or (follows_code and _FUTURE.match(line.code))
        ):  # these two compile in any cell, but not just anywhere in a module
            yield _mask(source, start, end)
        elif definition is None and line.keyword in DEFINITIONS:
            definition = line
        elif definition is None:
            yield from _async_masks(source, line)
        offset = line_end(source, end) + 1


def _async_masks(source: str, line: Line) -> Iterator[Edit]:
    """`await x` becomes `+x`, which may stand wherever it does and leaves the indentation alone."""
    for match in _ASYNC.finditer(source, line.code_start, line.end):
        if match[0] == "await":
            yield _mask(source, *match.span(), "+")
        elif match[0].startswith("async"):
            yield _mask(source, *match.span(), match[0].split()[1])
        elif match["string"] and source.endswith(("f", "F", "fr"), 0, match.start()):
            for field in _AWAIT_IN_FIELD.finditer(source, *match.span()):
                yield _mask(source, *field.span(), "+")


def _mask(source: str, start: int, end: int, stand_in: str = "") -> Edit:
    return Edit(start, end, stand_in + re.sub(".", " ", source[start + len(stand_in) : end]))
