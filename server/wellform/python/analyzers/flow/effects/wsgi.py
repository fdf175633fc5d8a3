"""Applications of WSGI and ASGI that use no framework."""

from dataclasses import replace

from wellform.python.analyzers.flow.call import Call
from wellform.python.analyzers.flow.domain import containers
from wellform.python.analyzers.flow.domain.values import UNKNOWN, Value, constant
from wellform.python.analyzers.flow.effects import responses
from wellform.python.analyzers.flow.signature import Signature

_START = "wsgiref.handlers.BaseHandler().start_response"
_SEND = "starlette.types.Send"
_STATE = "starlette.requests.Request().state"
_TYPE = "<content type>"
"""The variable that holds the type which the function has announced."""


def prepare(function: Signature) -> None:
    """Starlette's `request.state` is the `state` of the scope."""
    for parameter in function.parameters:
        if parameter.name == "start_response":
            function.values[parameter.name] = Value(origins=(_START,))
        elif parameter.name == "send":
            function.values[parameter.name] = Value(origins=(_SEND,))
        elif parameter.name == "scope":
            entry = constant("state"), Value(origins=(_STATE,))
            function.values["scope"] = containers.with_entries(function.values["scope"], [entry])


def start_response(call: Call) -> None:
    """What the function that calls it returns is the body."""
    _announce(call, call.argument(1, "headers"))
    call.host.respond = _respond


def send(call: Call) -> None:
    """ASGI's messages have the headers, and then the body."""
    message = dict(call.first.parts.known) if call.first.parts else {}
    if "headers" in message:
        _announce(call, message["headers"])
    if "body" in message:
        _respond(replace(call, args=[message["body"]]))


def _announce(call: Call, listed: Value) -> None:
    for pair in containers.exact(listed) or [containers.element(listed)]:
        name, value = (_as_text(containers.item(pair, constant(at), at)) for at in (0, 1))
        responses.header(call, name, value)
        if name.text.lower() == "content-type":
            call.host.state.variables[_TYPE] = value._replace(taints=())


def _respond(call: Call) -> None:
    content_type = call.host.state.variables.get(_TYPE, UNKNOWN)
    responses.send(call, responses.chunk(call.first), None, content_type, is_html=False)


def _as_text(value: Value) -> Value:
    match value.constants:
        case [bytes(data)]:
            return constant(data.decode("latin-1"))
    return value
