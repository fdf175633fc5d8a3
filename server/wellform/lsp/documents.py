"""An open document. pygls's own class miscounts lines at a form feed, so this replaces it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self
from urllib.parse import unquote

from lsprotocol import types
from pygls.uris import to_fs_path

from wellform.core.text import LINE_END, Edit, Snapshot, apply_edits
from wellform.lsp.positions import BOM, Positions, source_offset

_DRIVE = re.compile(r"\Afile:/+[A-Za-z]:")


def identity(uri: str) -> str:
    """A key that is the same for every spelling of one URI."""
    return _DRIVE.sub(lambda drive: drive[0].lower(), unquote(uri))


def path_of(uri: str) -> Path | None:
    path = to_fs_path(uri) if uri.startswith("file:") else None
    return Path(path) if path else None


@dataclass(frozen=True)
class Document:
    """One version of a document, so a handler can keep it while the user types on."""

    uri: str
    version: int
    source: str
    encoding: str
    typed_line: int | None = None
    """The line on which the last edit ended, counted from 1."""
    is_being_indented: bool = False
    """The last edit only added or removed spaces or tabs."""

    @property
    def key(self) -> str:
        return identity(self.uri)

    @cached_property
    def snapshot(self) -> Snapshot:
        """Raises `SourceError` if the document is too large."""
        return Snapshot.of(self.source, path_of(self.uri))

    @cached_property
    def positions(self) -> Positions:
        return Positions(self.snapshot, self.encoding, self.source.startswith(BOM))

    def changed(
        self, version: int, changes: Iterable[types.TextDocumentContentChangeEvent]
    ) -> Self:
        source, line, is_blank = self.source, None, False
        for change in changes:
            if isinstance(change, types.TextDocumentContentChangePartial):
                start = end = source_offset(source, change.range.start, self.encoding)
                if change.range.end != change.range.start:
                    end = source_offset(source, change.range.end, self.encoding)
                is_blank = not (source[start:end] + change.text).strip(" \t")
                source = apply_edits(source, [Edit(start, end, change.text)])
                line = change.range.start.line + len(LINE_END.findall(change.text)) + 1
            else:
                source, line, is_blank = change.text, None, False
        return replace(
            self, version=version, source=source, typed_line=line, is_being_indented=is_blank
        )
