"""The model's life in the server: loaded in the background, replaced when the settings change."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from threading import Event
from typing import TypeVar, TypeVarTuple

from lsprotocol import types

from wellform.app import Loader, engine, model_choice
from wellform.core.errors import EndpointError, ModelError
from wellform.core.progress import Progress
from wellform.core.protocols import Generator, Remote
from wellform.engine.pipeline import Engine
from wellform.lsp.files import File
from wellform.lsp.instruct_model import InstructModel
from wellform.lsp.messages import Messages
from wellform.lsp.status import Status
from wellform.lsp.translator import LazyTranslator
from wellform.lsp.worker import Kind, Worker
from wellform.lsp.workspace import Workspace
from wellform.settings import Settings

T = TypeVar("T")
Ts = TypeVarTuple("Ts")

_REST_SECONDS = 5
"""An endpoint that has failed gets no requests for this long, except those that someone made."""


class Model:
    def __init__(
        self, status: Status, messages: Messages, load: Loader, workspace: Workspace
    ) -> None:
        self._workspace = workspace
        self._messages = messages
        self._loader = load
        self._choice: dict[str, object] | None = None
        self._chosen = asyncio.Event()
        self._generator: Generator | None = None  # only the worker's thread sets or runs it
        self._has_failed = False
        self._resting_until = 0.0
        self._translator: LazyTranslator | None = None
        self._instruct: InstructModel | None = None
        self.status = status
        self.worker = Worker()

    async def choose(self, settings: Settings) -> None:
        """Load the model that `settings` name, unless it is the present one."""
        choice = model_choice(settings)
        self._choose_instruct_model(settings.for_instruct_model)
        if choice == self._choice:
            return
        self._choice = choice
        self.status.model = settings.model
        if settings.endpoint:
            self.status.model = settings.endpoint_model or settings.endpoint
        self.status.set("loading", "Preparing the model")
        self._chosen.set()

        def report(step: str, share: float | None) -> None:
            if self._choice is choice and self.status.state == "loading":
                self.status.set("loading", step, share)

        def progress(step: str, share: float | None) -> None:
            loop.call_soon_threadsafe(report, step, share)

        loop = asyncio.get_running_loop()
        try:
            generator = await self.worker.run(lambda _: self._load(settings, progress), Kind.LOAD)
        except ModelError as error:
            if self._choice is choice:
                self.status.set("degraded", str(error))
                # A path that is typed into a settings page arrives in pieces, and each one fails.
                if not self._has_failed:
                    message = f"{error}. Completions are off; findings still work."
                    self._messages.show(message, types.MessageType.Error)
                self._has_failed = True
        else:
            if self._choice is choice:
                self._has_failed = False
                self._report(generator)

    async def run(
        self,
        file: File,
        settings: Settings,
        kind: Kind,
        work: Callable[[Engine, *Ts, Event], T],
        *arguments: *Ts,
        pause: float = 0,
    ) -> T:
        """Call `work` on the model's thread. Raises `ModelError` if no model could be loaded."""
        await self._chosen.wait()
        is_unasked = kind in (Kind.AUTOMATIC, Kind.IDLE)
        if is_unasked and time.monotonic() < self._resting_until:
            raise EndpointError(self.status.detail)
        lazy = self._translator_for(settings)
        translator = lazy.if_ready if is_unasked else lazy.waited_for
        # A file's settings may rule an endpoint out.
        instruct = self._instruct if settings.for_instruct_model and not is_unasked else None
        wired = engine(settings, self._loaded, translator, self._workspace.current())
        if instruct:
            wired = replace(wired, instruct_model=instruct.get)
        try:
            return await self.worker.run(
                lambda stop: work(wired, *arguments, stop), kind, file.key, pause
            )
        except EndpointError:
            self._resting_until = time.monotonic() + _REST_SECONDS
            raise
        finally:
            if instruct:
                instruct.report()
            if self._generator and self.status.state != "loading":
                self._report(self._generator)

    def _report(self, generator: Generator) -> None:
        if isinstance(generator, Remote) and generator.failure:
            if self.status.state != "degraded":
                message = f"{generator.failure}. Findings still work, and it will be tried again."
                self._messages.once(message, types.MessageType.Warning)
            self.status.set("degraded", generator.failure)
        else:
            self._resting_until = 0.0
            self.status.set("ready", generator.description)

    def _choose_instruct_model(self, settings: Settings | None) -> None:
        if self._instruct and (not settings or model_choice(settings) != self._instruct.choice):
            self._instruct.unload()
            self._instruct = None
        if settings and not self._instruct:
            server = self.status.server
            self._instruct = InstructModel(server, self._messages, self._loader, settings)

    def _translator_for(self, settings: Settings) -> LazyTranslator:
        if self._translator is None or self._translator.folder != settings.tree_model:
            loop = asyncio.get_running_loop()
            warn = partial(self._messages.once, level=types.MessageType.Warning)
            self._translator = LazyTranslator(settings, partial(loop.call_soon_threadsafe, warn))
        return self._translator

    def _load(self, settings: Settings, progress: Progress) -> Generator:
        self._generator = None  # free the old model before the new one takes its memory
        self._generator = self._loader(settings, progress)
        return self._generator

    def _loaded(self) -> Generator:
        if self._generator is None:
            raise ModelError("the model is not loaded")
        return self._generator
