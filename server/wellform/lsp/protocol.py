"""The errors that the protocol prescribes, for requests that pygls would mishandle."""

from typing import Any

from lsprotocol import types
from pygls.exceptions import (
    JsonRpcException,
    JsonRpcInvalidParams,
    JsonRpcInvalidRequest,
    JsonRpcServerNotInitialized,
)
from pygls.protocol import LanguageServerProtocol

from wellform.lsp.arguments import INLINE_EDIT, InlineEditRequest, fault_in


class Protocol(LanguageServerProtocol):
    def structure_message(self, data: dict[str, Any]) -> Any:
        """Return None for a request that has been refused, or a notification that is dropped."""
        if not data.keys() >= {"jsonrpc", "method"}:
            return super().structure_message(data)
        if data["method"] not in types.METHOD_TO_TYPES:
            data = {"params": None, **data}  # pygls insists on them
        if "id" not in data:
            is_due = self._workspace is not None or data["method"] == types.EXIT
            return super().structure_message(data) if is_due else None
        try:
            return self._request(data)
        except JsonRpcException as refusal:
            self._send_response(data["id"], error=refusal.to_response_error())
            return None

    def get_message_type(self, method: str) -> type[Any] | None:
        return InlineEditRequest if method == INLINE_EDIT else super().get_message_type(method)

    def handle_message(self, message: Any) -> None:
        if message is not None:
            super().handle_message(message)

    def _request(self, data: dict[str, Any]) -> Any:
        method, is_initialized = data["method"], self._workspace is not None
        if self._shutdown:
            raise JsonRpcInvalidRequest("the server has been shut down")
        if method == types.INITIALIZE and is_initialized:
            raise JsonRpcInvalidRequest("the server is initialized already")
        if method != types.INITIALIZE and not is_initialized:
            raise JsonRpcServerNotInitialized("`initialize` must come first")
        try:
            request = super().structure_message(data)
        except JsonRpcException:
            raise JsonRpcInvalidParams(f"the parameters do not fit {method}") from None
        if fault := fault_in(request.params):
            raise JsonRpcInvalidParams(fault)
        return request
