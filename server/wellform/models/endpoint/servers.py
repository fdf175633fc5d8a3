"""The two kinds of server, and how to find out which one is at a URL and what it serves."""

import asyncio
import time
from collections.abc import AsyncGenerator, Collection, Mapping
from contextlib import aclosing, suppress
from dataclasses import dataclass, field
from threading import Thread
from typing import Any

from wellform.core.errors import EndpointError
from wellform.models.endpoint.connection import Connection, RefusedError
from wellform.models.endpoint.wire import OllamaReply, Reply, ReplyChoice
from wellform.settings import Settings

THINKING_TOKENS = 2048
"""Added to the budget of a model that may think first, since its thoughts count against it."""

_STAYS_LOADED_SECONDS = 30
"""Ollama unloads an idle model: after five minutes, or sooner if another needs the memory."""
_LOADING_SECONDS = 600
_RECOGNIZING_SECONDS = 3
_POLL_SECONDS = 0.02


@dataclass
class OpenAIServer:
    connection: Connection
    model: str
    unsupported: set[str] = field(default_factory=set)
    """The fields of a request that it refuses or ignores."""
    lowered: dict[str, int] = field(default_factory=dict)
    """Those that it takes only with a lower value."""

    async def choices(self, path: str, body: Mapping[str, object]) -> AsyncGenerator[ReplyChoice]:
        sent = {"model": self.model, "stream": True, **body}
        async with aclosing(self.connection.replies(Reply, path, sent)) as replies:
            async for reply in replies:
                for choice in reply.choices or ():
                    yield choice


class Ollama:
    """Asked through its own API. Its copy of OpenAI's puts code into the chat template."""

    def __init__(self, connection: Connection, model: str, capabilities: Collection[str]) -> None:
        self.connection, self.model = connection, model
        self.unsupported = {"n"} if "insert" in capabilities else {"n", "suffix"}
        # Some models, such as gpt-oss, think even when told not to.
        self._thinking_tokens = THINKING_TOKENS if "thinking" in capabilities else 0
        self.lowered: dict[str, int] = {}
        self._loader, self._loaded_until = Thread(), 0.0
        self._keep_loaded()

    async def choices(self, path: str, body: Mapping[str, object]) -> AsyncGenerator[ReplyChoice]:
        """`path` and `body` are those of OpenAI's protocol."""
        self._keep_loaded()
        while self._loader.is_alive():
            await asyncio.sleep(_POLL_SECONDS)
        sent = {"model": self.model, **_translated(body, self._thinking_tokens)}
        own_path = "chat" if "messages" in body else "generate"
        async with aclosing(self.connection.replies(OllamaReply, own_path, sent)) as replies:
            async for reply in replies:
                self._note_loaded()
                yield reply.choice

    def _keep_loaded(self) -> None:
        """It stops loading when its client hangs up, so this request is one that no key cancels."""
        if time.monotonic() > self._loaded_until and not self._loader.is_alive():
            self._loader = Thread(target=lambda: asyncio.run(self._load()), daemon=True)
            self._loader.start()

    async def _load(self) -> None:
        with suppress(EndpointError, TimeoutError):  # the request for a text will name the cause
            async with asyncio.timeout(_LOADING_SECONDS):
                await _answer(self.connection, "generate", {"model": self.model})
            self._note_loaded()

    def _note_loaded(self) -> None:
        self._loaded_until = time.monotonic() + _STAYS_LOADED_SECONDS


Server = OpenAIServer | Ollama


async def probed(connection: Connection, settings: Settings) -> Server:
    """Without a `model` in the settings, it takes the first one that can write."""
    named = settings.endpoint_model
    try:
        replies = [reply async for reply in connection.replies(Reply, "models")]
    except RefusedError:  # a gateway may pass on nothing but completions
        if not named:
            raise
        return OpenAIServer(connection, named)
    listed = [model.id for reply in replies for model in reply.data or ()]
    models = [settings.model] if named or settings.model in listed else listed
    if not models:
        raise EndpointError(connection.report("lists no model; name one with `model`"))
    if not (own_api := await _ollama_beside(connection)):
        return OpenAIServer(connection, models[0])
    for model in models:
        can = (await _answer(own_api, "show", {"model": model})).capabilities or ["completion"]
        if "completion" in can:
            return Ollama(own_api, model, can)
    raise EndpointError(connection.report("has no model that writes text", ", ".join(models)))


async def _ollama_beside(connection: Connection) -> Connection | None:
    """Other servers imitate some of its paths, but not the list of loaded models."""
    if connection.url.endswith("/v1"):
        own_api = Connection(connection.url.removesuffix("v1") + "api")
        with suppress(EndpointError, TimeoutError):
            async with asyncio.timeout(_RECOGNIZING_SECONDS):
                return own_api if (await _answer(own_api, "ps")).models is not None else None
    return None


async def _answer(
    connection: Connection, path: str, body: Mapping[str, object] | None = None
) -> OllamaReply:
    replies = [reply async for reply in connection.replies(OllamaReply, path, body)]
    return replies[-1] if replies else OllamaReply()


def _translated(body: Mapping[str, Any], thinking_tokens: int) -> dict[str, object]:
    options = {key: body[key] for key in ("temperature", "top_p", "seed") if key in body}
    budget = body["max_tokens"] + (thinking_tokens if "messages" in body else 0)
    # Code repeats itself, and a model's own settings often penalize that.
    options |= {"num_predict": budget, "repeat_penalty": 1}
    own = {key: body[key] for key in ("prompt", "suffix", "messages") if key in body}
    if "prompt" in body:
        own["raw"] = "suffix" not in body  # only the model's template knows where a suffix goes
    if "logprobs" in body:
        own |= {"logprobs": True, "top_logprobs": body["logprobs"]}
    return own | {"think": False, "options": options}
