"""The settings that the editor sends, between the project's and the command line's."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from wellform.checking import codes
from wellform.lsp.capabilities import client_can
from wellform.lsp.documents import path_of
from wellform.lsp.messages import Messages
from wellform.python.files.file_tree import FileTree
from wellform.settings import KEYS, Settings, SettingsProblem
from wellform.settings.layers import Layer, for_file

_SECTION = "wellform"
_ORIGIN = "editor settings"
_MODEL_PATHS = ("model", "instruct-model", "tree-model")
_ANSWER_SECONDS = 5


class Configuration:
    def __init__(
        self, server: LanguageServer, messages: Messages, flags: Layer, files: FileTree
    ) -> None:
        self._files = files
        self._server = server
        self._flags = flags
        self._messages = messages
        self.initial: object = None
        self._pushed: object = None
        self._pulled: dict[Path | None, object] = {}
        """By workspace folder, and under None for files outside them all."""

    @property
    def from_editor(self) -> object:
        """A value that changes whenever the editor's settings do."""
        return self._pushed or None, {scope: own for scope, own in self._pulled.items() if own}

    def for_file(self, path: Path | None) -> Settings:
        """Reads the project's file each time, so that a change to it needs no watcher."""
        folder = next((f for f in path.parents if f in self._pulled), None) if path else None
        sent = [
            self._anchored(own)
            for own in (self.initial, self._pushed, self._pulled.get(folder))
            if own
        ]
        settings, problems = for_file(path, *((_ORIGIN, own) for own in sent), self._flags)
        if "partial_suggestions" not in settings.model_fields_set and self._client_prefers_parts:
            settings = settings.model_copy(update={"partial_suggestions": True})
        bad_codes = list(codes.problems(settings))
        for problem in (*problems, *bad_codes):
            self._messages.once(problem, types.MessageType.Warning)
        settings = settings.with_problems(SettingsProblem(each, "select") for each in bad_codes)
        if path and (holder := next((f for f in path.parents if f in self._files.folders), None)):
            for own in sent:
                settings = settings.anchored(own, holder)
        return settings

    @property
    def _client_prefers_parts(self) -> bool:
        """A capability and not a setting, so that the project's own choice comes before it."""
        declared = client_can(self._server, "experimental")
        return isinstance(declared, Mapping) and declared.get("partialSuggestions") is True

    def _anchored(self, sent: object) -> object:
        """Take a model's relative path from the first workspace folder, as a user would mean it."""
        if not (isinstance(sent, Mapping) and self._files.folders):
            return sent
        relative = (key for key in _MODEL_PATHS if str(sent.get(key)).startswith("."))
        return {**sent, **{key: str(self._files.folders[0] / sent[key]) for key in relative}}

    def push(self, settings: object) -> None:
        """Clients send our section, the flat settings, or those of other servers too."""
        if isinstance(settings, Mapping) and _SECTION in settings:
            self._pushed = settings[_SECTION]
        elif isinstance(settings, Mapping):
            self._pushed = settings if KEYS & settings.keys() else None

    async def pull(self) -> None:
        if not client_can(self._server, "workspace.configuration"):
            return
        uris = (folder.uri for folder in self._server.workspace.folders.values())
        scopes: dict[Path | None, str | None] = {None: None}
        scopes.update({path: uri for uri in uris if (path := path_of(uri))})
        items = [types.ConfigurationItem(uri, _SECTION) for uri in scopes.values()]
        answer = self._server.workspace_configuration_async(types.ConfigurationParams(items))
        with suppress(JsonRpcException, TimeoutError):
            # Not `wait_for`, which in 3.11 can swallow the cancellation that ends the server.
            async with asyncio.timeout(_ANSWER_SECONDS):
                answers = await answer
            self._pulled = dict(zip(scopes, answers or (), strict=False))
