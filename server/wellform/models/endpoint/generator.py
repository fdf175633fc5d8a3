"""An endpoint as a generator: timeouts, cancellation, and recovery from a failure."""

import asyncio
from collections.abc import Coroutine, Sequence
from contextlib import suppress
from dataclasses import replace
from threading import Event
from typing import TypeVar

from wellform.core.candidates import Candidate
from wellform.core.errors import EndpointError, StoppedError
from wellform.core.protocols import Request
from wellform.models.endpoint import dialects
from wellform.models.endpoint.asking import Asking, TooLongError
from wellform.models.endpoint.connection import Connection
from wellform.models.endpoint.servers import Server, probed
from wellform.settings import Settings

T = TypeVar("T")

_POLL_SECONDS = 0.02
_PROBE_SECONDS = 5
_SHORTEST_PROMPT = 200


class RemoteModel:
    """A generator that learns from the server's answers what it supports. Not thread-safe."""

    def __init__(self, settings: Settings) -> None:
        self._connection = Connection(settings.endpoint)
        self._dialects = dialects.chat if settings.endpoint_api == "chat" else dialects.completions
        self._settings = settings
        self._server: Server | None = None
        self.failure: str | None = None
        with suppress(EndpointError):  # it may be up by the time that it is needed
            self._run(self._probed(), Event(), min(settings.endpoint_timeout, _PROBE_SECONDS))

    @property
    def description(self) -> str:
        name = self._server.model if self._server else self._settings.endpoint_model
        return f"{name or 'a model'} at {self._connection.url}"

    def generate(self, request: Request) -> list[Candidate]:
        found = self._run(self._candidates(request), request.stop, self._settings.endpoint_timeout)
        return [replace(each, index=index) for index, each in enumerate(found[: request.count])]

    def log_likelihoods(self, request: Request, texts: Sequence[str]) -> list[float]:
        raise EndpointError("an endpoint cannot score a text that it did not write")

    def unread(self, request: Request) -> int:
        """Caching prompts is the server's business."""
        return 0

    def prefill(self, request: Request) -> None:
        pass

    def _run(self, work: Coroutine[None, None, T], stop: Event, seconds: float) -> T:
        try:
            result = asyncio.run(self._watch(work, stop, seconds))
        except EndpointError as error:
            self.failure = str(error)
            self._server = None  # it may come back with another model
            raise
        self.failure = None
        return result

    async def _watch(self, work: Coroutine[None, None, T], stop: Event, seconds: float) -> T:
        """Await `work` until a stop or the timeout, which cancels it and closes its connections."""
        task, clock = asyncio.create_task(work), asyncio.get_running_loop().time
        deadline = clock() + seconds
        while not task.done():
            if stop.is_set():
                raise StoppedError
            if clock() > deadline:
                raise EndpointError(self._connection.report(f"did not answer within {seconds:g} s"))
            await asyncio.wait([task], timeout=_POLL_SECONDS)
        return task.result()

    async def _probed(self) -> Server:
        self._server = self._server or await probed(self._connection, self._settings)
        return self._server

    async def _candidates(self, request: Request) -> list[Candidate]:
        """A prompt that is too long for the model is sent again, halved."""
        asking = Asking(await self._probed(), self._dialects, self._settings.endpoint_timeout)
        while True:
            try:
                return await asking.candidates(request)
            except TooLongError:
                if len(request.prefix + request.suffix) < _SHORTEST_PROMPT:
                    raise
                request = _halved(request)


def _halved(request: Request) -> Request:
    """Halve the longer side of the cursor."""
    prefix, suffix = request.prefix, request.suffix
    if len(suffix) > len(prefix):
        return replace(request, suffix=suffix[: len(suffix) // 2])
    half = prefix[len(prefix) // 2 :]
    return replace(request, prefix=half.split("\n", 1)[-1] or half)
