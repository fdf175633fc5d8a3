"""A headless editor on a real server. It does its own arithmetic on positions, as a check."""

import asyncio
import json
import re
import sys
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from lsprotocol import types
from pytest_lsp import ClientServerConfig, client_capabilities

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
PATIENCE = 120

REAL_SERVER = [sys.executable, "-m", "wellform", "serve", "--stdio"]
SCRIPTED_SERVER = [sys.executable, str(Path(__file__).with_name("scripted.py"))]

_untitled = count(1)


async def until(condition):
    async with asyncio.timeout(PATIENCE):
        while not (result := condition()):
            await asyncio.sleep(0.01)
    return result


def script(**fields):
    """The `model` setting that has the scripted server load this script."""
    return json.dumps(fields)


@dataclass
class Buffer:
    uri: str
    text: str
    encoding: str
    cursor: int = 0
    version: int = 1

    @property
    def id(self):
        return types.TextDocumentIdentifier(self.uri)

    def _units(self, text):
        width = {"utf-8": 1, "utf-16": 2, "utf-32": 4}[self.encoding]
        return len(text.encode(self.encoding + "-le" * (width > 1))) // width

    def position(self, offset):
        lines = re.split(r"\r\n|\r|\n", self.text[:offset])
        return types.Position(len(lines) - 1, self._units(lines[-1]))

    def offset(self, position):
        offset = [0, *(end.end() for end in re.finditer(r"\r\n|\r|\n", self.text))][position.line]
        while self.position(offset) != position:
            offset += 1
            assert offset <= len(self.text), f"{position} is not in the buffer"
        return offset

    def range_of(self, part):
        start = self.text.index(part)
        return types.Range(self.position(start), self.position(start + len(part)))

    def at(self, range_):
        return self.text[self.offset(range_.start) : self.offset(range_.end)]

    def after(self, edits):
        spans = [(self.offset(e.range.start), self.offset(e.range.end), e.new_text) for e in edits]
        text = self.text
        for start, end, new in sorted(spans, reverse=True):
            text = text[:start] + new + text[end:]
        return text

    def with_ghost(self, item):
        return self.after([types.TextEdit(item.range, item.insert_text)])


