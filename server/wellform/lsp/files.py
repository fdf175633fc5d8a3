"""What is analysed as one text: a script, or the code cells of a notebook."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from wellform.core.candidates import Suggestion
from wellform.core.errors import SourceError
from wellform.core.findings import Finding, Report
from wellform.core.text import Edit, Snapshot, apply_edits
from wellform.lsp.documents import Document, identity, path_of
from wellform.python.facts import Facts
from wellform.python.files.notebook import Notebook


@dataclass(frozen=True, eq=False)
class File:
    """One version of a script. Its methods map between the analysed text and the documents."""

    uri: str
    documents: Sequence[Document]

    @property
    def key(self) -> str:
        return identity(self.uri)

    @property
    def path(self) -> Path | None:
        return path_of(self.uri)

    @property
    def snapshot(self) -> Snapshot:
        """Raises `SourceError` if the file is too large."""
        return self.documents[0].snapshot

    def edited(self, document: Document, edit: Edit) -> tuple[Self, Document]:
        """The file and the document as they would be after an edit to the document."""
        if edit == Edit(edit.start, edit.start, ""):
            return self, document
        new = replace(document, source=apply_edits(document.snapshot.text, [edit]))
        return replace(self, documents=[new if d is document else d for d in self.documents]), new

    def offset(self, document: Document, offset: int) -> int | None:
        """A document's offset in the analysed text; None if there is no Python there."""
        return offset

    def edits(self, edits: Iterable[Edit]) -> list[tuple[Document, list[Edit]]] | None:
        """Share out edits among the documents; None if they cannot be made."""
        return [(self.documents[0], list(edits))]

    def finding(self, finding: Finding) -> tuple[Document, Finding] | None:
        return self.documents[0], finding

    def is_real(self, finding: Finding) -> bool:
        return self.finding(finding) is not None

    def reports(self, report: Report) -> list[Report]:
        """Share out a report among the documents."""
        return [report]

    def suggestion(self, document: Document, suggestion: Suggestion) -> Suggestion | None:
        """Map a suggestion to `document`; None if it needs an edit elsewhere."""
        return suggestion


@dataclass(frozen=True, eq=False)
class Cells(File):
    facts: Facts

    @cached_property
    def _notebook(self) -> Notebook:
        return Notebook([cell.snapshot.text for cell in self.documents], self.path, self.facts)

    @property
    def snapshot(self) -> Snapshot:
        return self._notebook.snapshot

    def offset(self, document: Document, offset: int) -> int | None:
        index = self.documents.index(document)
        if self._notebook.is_masked(index, offset):
            return None
        return self._notebook.offset(index, offset)

    def edits(self, edits: Iterable[Edit]) -> list[tuple[Document, list[Edit]]] | None:
        by_cell = self._notebook.edits(edits)
        return None if by_cell is None else [(self.documents[i], e) for i, e in by_cell.items()]

    def finding(self, finding: Finding) -> tuple[Document, Finding] | None:
        placed = self._notebook.finding(finding)
        return placed and (self.documents[placed[0]], placed[1])

    def reports(self, report: Report) -> list[Report]:
        try:
            return self._notebook.reports(report)
        except SourceError:  # too large to join, which is all that the report says
            return [report] * len(self.documents)

    def suggestion(self, document: Document, suggestion: Suggestion) -> Suggestion | None:
        """Imports go into the same cell, since the earlier ones have been run already."""
        index = self.documents.index(document)
        top = self._notebook.offset(index, 0)
        moved = (Edit(max(e.start, top), max(e.end, top), e.text) for e in suggestion.edits)
        by_cell = self._notebook.edits(moved) or {}
        if by_cell.keys() != {index}:
            return None
        *additions, edit = by_cell[index]
        if additions and additions[-1].start == edit.start:  # editors refuse two at one position
            edit = replace(edit, text=additions.pop().text + edit.text)
        return replace(suggestion, edit=edit, additions=tuple(additions))


class Files:
    """The open files."""

    def __init__(self) -> None:
        self._by_key: dict[str, File] = {}
        self._by_document: dict[str, tuple[File, Document]] = {}

    def all(self) -> list[File]:
        return list(self._by_key.values())

    def holding(self, uri: str) -> tuple[File, Document] | None:
        return self._by_document.get(identity(uri))

    def is_current(self, file: File) -> bool:
        return self._by_key.get(file.key) is file

    def put(self, file: File) -> File | None:
        """Returns the version that it replaces."""
        earlier = self.remove(file.uri)
        self._by_key[file.key] = file
        self._by_document.update({document.key: (file, document) for document in file.documents})
        return earlier

    def remove(self, uri: str) -> File | None:
        file = self._by_key.pop(identity(uri), None)
        for document in file.documents if file else ():
            self._by_document.pop(document.key, None)
        return file
