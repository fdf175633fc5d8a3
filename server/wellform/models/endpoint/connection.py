"""HTTP to the endpoint. No other module sees the key, and no error carries it."""

import asyncio
import os
import re
from collections.abc import AsyncGenerator, AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from http import HTTPStatus
from urllib.parse import urlsplit

import httpx2
from pydantic import ValidationError

from wellform.core.errors import EndpointError, ModelError
from wellform.models.endpoint.wire import Reply

KEY_VARIABLE = "WELLFORM_API_KEY"

_CONNECT_SECONDS = 5
_PAUSES = (0.25, 1.0)
"""Before each new try, unless the server names its own."""
_LONGEST_PAUSE = 5
_COMPLAINT_CHARACTERS = 300


class RefusedError(EndpointError):
    """The server is there, and will not take this request."""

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
        self._is_far = urlsplit(url).hostname not in ("localhost", "127.0.0.1", "::1")
        try:
            self._certificates = httpx2.create_ssl_context()
            self._client()
        except (OSError, ImportError, ValueError, httpx2.InvalidURL) as error:
            cause = "the environment's proxy or certificates cannot be used"
            raise ModelError(self.report(f"cannot be asked, as {cause}", str(error))) from None

    async def replies(
        self, path: str, body: Mapping[str, object] | None = None
    ) -> AsyncGenerator[Reply]:
        """Each event of a stream, or the one whole answer. Closing this closes the request."""
        try:
            async with self._answered(path, body) as response:
                if "event-stream" not in response.headers.get("content-type", ""):
                    yield self._read(await response.aread())
                    return
                async for event in httpx2.EventSource(response):
                    if event.data.strip() not in ("", "[DONE]"):
                        yield self._read(event.data)
        except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
            raise EndpointError(self.report("cannot be reached", str(error))) from None
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise EndpointError(self.report("broke off its answer", str(error))) from None

    def report(self, what: str, complaint: str = "") -> str:
        """Some servers quote the key that they reject, and some escape its slashes."""
        if self._key:
            complaint = complaint.replace("\\/", "/").replace(self._key, "***")
        cause = " ".join(complaint.split())[:_COMPLAINT_CHARACTERS]
        return ": ".join(filter(None, (f"the endpoint {self.url} {what}", cause)))

    def _client(self) -> httpx2.AsyncClient:
        return httpx2.AsyncClient(
            headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            verify=self._certificates,
            trust_env=self._is_far,
        )

    @asynccontextmanager
    async def _answered(
        self, path: str, body: Mapping[str, object] | None
    ) -> AsyncIterator[httpx2.Response]:
        """Tries again while the server is busy or failing. Redirects are not followed."""
        method, url = "POST" if body else "GET", f"{self.url}/{path}"
        async with self._client() as client:
            for pause in (*_PAUSES, None):
                async with client.stream(method, url, json=body) as response:
                    if response.is_success:
                        yield response
                        return
                    await response.aread()
                if pause is None or (wait := _wait(response, pause)) is None:
                    raise self._refusal(response)
                await asyncio.sleep(wait)

    def _read(self, data: str | bytes) -> Reply:
        try:
            reply = Reply.model_validate_json(data)
        except ValidationError:
            raise EndpointError(self.report("does not answer in OpenAI's format")) from None
        if reply.complaint and (reply.error or reply.choices is None):
            raise EndpointError(self.report("failed", reply.complaint))
        return reply

    def _refusal(self, response: httpx2.Response) -> RefusedError:
        status, complaint = response.status_code, response.text
        with suppress(ValidationError):
            complaint = Reply.model_validate_json(complaint).complaint or complaint
        what = f"answered {status}"
        if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            what += f" ({KEY_VARIABLE} is {'refused' if self._key else 'not set'})"
        elif status == HTTPStatus.NOT_FOUND:
            what += " (check `endpoint`, `endpoint-api` and `model`)"
        return RefusedError(self.report(what, complaint), status)


def _wait(response: httpx2.Response, default: float) -> float | None:
    """How long until another try. None if there is no use in one."""
    if not (response.is_server_error or response.status_code == HTTPStatus.TOO_MANY_REQUESTS):
        return None
    asked = response.headers.get("retry-after", "")
    seconds = float(asked) if re.fullmatch(r"[0-9]+(\.[0-9]+)?", asked) else default
    return seconds if seconds <= _LONGEST_PAUSE else None
