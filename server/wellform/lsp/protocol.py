"""Error answers for the requests that pygls would leave without any."""

from typing import Any

from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams, JsonRpcInvalidRequest
from pygls.protocol import LanguageServerProtocol


class Protocol(LanguageServerProtocol):
    def structure_message(self, data: dict[str, Any]) -> Any:
        """Return None for a request that has been refused."""
        is_request = data.keys() >= {"jsonrpc", "id", "method"}
        refusal: JsonRpcException = JsonRpcInvalidRequest("the server has been shut down")
        try:
            if not (is_request and self._shutdown):
                return super().structure_message(data)
        except JsonRpcException:
            if not is_request:
                raise
            refusal = JsonRpcInvalidParams(f"the parameters do not fit {data['method']}")
        self._send_response(data["id"], error=refusal.to_response_error())
        return None

    def handle_message(self, message: Any) -> None:
        if message is not None:
            super().handle_message(message)
