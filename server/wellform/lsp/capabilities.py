"""What the client has said that it can do."""

from functools import reduce
from typing import Any

from pygls.lsp.server import LanguageServer


def client_can(server: LanguageServer, capability: str) -> Any:
    """The value at a dotted path such as `window.work_done_progress`; None if it is absent."""
    steps = capability.split(".")
    return reduce(
        lambda owner, name: owner and getattr(owner, name), steps, server.client_capabilities
    )