class Editor:
    async def start(self, command, settings, *, encoding="utf-16", pull=False, env=None, **options):
        self.client = await ClientServerConfig(command, server_env=env).start()
        self.encoding, self.buffers, self.statuses, self.pushed = encoding, {}, [], {}
        self.client.feature("wellform/status")(lambda status: self.statuses.append(status))
        self.client.feature(types.WORKSPACE_APPLY_EDIT)(lambda params: self._apply(params.edit))
        self.client.feature(types.CLIENT_REGISTER_CAPABILITY)(lambda _: None)
        self.client.protocol.fm.features[types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS] = self._published
        capabilities = client_capabilities("visual-studio-code")
        capabilities.general = types.GeneralClientCapabilities(position_encodings=[encoding])
        if pull:
            capabilities.text_document.diagnostic = types.DiagnosticClientCapabilities()
        if not options.pop("resolves", True):
            capabilities.text_document.code_action.resolve_support = None
        if not options.pop("literals", True):
            capabilities.text_document.code_action.code_action_literal_support = None
        capabilities.experimental = options.pop("experimental", None)
        watching = types.DidChangeWatchedFilesClientCapabilities(options.pop("watches", True))
        capabilities.workspace.did_change_watched_files = watching
        for scope, values in options.pop("configuration", {}).items():
            self.client.set_configuration(values, section="wellform", scope_uri=scope)
        params = types.InitializeParams(capabilities, initialization_options=settings, **options)
        self.capabilities = (await self.client.initialize_session(params)).capabilities

    async def stop(self):
        if self.client._server.returncode is None:
            await self.client.shutdown_session()
        await self.client.stop()

    def close_all(self):
        for buffer in self.buffers.values():
            self.client.text_document_did_close(types.DidCloseTextDocumentParams(buffer.id))
        self.buffers.clear()
        self.client.messages.clear()

    @property
    def messages(self):
        return [message.message for message in self.client.messages]

    async def status(self):
        return await self.client.protocol.send_request_async("wellform/status", None)

    async def settled(self):
        await until(lambda: self.statuses and self.statuses[-1].state != "loading")
        return self.statuses[-1]

    def configure(self, **settings):
        self.client.set_configuration(settings, section="wellform")
        self.client.workspace_did_change_configuration(types.DidChangeConfigurationParams(None))

    def buffer(self, marked, uri=None):
        """The first `|` in `marked` is the cursor."""
        uri = uri or f"untitled:Untitled-{next(_untitled)}"
        text, cursor = marked.replace("|", "", 1), max(marked.find("|"), 0)
        self.buffers[uri] = Buffer(uri, text, self.encoding, cursor)
        return self.buffers[uri]

    def open(self, marked, uri=None):
        buffer = self.buffer(marked, uri)
        item = types.TextDocumentItem(buffer.uri, "python", buffer.version, buffer.text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return buffer

    def change(self, buffer, old, new):
        """Changes the buffer, and returns the news for the server."""
        change = types.TextDocumentContentChangePartial(buffer.range_of(old), new)
        buffer.text, buffer.version = buffer.text.replace(old, new, 1), buffer.version + 1
        return types.VersionedTextDocumentIdentifier(buffer.version, buffer.uri), [change]

    def replace(self, buffer, old, new):
        params = types.DidChangeTextDocumentParams(*self.change(buffer, old, new))
        self.client.text_document_did_change(params)

    def ghost_request(self, buffer, *, invoked=True, selected=None):
        kinds = types.InlineCompletionTriggerKind
        context = types.InlineCompletionContext(kinds.Invoked if invoked else kinds.Automatic)
        context.selected_completion_info = selected
        return types.InlineCompletionParams(context, buffer.id, buffer.position(buffer.cursor))

    async def ghosts(self, buffer, **options):
        if options.get("invoked") is False:
            await self.settled()
        request = self.ghost_request(buffer, **options)
        return list((await self.client.text_document_inline_completion_async(request)).items)

    async def completed(self, marked, **options):
        """The text with each suggestion accepted, best first."""
        buffer = self.open(marked)
        return list(map(buffer.with_ghost, await self.ghosts(buffer, **options)))

    async def accept(self, buffer, item):
        self.replace(buffer, buffer.text, buffer.with_ghost(item))
        await self.execute(item.command)

    async def execute(self, command):
        params = types.ExecuteCommandParams(command.command, command.arguments)
        await self.client.workspace_execute_command_async(params)

    async def listed(self, buffer):
        params = types.CompletionParams(buffer.id, buffer.position(buffer.cursor))
        return list((await self.client.text_document_completion_async(params)).items)

    async def diagnostics(self, buffer):
        if self.client.capabilities.text_document.diagnostic:
            params = types.DocumentDiagnosticParams(buffer.id)
            return (await self.client.text_document_diagnostic_async(params)).items
        await until(lambda: self.pushed.get(buffer.uri, (None,))[0] == buffer.version)
        return self.pushed[buffer.uri][1]

    async def underlined(self, buffer):
        return [(found.code, buffer.at(found.range)) for found in await self.diagnostics(buffer)]

    async def actions(self, buffer, part="", only=None):
        context = types.CodeActionContext([], only)
        params = types.CodeActionParams(buffer.id, buffer.range_of(part), context)
        return await self.client.text_document_code_action_async(params)

    async def perform(self, action):
        """Returns the resolved action."""
        action = await self.client.code_action_resolve_async(action)
        if action.edit:
            self._apply(action.edit)
        return action

    def _apply(self, edit):
        changes = dict(edit.changes or {})
        for change in edit.document_changes or ():
            assert change.text_document.version == self.buffers[change.text_document.uri].version
            changes[change.text_document.uri] = change.edits
        for uri, edits in changes.items():
            buffer = self.buffers[uri]
            if "#cell" in uri:
                buffer.text = buffer.after(edits)
            else:
                self.replace(buffer, buffer.text, buffer.after(edits))
        return types.ApplyWorkspaceEditResult(True)

    def _published(self, params):
        self.pushed[params.uri] = params.version, list(params.diagnostics)
