"""Jupyter's server lets anyone call a handler's method that does not ask for a login itself."""

import re
from collections.abc import Iterator

from wellform.python.analyzers.web.endpoints import DECLARED_PUBLIC
from wellform.python.analyzers.web.faults import Fault
from wellform.python.analyzers.web.reader import Reader, heading, location
from wellform.python.semantics.index.symbols import ClassSymbol, FunctionSymbol
from wellform.python.semantics.index.units import Unit

HAS_HANDLERS = re.compile(r"class \w+\([^)]*Handler")
_BASE = re.compile(r"(?:jupyter_server|notebook)\..*\.(?:Jupyter|IPython|API)Handler")
_VERBS = ("get", "post", "put", "patch", "delete")
_ASKS = re.compile(r"(?i)auth|current_user|\b40[13]\b|super\(\)\.(?:get|post|put|patch|delete)\(")
_FOR_ANYONE = re.compile(
    "Log(?:in|out|o)|Callback|Health|Ping|Version|Public|Static|Icon|Template404"
)
_OWN_CALL = re.compile(r"self\.(\w+)\(")


def open_handlers(reader: Reader, header: Unit) -> Iterator[Fault]:
    """A WebSocket's `get` is Tornado's unless the class has one, and that asks for nothing."""
    view = ClassSymbol(header.path, header.name)
    bases = reader.libraries(view)
    if not any(map(_BASE.fullmatch, bases)) or _asks(reader, view, "prepare", "pre_get"):
        return
    if _FOR_ANYONE.search(view.name):
        return
    advice = "asks for no login, and Jupyter's server leaves that to `@tornado.web.authenticated`."
    for method in reader.methods(view, *_VERBS):
        source, function = reader.function(method)
        if function and method.unit.owner == view.name and not function.decorator_list:
            is_stub = not re.search(r"\bself\.", method.unit.text)
            if not (is_stub or _asks(reader, view, function.name)):
                at = location(source, function)
                yield Fault("WF201", at, f"`{view.name}.{function.name}` {advice}")
    is_socket = any(each.endswith(".WebSocketHandler") for each in bases)
    is_known = all(re.match(r"tornado\.|.*\.WebSocketMixin$", b) or _BASE.match(b) for b in bases)
    has_messages = any(m.unit.owner == view.name for m in reader.methods(view, "on_message"))
    is_inherited = not (reader.methods(view, "get") or _asks(reader, view, "open"))
    if is_socket and is_known and has_messages and is_inherited:
        yield Fault("WF201", heading(header), f"The WebSocket `{view.name}` {advice}")


def _asks(reader: Reader, view: ClassSymbol, *names: str) -> bool:
    """Whether one of these methods, or one that they call, may look at the caller."""

    def text(methods: list[FunctionSymbol]) -> str:
        return "\n".join(each.unit.text for each in methods)

    own = text(reader.methods(view, *names))
    called = text(reader.methods(view, *_OWN_CALL.findall(own)))
    return bool(_ASKS.search(own + called) or DECLARED_PUBLIC.search(own))
