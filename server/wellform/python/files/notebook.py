"""A notebook's code cells as one Python text, and the way back from that text to the cells."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from wellform.core.findings import Finding, Report, Step, Subject
from wellform.core.text import CellStart, Edit, Snapshot, Span
from wellform.python.facts import Facts
from wellform.python.files.cell import Cell, read_cell
from wellform.python.syntax.lines import next_code

_IPYTHON_NAMES = frozenset({"In", "Out", "_", "__", "___", "display", "get_ipython"})
_OWN_SCOPE = re.compile(r"\s*%%(?:timeit|pypy|python)")
# A cell's last expression is displayed, unless a semicolon follows it.
_DISPLAY = Subject.UNUSED_VALUE | Subject.SEMICOLON


class Notebook:
    """Cells are counted from 0, in the order given. Nothing moves within a cell."""

    def __init__(
        self, sources: Sequence[str], path: Path | None = None, facts: Facts | None = None
    ) -> None:
        facts = facts or Facts()
        self._cells: list[Cell] = []
        self._starts: list[int] = []
        self._masked_words = set(_IPYTHON_NAMES)
        pieces, size, has_code = [], 0, False
        for index, source in enumerate(sources):
            cell = facts.lasting(read_cell, source, has_code)
            closing = f"{cell.closing}\n\n" if index < len(sources) - 1 else ""
            self._cells.append(cell)
            self._starts.append(size + len(cell.lead))
            pieces.append(cell.lead + cell.text + closing)
            size += len(pieces[-1])
            has_code = has_code or next_code(cell.text, 0) is not None
            for mask in cell.masks:
                self._masked_words.update(re.findall(r"\w+", source[mask.start : mask.end]))
        sharing = (not _OWN_SCOPE.match(source) for source in sources)
        cells = tuple(map(CellStart, self._starts, sharing))
        self.snapshot = replace(Snapshot.of("".join(pieces), path), cells=cells)

    @property
    def is_broken(self) -> bool:
        """Whether a cell has a syntax error. The joined text may compile all the same."""
        return any(cell.problem for cell in self._cells)

    def offset(self, cell: int, offset: int) -> int:
        """Convert an offset in a cell to one in the joined text."""
        return self._starts[cell] + offset

    def locate(self, offset: int) -> tuple[int, int]:
        """Convert a joined offset to (cell, offset). One between cells maps to the first's end."""
        index = max(bisect_right(self._starts, offset) - 1, 0)
        return index, min(max(offset - self._starts[index], 0), len(self._cells[index].text))

    def is_masked(self, cell: int, offset: int) -> bool:
        """Whether a cursor stands in IPython's own syntax, or at its end."""
        return any(mask.start < offset <= mask.end for mask in self._cells[cell].masks)

    def edit(self, edit: Edit) -> tuple[int, Edit] | None:
        """Map an edit to its cell; None if it touches masked text or leaves the cell."""
        index, start = self.locate(edit.start)
        cell, end, text = self._cells[index], edit.end - self._starts[index], edit.text
        size = len(cell.text)
        if end == size + 1 and text[-1:] in ("", "\n"):  # the line end that joining has added
            is_insertion = edit.start == edit.end
            end, text = size, ("\n" + text.rstrip("\n") if is_insertion else text[:-1])
        inside = Edit(start, end, text)
        is_inside = self._starts[index] <= edit.start and end <= size
        return (index, inside) if is_inside and cell.allows(inside) else None

    def edits(self, edits: Iterable[Edit]) -> dict[int, list[Edit]] | None:
        """Group edits by cell; None if any of them is refused."""
        by_cell: dict[int, list[Edit]] = {}
        for placed in map(self.edit, edits):
            if placed is None:
                return None
            by_cell.setdefault(placed[0], []).append(placed[1])
        return by_cell

    def finding(self, finding: Finding) -> tuple[int, Finding] | None:
        """Map a finding to its cell; None if it only comes of reading IPython as Python."""
        if finding.span is None:
            return 0, finding
        index, start, end = self._cell_range(finding.span)
        cell = self._cells[index]
        is_about_a_name = finding.provisional or Subject.UNDEFINED_NAME in finding.subject
        if (
            cell.is_masked(start)
            or Subject.WHOLE_MODULE in finding.subject
            or (is_about_a_name and cell.text[start:end] in self._masked_words)
            or (finding.subject & _DISPLAY and next_code(cell.text, end) is None)
        ):
            return None
        trace = tuple(map(self._step, finding.trace))
        return index, replace(finding, span=cell.source.span(start, end), trace=trace)

    def reports(self, report: Report) -> list[Report]:
        """Split a report on the joined text into one for each cell."""
        findings: list[list[Finding]] = [[] for _ in self._cells]
        gaps = [[cell.problem] if cell.problem else [] for cell in self._cells]
        for index, finding in filter(None, map(self.finding, report.findings)):
            findings[index].append(finding)
        for gap in report.gaps:
            if gap.span is None:
                gaps[0].append(gap)
            elif not (self.is_broken and gap.reason.startswith("syntax error")):
                index, start, end = self._cell_range(gap.span)
                span = self._cells[index].source.span(start, end)
                reason = re.sub(r"(?<=^syntax error on line )\d+", str(span.start.line), gap.reason)
                gaps[index].append(replace(gap, reason=reason, span=span))
        return [Report(tuple(f), tuple(g)) for f, g in zip(findings, gaps, strict=True)]

    def _step(self, step: Step) -> Step:
        if step.path:
            return step
        index, start, end = self._cell_range(step.span)
        return replace(step, span=self._cells[index].source.span(start, end), cell=index + 1)

    def _cell_range(self, span: Span) -> tuple[int, int, int]:
        index, start = self.locate(self.snapshot.offset(span.start))
        end = self.snapshot.offset(span.end) - self._starts[index]
        return index, start, max(start, min(end, len(self._cells[index].text)))
