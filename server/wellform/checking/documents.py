"""Modules and notebooks behind one interface."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol, Self

from wellform.checking.outcome import FileLocation
from wellform.core.findings import Finding, Gap, Report
from wellform.core.text import Edit, Snapshot, Span
from wellform.python.files.source_file import SourceFile


class CheckedFile(Protocol):
    @property
    def data(self) -> bytes: ...

    @property
    def snapshot(self) -> Snapshot:
        """The document's Python code as one text."""

    def locate(self, report: Report) -> Iterator[tuple[Finding | Gap, FileLocation | None]]:
        """Yield the findings and gaps that apply to the document, each with its place in it."""

    def accepts(self, finding: Finding, fixes: Iterable[Sequence[Edit]]) -> bool:
        """Whether each of these fixes for `finding`, as edits to `snapshot`, can be saved."""

    def edited(self, edits: Sequence[Edit]) -> Self: ...


@dataclass(frozen=True)
class ModuleFile:
    file: SourceFile

    @property
    def data(self) -> bytes:
        return self.file.data

    @property
    def snapshot(self) -> Snapshot:
        return self.file.snapshot

    def locate(self, report: Report) -> Iterator[tuple[Finding | Gap, FileLocation | None]]:
        items: list[Finding | Gap] = [*report.findings, *report.gaps]
        for item in items:
            yield item, self._place(item.span) if item.span else None

    def accepts(self, finding: Finding, fixes: Iterable[Sequence[Edit]]) -> bool:
        return True

    def edited(self, edits: Sequence[Edit]) -> Self:
        return type(self)(self.file.edited(edits))

    def _place(self, span: Span) -> FileLocation:
        return FileLocation(span, self.snapshot.line(span.start.line), span)
