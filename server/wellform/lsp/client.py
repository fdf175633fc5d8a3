"""A small client that drives a real `wellform serve`, for the demo and the benchmark."""

import asyncio
import os
import sys
import time
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.client import LanguageClient

from wellform import __version__
from wellform.core.errors import ModelError, WellformError
from wellform.core.progress import Progress
from wellform.core.text import Edit, apply_edits
from wellform.lsp.arguments import INLINE_EDIT, InlineEditParams
from wellform.lsp.documents import Document
from wellform.lsp.status import STATUS

_SERVE = (sys.executable, "-P", "-m", "wellform", "serve")
_ENCODING = types.PositionEncodingKind.Utf32
_CAPABILITIES = types.ClientCapabilities(
    general=types.GeneralClientCapabilities(position_encodings=[_ENCODING]),
    text_document=types.TextDocumentClientCapabilities(
        diagnostic=types.DiagnosticClientCapabilities(),
        code_action=types.CodeActionClientCapabilities(
            code_action_literal_support=types.ClientCodeActionLiteralOptions(
                types.ClientCodeActionKindOptions([types.CodeActionKind.QuickFix])
            ),
            resolve_support=types.ClientCodeActionResolveOptions(["edit"]),
        ),
    ),
)


@dataclass(frozen=True)
class Ghost:
    """An inline completion."""

    edit: Edit
    verdict: str
    notes: Sequence[str]


@dataclass(frozen=True)
class Underline:
    line: int
    message: str
    fixes: Sequence[types.CodeAction]


class Client:
    def __init__(self, progress: Progress, command: Sequence[str] = _SERVE) -> None:
        self._command = command
        self._progress = progress
        self.trouble: str | None = None
        self.handshake_seconds = 0.0
        self._connection = LanguageClient("wellform", __version__)
        self._connection.feature(STATUS)(partial(self._status_changed))
        self._connection.feature(types.WINDOW_SHOW_MESSAGE)(lambda _: None)
        self._settled: asyncio.Future[Any] = asyncio.Future()
        self._opened = 0

    @asynccontextmanager
    async def serving(
        self, settings: Mapping[str, object], folder: Path | None = None
    ) -> AsyncIterator[int]:
        """Yields the server's process id once its model is ready."""
        connection = self._connection
        await connection.start_io(*self._command)
        process = connection._server
        assert process and process.stderr
        log = asyncio.create_task(process.stderr.read())
        try:
            started, root = time.perf_counter(), folder.as_uri() if folder else None
            await connection.initialize_async(
                types.InitializeParams(
                    _CAPABILITIES, os.getpid(), root_uri=root, initialization_options=settings
                )
            )
            self.handshake_seconds = time.perf_counter() - started
            connection.initialized(types.InitializedParams())
            await asyncio.wait((self._settled, log), return_when=asyncio.FIRST_COMPLETED)
            if log.done():
                raise RuntimeError("the server left while it loaded the model")
            if (status := self._settled.result()).state != "ready":
                raise ModelError(status.detail)
            yield process.pid
        except (RuntimeError, JsonRpcException) as error:
            if process.returncode is None:
                process.kill()
            raise WellformError(f"{error}\n{(await log).decode(errors='replace')}") from None
        finally:
            if process.returncode is None:
                connection.exit(None)
            await connection.stop()  # type: ignore[no-untyped-call]

    def open(self, text: str, path: Path | None = None) -> Document:
        self._opened += 1
        uri = path.absolute().as_uri() if path else f"untitled:{self._opened}"
        item = types.TextDocumentItem(uri, "python", 0, text)
        self._connection.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return Document(uri, item.version, text, _ENCODING)

    def edit(self, document: Document, edit: Edit) -> Document:
        sent = document.positions.text_edit(edit)
        changes = [types.TextDocumentContentChangePartial(sent.range, sent.new_text)]
        identifier = types.VersionedTextDocumentIdentifier(document.version + 1, document.uri)
        self._connection.text_document_did_change(
            types.DidChangeTextDocumentParams(identifier, changes)
        )
        source = apply_edits(document.source, [edit])
        return replace(document, version=identifier.version, source=source)

    async def complete(
        self, document: Document, offset: int, *, invoked: bool = True
    ) -> list[Ghost]:
        kinds = types.InlineCompletionTriggerKind
        answer = await self._connection.text_document_inline_completion_async(
            types.InlineCompletionParams(
                types.InlineCompletionContext(kinds.Invoked if invoked else kinds.Automatic),
                types.TextDocumentIdentifier(document.uri),
                document.positions.position(document.snapshot.point(offset)),
            )
        )
        assert isinstance(answer, types.InlineCompletionList)
        return [_ghost(document, item) for item in answer.items]

    async def next_edit(self, document: Document, offset: int) -> tuple[str, Edit] | None:
        """Its title and its edit, if one is offered in this document."""
        identifier = types.OptionalVersionedTextDocumentIdentifier(document.uri, document.version)
        position = document.positions.position(document.snapshot.point(offset))
        params = InlineEditParams(identifier, position)
        answer = await self._connection.protocol.send_request_async(INLINE_EDIT, params)
        for each in (each for each in answer.edits if each.textDocument.uri == document.uri):
            place = types.Range(
                *(
                    types.Position(end.line, end.character)
                    for end in (each.range.start, each.range.end)
                )
            )
            return each.command.title, document.positions.edit(types.TextEdit(place, each.text))
        return None

    async def underlines(self, document: Document) -> list[Underline]:
        identifier = types.TextDocumentIdentifier(document.uri)
        report = await self._connection.text_document_diagnostic_async(
            types.DocumentDiagnosticParams(identifier)
        )
        assert isinstance(report, types.RelatedFullDocumentDiagnosticReport)
        found = []
        for item in report.items:
            context = types.CodeActionContext([item], [types.CodeActionKind.QuickFix])
            actions = await self._connection.text_document_code_action_async(
                types.CodeActionParams(identifier, item.range, context)
            )
            fixes = [
                action
                for action in actions or ()
                if isinstance(action, types.CodeAction) and item in (action.diagnostics or ())
            ]
            found.append(
                Underline(item.range.start.line + 1, f"{item.code}: {item.message}", fixes)
            )
        return found

    async def fixed(self, document: Document, fix: types.CodeAction) -> str | None:
        """The document's text after a quick fix. None if the server withdraws the fix."""
        edit = (await self._connection.code_action_resolve_async(fix)).edit
        if not edit or not edit.changes:
            return None
        edits = map(document.positions.edit, edit.changes[document.uri])
        return apply_edits(document.source, edits)

    def _status_changed(self, status: Any) -> None:
        self.trouble = status.detail if status.state == "degraded" else None
        if status.state == "loading":
            self._progress(status.detail, None if status.percent is None else status.percent / 100)
        elif not self._settled.done():
            self._settled.set_result(status)


def _ghost(document: Document, item: types.InlineCompletionItem) -> Ghost:
    assert item.range and item.command and item.command.arguments
    edit = document.positions.edit(types.TextEdit(item.range, str(item.insert_text)))
    details: Any = item.command.arguments[0]
    return Ghost(edit, item.command.title, details["notes"])
