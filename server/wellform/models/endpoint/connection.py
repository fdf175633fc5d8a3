"""HTTP to the endpoint. No other module sees the key, and no error carries it."""

import asyncio
import os
import re
import time
from collections.abc import AsyncGenerator, AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager, suppress
from email.utils import mktime_tz, parsedate_tz
from http import HTTPStatus
from typing import TypeVar
from urllib.parse import urlsplit

import httpx2
from pydantic import ValidationError

from wellform.core.errors import EndpointError, ModelError
from wellform.models.endpoint.wire import OllamaReply, Reply

R = TypeVar("R", Reply, OllamaReply)

KEY_VARIABLE = "WELLFORM_API_KEY"
UNSUPPORTED = re.compile(r"(?i)unsupported|not supported|unrecognized|unknown (?:param|field)")
"""How servers refuse a field of a request. llama.cpp does so with a status of 500."""

_CONNECT_SECONDS = 5
_RETRY_DELAYS = (0.25, 1.0)
"""Seconds to wait before each retry, unless the server sends `Retry-After`."""
_MAX_RETRY_DELAY = 5
_MAX_ERROR_CHARACTERS = 300
_MAX_BODY_BYTES = 10_000_000


class RefusedError(EndpointError):
    """The server answered, but not as asked. `status` is that of HTTP, or 0 if it gave none."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class Connection:
    def __init__(self, url: str) -> None:
        self.url = url.rstrip("/") if urlsplit(url).path.strip("/") else f"{url.rstrip('/')}/v1"
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not re.fullmatch(r"[!-~]*", self._key):
            raise ModelError(f"{KEY_VARIABLE} may hold only visible ASCII characters")
        # Requests to this machine go through no proxy, whatever the environment says.
        self._is_remote = urlsplit(url).hostname not in ("localhost", "127.0.0.1", "::1")
        try:
            self._certificates = httpx2.create_ssl_context()
            self._client()
        except (OSError, ImportError, ValueError, httpx2.InvalidURL) as error:
            cause = "the environment's proxy or certificates cannot be used"
            raise ModelError(self.report(f"cannot be asked, as {cause}", str(error))) from None

    async def replies(
        self, kind: type[R], path: str, body: Mapping[str, object] | None = None
    ) -> AsyncGenerator[R]:
        """Yield each streamed event, or the one whole reply. Closing this closes the request."""
        try:
            async with self._send(path, body) as response, aclosing(self._events(response)) as sent:
                async for data in sent:
                    yield self._read(kind, data)
                    # One chunk may hold thousands of events, and the timeout needs its turn.
                    await asyncio.sleep(0)
        except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
            raise EndpointError(self.report("cannot be reached", str(error))) from None
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise EndpointError(self.report("broke off its answer", str(error))) from None

    def report(self, what: str, error_text: str = "") -> str:
        """Build an error message without the key, which servers may quote, slashes escaped."""
        if self._key:
            error_text = error_text.replace("\\/", "/").replace(self._key, "***")
        cause = " ".join(error_text.split())[:_MAX_ERROR_CHARACTERS]
        return ": ".join(filter(None, (f"the endpoint {self.url} {what}", cause)))

    def _client(self) -> httpx2.AsyncClient:
        return httpx2.AsyncClient(
            headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            verify=self._certificates,
            trust_env=self._is_remote,
        )

    @asynccontextmanager
    async def _send(
        self, path: str, body: Mapping[str, object] | None
    ) -> AsyncIterator[httpx2.Response]:
        """Send a request, retrying while the server is busy or failing. Follow no redirects."""
        method, url = "POST" if body else "GET", f"{self.url}/{path}"
        async with self._client() as client:
            for pause in (*_RETRY_DELAYS, None):
                async with client.stream(method, url, json=body) as response:
                    if response.is_success:
                        yield response
                        return
                    content = (await self._body(response)).decode(errors="replace")
                is_final = UNSUPPORTED.search(content)
                if is_final or pause is None or (wait := _retry_delay(response, pause)) is None:
                    raise self._refusal(response.status_code, content)
                await asyncio.sleep(wait)

    async def _events(self, response: httpx2.Response) -> AsyncGenerator[str | bytes]:
        content_type = response.headers.get("content-type", "")
        if "event-stream" in content_type:
            async for event in httpx2.EventSource(response):
                if event.data.strip() not in ("", "[DONE]"):
                    yield event.data
        elif "ndjson" in content_type:
            rest = b""
            async for chunk in self._chunks(response):
                *lines, rest = (rest + chunk).split(b"\n")
                for line in filter(None, lines):
                    yield line
        else:
            yield await self._body(response)

    async def _body(self, response: httpx2.Response) -> bytes:
        return b"".join([chunk async for chunk in self._chunks(response)])

    async def _chunks(self, response: httpx2.Response) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in response.aiter_bytes():
            if (size := size + len(chunk)) > _MAX_BODY_BYTES:
                raise EndpointError(self.report(f"sent over {_MAX_BODY_BYTES // 10**6} MB"))
            yield chunk

    def _read(self, kind: type[R], data: str | bytes) -> R:
        try:
            reply = kind.model_validate_json(data)
        except ValidationError:
            raise RefusedError(self.report("does not answer in OpenAI's format"), 0) from None
        if reply.failure:
            cause, status = reply.failure
            raise RefusedError(self.report("failed", cause), status)
        return reply

    def _refusal(self, status: int, error_text: str) -> RefusedError:
        with suppress(ValidationError):
            error_text = Reply.model_validate_json(error_text).error_text or error_text
        what = f"answered {status}"
        if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            what += f" ({KEY_VARIABLE} is {'refused' if self._key else 'not set'})"
        elif status == HTTPStatus.NOT_FOUND:
            what += " (check `endpoint`, `endpoint-api` and `model`)"
        return RefusedError(self.report(what, error_text), status)


def _retry_delay(response: httpx2.Response, default: float) -> float | None:
    """Return the seconds to wait before a retry, or None if retrying is pointless."""
    if not (response.is_server_error or response.status_code == HTTPStatus.TOO_MANY_REQUESTS):
        return None
    asked = response.headers.get("retry-after", "")
    seconds = float(asked) if re.fullmatch(r"[0-9]+(\.[0-9]+)?", asked) else default
    if date := parsedate_tz(asked):
        with suppress(OverflowError, ValueError):
            seconds = max(mktime_tz(date) - time.time(), 0)
    return seconds if seconds <= _MAX_RETRY_DELAY else None
