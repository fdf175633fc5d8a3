"""What the handlers of one connection share."""

import asyncio
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from wellform.app import Loader, engine
from wellform.core.text import Edit
from wellform.engine.pipeline import Engine
from wellform.lsp.capabilities import client_can
from wellform.lsp.configuration import Configuration
from wellform.lsp.files import File, Files
from wellform.lsp.messages import Messages
from wellform.lsp.model import Model
from wellform.lsp.status import Status
from wellform.lsp.workspace import Workspace
from wellform.settings.layers import Layer

T = TypeVar("T")


class Session:
    def __init__(self, server: LanguageServer, flags: Layer, load: Loader) -> None:
        self.server = server
        self.files = Files()
        self.messages = Messages(server)
        self.workspace = Workspace(server)
        self.configuration = Configuration(
            server, self.messages, flags, self.workspace.project.files
        )
        self.model = Model(Status(server), self.messages, load, self.workspace)
        self._analysis = ThreadPoolExecutor(1, "analysis")

    def client_can(self, capability: str) -> Any:
        return client_can(self.server, capability)

    def analyse(self, file: File, work: Callable[[Engine], T]) -> asyncio.Future[T]:
        """Run work that needs no model on a thread of its own, so that it never waits for one."""
        settings = self.configuration.for_file(file.path)
        return asyncio.wrap_future(
            self._analysis.submit(work, engine(settings, project=self.workspace.current()))
        )

    def workspace_edit(self, file: File, edits: Iterable[Edit]) -> types.WorkspaceEdit | None:
        """Build an edit with the documents' versions, so that the client refuses a stale one."""
        placed = file.edits(edits)
        if placed is None:
            return None
        changes = [
            (document, list(map(document.positions.text_edit, own))) for document, own in placed
        ]
        if not self.client_can("workspace.workspace_edit.document_changes"):
            return types.WorkspaceEdit({document.uri: own for document, own in changes})
        versioned = types.OptionalVersionedTextDocumentIdentifier
        return types.WorkspaceEdit(
            document_changes=[
                types.TextDocumentEdit(versioned(document.uri, document.version), own)
                for document, own in changes
            ]
        )
