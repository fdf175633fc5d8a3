"""A saved notebook. A fix rewrites the source lines that it changes, and no other byte."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, Self

from pydantic import AliasChoices, AliasPath, BaseModel, Field, ValidationError

from wellform.checking.json_nodes import Node
from wellform.checking.outcome import FileLocation
from wellform.core.errors import SourceError
from wellform.core.findings import Finding, Gap, Report, Step
from wellform.core.text import LINE_END, Edit, Point, Snapshot, Span, apply_edits
from wellform.python.files.notebook import Notebook
from wellform.python.files.source_file import apply_to_saved


class OtherLanguageError(SourceError):
    """The notebook is valid, but its kernel is not Python."""


class _CellFormat(BaseModel, defer_build=True):
    cell_type: Literal["code", "markdown", "raw"]
    source: str | list[str]


class _NotebookFormat(BaseModel, defer_build=True):
    nbformat: Literal[4] = 4
    cells: list[_CellFormat]
    language: str = Field(
        default="",
        validation_alias=AliasChoices(
            AliasPath("metadata", "kernelspec", "language"),
            AliasPath("metadata", "language_info", "name"),
        ),
    )


@dataclass(frozen=True)
class _Cell:
    number: int
    source: Node
    """A string, or a list of lines."""

    @property
    def saved(self) -> str:
        return "".join(self.source.value)

    @property
    def text(self) -> str:
        return LINE_END.sub("\n", self.saved)

    def place(self, span: Span) -> FileLocation:
        saved = Span(self._in_json(span.start, is_end=False), self._in_json(span.end, is_end=True))
        return FileLocation(span, Snapshot(self.text).line(span.start.line), saved, self.number)

    def _in_json(self, point: Point, *, is_end: bool) -> Point:
        starts = [0, *(each.end() for each in LINE_END.finditer(self.saved))]
        index, holder = starts[min(point.line, len(starts)) - 1] + point.column - 1, self.source
        for holder in self.source.children() if isinstance(self.source.value, list) else ():
            if index < len(holder.value) or (is_end and index == len(holder.value)):
                break
            index -= len(holder.value)
        return holder.point_of(index)

    def rewritten(self, edits: Sequence[Edit]) -> Edit:
        """Turn `edits` to the cell into one edit to the JSON, keeping the JSON's layout."""
        source, new = self.source, apply_to_saved(self.saved, edits)
        encode = json.JSONEncoder(ensure_ascii=source.literal.isascii()).encode
        if isinstance(source.value, str):
            return Edit(source.start, source.end, encode(new))
        pieces = list(source.children())
        if not pieces:
            return Edit(source.start, source.end, encode([new]))
        literals = {piece.value: piece.literal for piece in pieces}
        lines = (literals.get(line) or encode(line) for line in re.findall(r".*\n|.+", new))
        comma = "," + source.text[source.start + 1 : pieces[0].start]
        if len(pieces) > 1:
            comma = source.text[pieces[0].end : pieces[1].start]
        return Edit(pieces[0].start, pieces[-1].end, comma.join(lines))


class NotebookFile:
    def __init__(self, data: bytes, path: Path | None) -> None:
        self.data, self._json = data, _validated(data)
        self._cells = [
            _Cell(number, cell.member("source"))
            for number, cell in enumerate(Node.at(self._json).member("cells").children(), 1)
            if cell.value["cell_type"] == "code"
        ]
        self._notebook = Notebook([cell.text for cell in self._cells] or [""], path)
        self.snapshot = self._notebook.snapshot

    def locate(self, report: Report) -> Iterator[tuple[Finding | Gap, FileLocation | None]]:
        for finding in report.findings:
            if found := self._notebook.finding(finding):
                index, own = found
                trace = tuple(map(self._renumbered, own.trace))
                # Fixes are asked for by the finding's place in the joined text.
                yield replace(finding, trace=trace), self._place(index, own.span)
        for index, share in enumerate(self._notebook.reports(replace(report, findings=()))):
            for gap in share.gaps:
                yield gap, self._place(index, gap.span)

    def accepts(self, finding: Finding, fixes: Iterable[Sequence[Edit]]) -> bool:
        notebook = self._notebook
        can_be_saved = all(notebook.edits(edits) is not None for edits in fixes)
        return not notebook.is_broken and bool(notebook.finding(finding)) and can_be_saved

    def edited(self, edits: Sequence[Edit]) -> Self:
        by_cell = self._notebook.edits(edits)
        if by_cell is None:
            raise SourceError("the fix would touch IPython's own syntax")
        rewrites = (self._cells[index].rewritten(own) for index, own in by_cell.items())
        return type(self)(apply_edits(self._json, rewrites).encode(), self.snapshot.path)

    def _renumbered(self, step: Step) -> Step:
        """Cells of text count too."""
        return replace(step, cell=self._cells[step.cell - 1].number) if step.cell else step

    def _place(self, index: int, span: Span | None) -> FileLocation | None:
        return self._cells[index].place(span) if span else None


def _validated(data: bytes) -> str:
    try:
        text = data.decode()
        language = _NotebookFormat.model_validate(json.loads(text.removeprefix("\ufeff"))).language
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"][:3]))
        cause = f"`{where}`: {first['msg']}" if where else "it is not a JSON object"
        raise SourceError(f"not a notebook in format 4: {cause}") from None
    except (ValueError, RecursionError) as error:
        raise SourceError(f"a notebook must be JSON in UTF-8: {error}") from None
    if language and "python" not in language.lower():
        raise OtherLanguageError(f"the notebook is in {language}")
    return text
