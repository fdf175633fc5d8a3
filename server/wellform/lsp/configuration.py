"""The settings that the editor sends, between the project's and the command line's."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from wellform.lsp.capabilities import client_can
from wellform.lsp.messages import Messages
from wellform.settings import KEYS, Layer, Settings, for_file

_SECTION = "wellform"
_ORIGIN = "editor settings"
_ANSWER_SECONDS = 5


class Configuration:
    def __init__(self, server: LanguageServer, messages: Messages, flags: Layer) -> None:
        self._server = server
        self._flags = flags
        self._messages = messages
        self.initial: object = None
        self._pushed: object = None
        self._pulled: object = None

    @property
    def editor_layers(self) -> list[Layer]:
        return [(_ORIGIN, layer) for layer in (self.initial, self._pushed, self._pulled) if layer]

    def for_file(self, path: Path | None) -> Settings:
        """Reads the project's file each time, so that a change to it needs no watcher."""
        settings, problems = for_file(path, *self.editor_layers, self._flags)
        for problem in problems:
            self._messages.once(problem, types.MessageType.Warning)
        return settings

    def push(self, settings: object) -> None:
        """Clients send our section, the flat settings, or those of other servers too."""
        if isinstance(settings, Mapping) and _SECTION in settings:
            self._pushed = settings[_SECTION]
        elif isinstance(settings, Mapping):
            self._pushed = settings if KEYS & settings.keys() else None

    async def pull(self) -> None:
        if client_can(self._server, "workspace.configuration"):
            request = types.ConfigurationParams([types.ConfigurationItem(section=_SECTION)])
            answer = self._server.workspace_configuration_async(request)
            with suppress(JsonRpcException, TimeoutError):
                self._pulled = next(iter(await asyncio.wait_for(answer, _ANSWER_SECONDS)), None)
