"""Candidates from a server: the likeliest text, and samples beside it."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import aclosing, suppress
from dataclasses import dataclass, replace
from http import HTTPStatus
from typing import Any

from wellform.core.candidates import Candidate
from wellform.core.errors import EndpointError
from wellform.core.protocols import Request
from wellform.models.endpoint.connection import UNSUPPORTED, RefusedError
from wellform.models.endpoint.dialects import Dialect, Reading
from wellform.models.endpoint.servers import THINKING_TOKENS, Server

_GREEDY = {"temperature": 0}
_SAMPLING = {"temperature": 0.8, "top_p": 0.95}
_CONCESSIONS = (
    ("chat_template_kwargs", None),
    ("suffix", None),
    ("n", None),
    ("logprobs", 1),
    ("logprobs", None),
    ("seed", None),
)
"""Fields that some servers refuse, each with a lower value to try, or None to leave it out."""
_OPTIONAL = {"suffix", "n", "seed", "temperature", "top_p"}
_OPTIONAL |= {"max_tokens", "reasoning_effort", "chat_template_kwargs"}
"""A field of these is given up if a refusal names it, with whatever status."""
_BAD_REQUEST = (HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_ENTITY, HTTPStatus.NOT_IMPLEMENTED)
_TOO_LONG = re.compile(r"context (?:length|size|window)|maximum model length")
_SHARE_FOR_SAMPLES = 0.8
"""The share of the timeout that samples get, so that slow ones do not lose the greedy text."""


class TooLongError(EndpointError):
    """The prompt does not fit in the model's context."""


@dataclass(frozen=True)
class Asking:
    """Learns from the server's answers what it does not support."""

    server: Server
    dialects: Callable[[Request], list[Dialect]]
    timeout: float

    async def candidates(self, request: Request) -> list[Candidate]:
        for dialect in self.dialects(request):
            likeliest, samples = await asyncio.gather(
                self._likeliest(dialect), self._samples(dialect, request.count - 1)
            )
            written = (each.candidate() for each in likeliest + samples)
            if found := [c for c in written if c.text.strip() and c.text != request.lead]:
                return found
        return []

    async def _likeliest(self, dialect: Dialect) -> list[Reading]:
        """A text that strays, as into a name that does not exist, is put back on course once."""
        request, readings = dialect.request, await self._ask(dialect, _GREEDY)
        # An automatic request would need the probability of the text so far.
        if (detour := readings[0].detour) and not request.confidence:
            prefix = request.prefix + detour.removeprefix(request.lead)
            steered = self.dialects(replace(request, prefix=prefix, lead=detour))[-1]
            with suppress(EndpointError):
                return await self._ask(steered, _GREEDY) + readings
        return readings

    async def _samples(self, dialect: Dialect, count: int) -> list[Reading]:
        """Sample in one request if the server honours `n`, else in one each. Skip failures."""
        found: list[Reading] = []

        async def sample(**options: int) -> None:
            with suppress(EndpointError):
                found.extend(await self._ask(dialect, _SAMPLING | options))

        with suppress(TimeoutError):
            async with asyncio.timeout(self.timeout * _SHARE_FOR_SAMPLES):
                if tried_n := count > 1 and "n" not in self.server.unsupported:
                    await sample(seed=0, n=count)
                with_n = len(found)
                await asyncio.gather(*(sample(seed=seed) for seed in range(with_n, count)))
                if tried_n and with_n <= 1 < len(found):
                    self.server.unsupported.add("n")
        return found

    async def _ask(self, dialect: Dialect, options: Mapping[str, float]) -> list[Reading]:
        """Send a request. While it is refused, give up one optional thing after another."""
        server, fields = self.server, {**dialect.body(), **options}
        body, concessions, last = self._adapted(fields), iter(_CONCESSIONS), None
        while True:
            try:
                found = await self._stream(dialect, body)
                break
            except RefusedError as error:
                if _TOO_LONG.search(str(error)):
                    raise TooLongError(str(error)) from None
                if named := _named_in(error, body):
                    server.unsupported.add(named)
                    body, concessions, last = self._adapted(fields), iter(_CONCESSIONS), None
                    continue
                last = next(((k, v) for k, v in concessions if body.get(k, v) != v), None)
                if error.status not in _BAD_REQUEST or not last:
                    raise
                body = {k: v for k, v in (body | dict([last])).items() if v is not None}
        # The last concession was the one that it needed, and not those before it.
        match last:
            case field, None:
                server.unsupported.add(field)
            case field, int(value):
                server.lowered[field] = value
        return found

    def _adapted(self, fields: Mapping[str, Any]) -> dict[str, object]:
        """The fields as the server has been found to take them."""
        server = self.server
        if "max_tokens" in server.unsupported:  # it is one of OpenAI's reasoning models
            budget = fields["max_tokens"] + THINKING_TOKENS
            fields = {**fields, "max_completion_tokens": budget, "reasoning_effort": "low"}
        return {
            k: server.lowered.get(k, v) for k, v in fields.items() if k not in server.unsupported
        }

    async def _stream(self, dialect: Dialect, body: dict[str, object]) -> list[Reading]:
        """Hangs up once every candidate has ended, which frees the server for someone else."""
        readings: dict[int, Reading] = defaultdict(dialect.reading)
        async with aclosing(self.server.choices(dialect.path, body)) as choices:
            async for choice in choices:
                readings[choice.index].extend(choice)
                if sum(each.has_ended for each in readings.values()) == body.get("n", 1):
                    break
        if not readings:
            raise EndpointError(self.server.connection.report("sent an answer without any choice"))
        return [readings[index] for index in sorted(readings)]


def _named_in(refusal: RefusedError, body: Mapping[str, object]) -> str | None:
    """The optional field of `body` that the server says it does not support."""
    words = re.findall(r"\w+", str(refusal)) if UNSUPPORTED.search(str(refusal)) else []
    if "max_completion_tokens" not in words:  # a budget is given up only for its successor
        words = [word for word in words if word != "max_tokens"]
    return next((word for word in words if word in _OPTIONAL and word in body), None)
