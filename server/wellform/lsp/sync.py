"""Document and notebook synchronisation: open, change and close."""

from dataclasses import dataclass, field

from lsprotocol import types

from wellform.lsp.diagnostics import Diagnostics
from wellform.lsp.documents import Document, identity
from wellform.lsp.files import Cells, File
from wellform.lsp.next_edits import NextEditOffers
from wellform.lsp.prefetcher import Prefetcher
from wellform.lsp.session import Session
from wellform.lsp.worker import REQUESTS

NOTEBOOKS = types.NotebookDocumentSyncOptions(
    [types.NotebookDocumentFilterWithCells([types.NotebookCellLanguage("python")])]
)


@dataclass
class _OpenNotebook:
    order: list[types.NotebookCell]
    python: dict[str, Document] = field(default_factory=dict)


class Sync:
    def __init__(
        self,
        session: Session,
        diagnostics: Diagnostics,
        prefetcher: Prefetcher,
        offers: NextEditOffers,
    ) -> None:
        self._session = session
        self._diagnostics = diagnostics
        self._prefetcher = prefetcher
        self._offers = offers
        self._notebooks: dict[str, _OpenNotebook] = {}

    def opened(self, params: types.DidOpenTextDocumentParams) -> None:
        item = params.text_document
        self._put(File(item.uri, [self._document(item)]))

    def changed(self, params: types.DidChangeTextDocumentParams) -> None:
        if held := self._session.files.holding(params.text_document.uri):
            file, document = held
            changed = document.changed(params.text_document.version, params.content_changes)
            self._put(File(file.uri, [changed]), len(params.content_changes))

    def closed(self, params: types.DidCloseTextDocumentParams) -> None:
        self._remove(params.text_document.uri)

    def notebook_opened(self, params: types.DidOpenNotebookDocumentParams) -> None:
        uri = params.notebook_document.uri
        notebook = self._notebooks[identity(uri)] = _OpenNotebook([*params.notebook_document.cells])
        for item in params.cell_text_documents:
            self._open_cell(notebook, item)
        self._put_cells(uri, notebook)

    def notebook_changed(self, params: types.DidChangeNotebookDocumentParams) -> None:
        uri, cells = params.notebook_document.uri, params.change.cells
        notebook = self._notebooks.get(identity(uri))
        if notebook is None or cells is None or not (cells.structure or cells.text_content):
            return  # a cell was run, or the metadata has changed
        if structure := cells.structure:
            splice = structure.array
            notebook.order[splice.start : splice.start + splice.delete_count] = splice.cells or ()
            for closed in structure.did_close or ():
                if cell := notebook.python.pop(identity(closed.uri), None):
                    self._diagnostics.clear(cell)
            for item in structure.did_open or ():
                self._open_cell(notebook, item)
        for typed in cells.text_content or ():
            if cell := notebook.python.get(identity(typed.document.uri)):
                notebook.python[cell.key] = cell.changed(typed.document.version, typed.changes)
        self._put_cells(uri, notebook, sum(len(each.changes) for each in cells.text_content or ()))

    def notebook_closed(self, params: types.DidCloseNotebookDocumentParams) -> None:
        self._notebooks.pop(identity(params.notebook_document.uri), None)
        self._remove(params.notebook_document.uri)

    def _document(self, item: types.TextDocumentItem) -> Document:
        encoding = self._session.server.workspace.position_encoding
        return Document(item.uri, item.version, item.text, encoding or "utf-16")

    def _open_cell(self, notebook: _OpenNotebook, item: types.TextDocumentItem) -> None:
        if item.language_id == "python":
            notebook.python[identity(item.uri)] = self._document(item)

    def _put_cells(self, uri: str, notebook: _OpenNotebook, cursors: int | None = None) -> None:
        keys = (identity(cell.document) for cell in notebook.order)
        if cells := [notebook.python[key] for key in keys if key in notebook.python]:
            self._put(Cells(uri, cells, self._session.workspace.project.facts), cursors)
        else:
            self._remove(uri)

    def _put(self, file: File, cursors: int | None = None) -> None:
        """`cursors` is the number of places that were changed; None if it was just opened."""
        earlier = self._session.files.put(file)
        if earlier and cursors is not None:
            self._offers.changed(earlier, file, cursors)
        self._session.workspace.put(file)
        self._session.model.worker.withdraw(file.key, REQUESTS)
        self._prefetcher.touched(file, earlier)
        self._diagnostics.changed(file, typing=cursors is not None)

    def _remove(self, uri: str) -> None:
        if file := self._session.files.remove(uri):
            self._session.workspace.remove(file)
            self._session.model.worker.withdraw(file.key)
            self._diagnostics.closed(file)
