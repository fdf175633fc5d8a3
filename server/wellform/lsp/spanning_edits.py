"""A fix that changes several files, as one workspace edit, which the editor undoes in one step."""

from collections.abc import Iterable
from pathlib import Path

from lsprotocol import types

from wellform.core.errors import SourceError
from wellform.core.fixes import FileEdits
from wellform.core.text import Edit, Snapshot
from wellform.lsp.documents import Document
from wellform.lsp.files import File
from wellform.lsp.session import Session
from wellform.python.files.source_file import SourceFile


def spanning_edit(
    session: Session, file: File, edits: Iterable[Edit], elsewhere: Iterable[FileEdits]
) -> types.WorkspaceEdit | None:
    """None if the edits cannot be made, or a file no longer has the text that they are for."""
    if (own := session.workspace_edit(file, edits)) is None:
        return None
    versioned = [each for each in own.document_changes or () if getattr(each, "edits", ())]
    plain = {uri: each for uri, each in (own.changes or {}).items() if each}
    for change in elsewhere:
        if not (found := document_for(session, change.before, file.documents[0].encoding)):
            return None
        document, version = found
        plain[document.uri] = text_edits = list(map(document.positions.text_edit, change.edits))
        identifier = types.OptionalVersionedTextDocumentIdentifier(document.uri, version)
        versioned.append(types.TextDocumentEdit(identifier, text_edits))
    if own.document_changes is None:
        return types.WorkspaceEdit(plain)
    return types.WorkspaceEdit(document_changes=versioned)


def document_for(
    session: Session, snapshot: Snapshot, encoding: str
) -> tuple[Document, int | None] | None:
    """Another file's document, and its version if it is open. None if its text has changed."""
    assert snapshot.path
    held = next((f.documents[0] for f in session.files.all() if f.path == snapshot.path), None)
    document = held or _as_saved(snapshot.path, encoding)
    if document is None or document.snapshot.text != snapshot.text:
        return None
    return document, held.version if held else None


def _as_saved(path: Path, encoding: str) -> Document | None:
    """A file that is not open, as an editor would load it: without a byte order mark."""
    try:
        return Document(path.as_uri(), 0, SourceFile.read(path).text, encoding)
    except (OSError, SourceError):
        return None
