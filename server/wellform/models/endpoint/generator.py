"""Candidates from the endpoint: the likeliest text, and samples beside it."""

import asyncio
from collections import defaultdict
from collections.abc import Coroutine, Sequence
from contextlib import aclosing, suppress
from http import HTTPStatus
from threading import Event
from typing import TypeVar

from wellform.core.candidates import Candidate
from wellform.core.errors import EndpointError, StoppedError
from wellform.core.protocols import Request
from wellform.models.endpoint.connection import Connection, RefusedError
from wellform.models.endpoint.dialects import Chat, Completions, Dialect
from wellform.models.endpoint.draft import Draft
from wellform.settings import Settings

T = TypeVar("T")

_SAMPLING = {"temperature": 0.8, "top_p": 0.95}
_OPTIONAL = ("suffix", "n", "logprobs", "seed")
"""Fields that some servers refuse."""
_BAD_REQUEST = (HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_ENTITY, HTTPStatus.NOT_IMPLEMENTED)
_POLL_SECONDS = 0.02


class RemoteModel:
    """For one thread at a time. It learns from the server's answers what the server supports."""

    def __init__(self, settings: Settings) -> None:
        self._connection = Connection(settings.endpoint)
        self._dialect = Chat if settings.endpoint_api == "chat" else Completions
        self._seconds = settings.endpoint_timeout
        self._name = settings.endpoint_model
        self._unsupported: set[str] = set()
        self.failure: str | None = None
        with suppress(EndpointError):  # it may be up by the time that it is needed
            self._run(self._greet(), Event())

    @property
    def description(self) -> str:
        return f"{self._name or 'a model'} at {self._connection.url}"

    def generate(self, request: Request) -> list[Candidate]:
        texts = filter(str.strip, self._run(self._texts(request), request.stop))
        return [Candidate(text, index) for index, text in enumerate(texts)]

    def log_likelihoods(self, request: Request, texts: Sequence[str]) -> list[float]:
        raise EndpointError("an endpoint cannot score a text that it did not write")

    def unread(self, request: Request) -> int:
        """Caching prompts is the server's business."""
        return 0

    def prefill(self, request: Request) -> None:
        pass

    def _run(self, work: Coroutine[None, None, T], stop: Event) -> T:
        try:
            result = asyncio.run(self._watched(work, stop))
        except EndpointError as error:
            self.failure = str(error)
            raise
        self.failure = None
        return result

    async def _watched(self, work: Coroutine[None, None, T], stop: Event) -> T:
        """Leaving early cancels the work, which closes its connections."""
        task, clock = asyncio.create_task(work), asyncio.get_running_loop().time
        deadline = clock() + self._seconds
        while not task.done():
            if stop.is_set():
                raise StoppedError
            if clock() > deadline:
                raise self._connection.error(f"did not answer within {self._seconds:g} s")
            await asyncio.wait([task], timeout=_POLL_SECONDS)
        return task.result()

    async def _greet(self) -> None:
        """Sees that the server is there, and takes its first model if none was named."""
        try:
            replies = [reply async for reply in self._connection.replies("models")]
        except RefusedError as error:
            if not (self._name and error.status == HTTPStatus.NOT_FOUND):
                raise
        else:
            self._name = self._name or next((m.id for r in replies for m in r.data or ()), "")
        if not self._name:
            raise self._connection.error("lists no model; name one with `model`")

    async def _texts(self, request: Request) -> list[str]:
        if not self._name:
            await self._greet()
        likeliest, samples = await asyncio.gather(
            self._asked(request, {"temperature": 0}), self._samples(request, request.count - 1)
        )
        return [*likeliest, *samples][: request.count]

    async def _samples(self, request: Request, count: int) -> list[str]:
        """In one request where `n` is honoured, else in one each. They are dispensable."""
        texts: list[str] = []
        with suppress(EndpointError):
            if count > 1 and "n" not in self._unsupported:
                texts = await self._asked(request, {**_SAMPLING, "seed": 0, "n": count})
                if len(texts) == 1:
                    self._unsupported.add("n")
            seeds = range(len(texts), count)
            singles = (self._asked(request, {**_SAMPLING, "seed": seed}) for seed in seeds)
            texts += [text for found in await asyncio.gather(*singles) for text in found]
        return texts

    async def _asked(self, request: Request, options: dict[str, float]) -> list[str]:
        """Refused, it leaves out one optional field after another, and remembers what helped."""
        dialect = self._dialect(request)
        fields = {"model": self._name, "stream": True, **dialect.body(), **options}
        body = {key: value for key, value in fields.items() if key not in self._unsupported}
        dropped: list[str] = []
        while True:
            try:
                texts = await self._streamed(request, dialect, body)
            except RefusedError as error:
                optional = [key for key in _OPTIONAL if key in body]
                if error.status not in _BAD_REQUEST or not optional:
                    raise
                dropped.append(optional[0])
                del body[optional[0]]
            else:
                self._unsupported.update(dropped[-1:])
                return texts

    async def _streamed(
        self, request: Request, dialect: Dialect, body: dict[str, object]
    ) -> list[str]:
        """Hangs up once every candidate has ended, which frees the server for someone else."""
        drafts: dict[int, Draft] = defaultdict(lambda: Draft(request, dialect))
        async with aclosing(self._connection.replies(dialect.path, body)) as replies:
            async for reply in replies:
                for choice in reply.choices or ():
                    drafts[choice.index].extend(choice)
                if sum(draft.text is not None for draft in drafts.values()) == body.get("n", 1):
                    break
        for draft in drafts.values():
            draft.close(cut_off=True)
        return [drafts[index].text or "" for index in sorted(drafts)]
