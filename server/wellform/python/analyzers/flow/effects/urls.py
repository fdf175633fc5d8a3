"""URLs and sockets."""

import re

from wellform.python.analyzers.flow.call import Call
from wellform.python.analyzers.flow.domain import guards
from wellform.python.analyzers.flow.domain.values import HOLE, UNKNOWN, Value, mixed, portion
from wellform.python.analyzers.flow.effects.plain import tainted
from wellform.python.library_models import kinds

_PERCENT_ENCODED = kinds.INJECTIONS & ~(kinds.FOLDER | kinds.OTHER_HOST | kinds.REQUEST_URL)


def local_url(_: Call) -> Value:
    """A framework builds it from a route's name, and encodes its values."""
    return Value(doubt=kinds.INJECTIONS & ~kinds.HTML, text=f"/{HOLE}")


def host(call: Call) -> Value:
    return portion(call.owner, guards.Decides(kinds.URL))


def after_host(call: Call) -> Value:
    return mixed([portion(call.owner, call.origin)], ~(kinds.OTHER_SCHEME | kinds.REQUEST_URL))


def quoted(call: Call) -> Value:
    """`quote` leaves slashes, unless it is told otherwise."""
    keeps_slashes = call.name == "quote" and not call.is_set("", 1, "safe")
    harmless_for = _PERCENT_ENCODED if keeps_slashes else kinds.INJECTIONS
    return mixed(call.every(0, "string", "query"), ~harmless_for)


def request_object(call: Call) -> Value:
    url = call.argument(0, "url")
    return mixed([url])._replace(text=url.text + HOLE)


def open_url(call: Call) -> None:
    is_web = call.argument(0, "url").text.startswith(("http://", "https://"))
    call.host.prove("local-url", call.site, is_harmless=is_web)


def received(call: Call) -> Value:
    """A socket is told how much to read. A pipe between the program's own processes is not."""
    is_socket = call.given or re.search(r"\bws\b|socket", call.origin)
    return tainted(call, kinds.TEXT & ~(kinds.LOG | kinds.HTML)) if is_socket else UNKNOWN
