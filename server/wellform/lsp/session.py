"""What the handlers of one connection share."""

from collections.abc import Callable, Iterable
from threading import Event
from typing import Any, TypeVar

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from wellform.app import Loader
from wellform.core.text import Edit
from wellform.engine.pipeline import Engine
from wellform.lsp.capabilities import client_can
from wellform.lsp.configuration import Configuration
from wellform.lsp.documents import Document, Documents
from wellform.lsp.messages import Messages
from wellform.lsp.model import Model
from wellform.lsp.status import Status
from wellform.lsp.worker import Kind
from wellform.settings import Layer

T = TypeVar("T")


class Session:
    def __init__(self, server: LanguageServer, flags: Layer, load: Loader) -> None:
        self.server = server
        self.documents = Documents()
        self.messages = Messages(server)
        self.configuration = Configuration(server, self.messages, flags)
        self.model = Model(Status(server), self.messages, load)

    def client_can(self, capability: str) -> Any:
        return client_can(self.server, capability)

    async def ask_model(
        self, document: Document, kind: Kind, work: Callable[[Engine, Event], T]
    ) -> T:
        settings = self.configuration.for_file(document.path)
        return await self.model.run(work, settings, kind, document.key)

    def workspace_edit(self, document: Document, edits: Iterable[Edit]) -> types.WorkspaceEdit:
        """Carries the document's version, so that the client refuses it if the text moves on."""
        text_edits = list(map(document.positions.text_edit, edits))
        if not self.client_can("workspace.workspace_edit.document_changes"):
            return types.WorkspaceEdit(changes={document.uri: text_edits})
        target = types.OptionalVersionedTextDocumentIdentifier(document.uri, document.version)
        return types.WorkspaceEdit(document_changes=[types.TextDocumentEdit(target, text_edits)])
