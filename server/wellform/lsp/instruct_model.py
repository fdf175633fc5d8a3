"""The instruct model in the server: fetched on a click, loaded when needed, dropped when idle."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from threading import Thread

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from wellform.app import Loader, model_choice
from wellform.core.errors import ModelError
from wellform.core.installation import explaining_missing_libraries
from wellform.core.protocols import Generator, Remote
from wellform.lsp.messages import Messages
from wellform.lsp.progress_bar import ProgressBar
from wellform.settings import Settings

IDLE_SECONDS = 300.0
_LARGE_BYTES = 1_000_000_000


class InstructModel:
    """Serves one choice of model. While that is not to be had, the small model answers."""

    def __init__(
        self, server: LanguageServer, messages: Messages, load: Loader, settings: Settings
    ) -> None:
        self.choice = model_choice(settings)
        self._server, self._messages = server, messages
        self._loader, self._settings = load, settings
        self._loop = asyncio.get_running_loop()
        self._bar = ProgressBar(server, "instruct")
        self._generator: Generator | None = None
        self._is_available = True
        self._has_warned_of_memory = False
        self._unloading: asyncio.TimerHandle | None = None
        self._offer: asyncio.Task[None] | None = None

    def get(self) -> Generator | None:
        """Call it on the model's thread, which it keeps waiting while it loads."""
        generator = self._generator
        if generator is None and self._is_available:
            try:
                generator = self._generator = self._load()
            except ModelError as error:
                self._give_up(error)
            finally:
                self._soon(self._bar.hide)
        self._soon(self._unload_later)
        return generator

    def report(self) -> None:
        if isinstance(self._generator, Remote) and (failure := self._generator.failure):
            self._warn(failure)

    def unload(self) -> None:
        self._generator = None

    @explaining_missing_libraries()
    def _load(self) -> Generator | None:
        if not self._settings.endpoint:
            from wellform.models.lm.footprint import Footprint, gigabytes

            needs = Footprint.of(self._settings)
            if shortage := needs.shortage:
                if not self._has_warned_of_memory:
                    self._soon(self._warn, f"{self._settings.model} is not used, as {shortage}")
                self._has_warned_of_memory = True
                return None
            if needs.download > _LARGE_BYTES:
                self._is_available = False
                self._soon(self._begin_offer, gigabytes(needs.download))
                return None
        return self._loader(self._settings, partial(self._soon, self._bar.show))

    def _begin_offer(self, size: str) -> None:
        self._offer = asyncio.create_task(self._offer_download(size))

    async def _offer_download(self, size: str) -> None:
        question = (
            f"Wellform: {self._settings.model} writes better code from comments and docstrings, "
            f"and better repairs. Download it ({size})? To stop this question, set "
            "`instruct-model` to `none`."
        )
        actions = [types.MessageActionItem(each) for each in (f"Download {size}", "Not now")]
        params = types.ShowMessageRequestParams(types.MessageType.Info, question, actions)
        with suppress(JsonRpcException):
            answer = await self._server.window_show_message_request_async(params)
            if answer and answer.title == actions[0].title:
                # Not on the model's thread, so that suggestions go on meanwhile.
                Thread(target=self._prepare, name="instruct model", daemon=True).start()

    def _prepare(self) -> None:
        from wellform.models.lm.loading import prepare

        try:
            prepare(self._settings, partial(self._soon, self._bar.show))
        except ModelError as error:
            self._give_up(error)
        else:
            self._is_available = True
            self._soon(self._messages.show, f"{self._settings.model} is ready.")
        finally:
            self._soon(self._bar.hide)

    def _unload_later(self) -> None:
        if self._unloading:
            self._unloading.cancel()
        self._unloading = self._loop.call_later(IDLE_SECONDS, self.unload)

    def _give_up(self, error: ModelError) -> None:
        self._is_available = False
        self._soon(self._warn, str(error))

    def _warn(self, cause: str) -> None:
        message = f"{cause}. `model` answers in place of `instruct-model`."
        self._messages.once(message, types.MessageType.Warning)

    def _soon(self, action: Callable[..., object], *arguments: object) -> None:
        self._loop.call_soon_threadsafe(action, *arguments)
