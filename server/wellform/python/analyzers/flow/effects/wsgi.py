"""Applications of WSGI and ASGI that use no framework."""

from wellform.python.analyzers.flow.call import Call
from wellform.python.analyzers.flow.domain import containers
from wellform.python.analyzers.flow.domain.values import UNKNOWN, Value, constant
from wellform.python.analyzers.flow.effects import responses
from wellform.python.analyzers.flow.signature import Signature

_START = "wsgiref.handlers.BaseHandler().start_response"
_STATE = "starlette.requests.Request().state"
_TYPE = "<content type>"
"""The variable that holds the type which the function has announced."""


def prepare(function: Signature) -> None:
    """Starlette's `request.state` is the `state` of the scope."""
    for parameter in function.parameters:
        if parameter.name == "start_response":
            function.values[parameter.name] = Value(origins=(_START,))
            function.respond = _respond
        elif parameter.name == "scope":
            entry = constant("state"), Value(origins=(_STATE,))
            function.values["scope"] = containers.with_entries(function.values["scope"], [entry])


def start_response(call: Call) -> None:
    listed = call.argument(1, "headers")
    for pair in containers.exact(listed) or [containers.element(listed)]:
        name, value = (containers.item(pair, constant(at), at) for at in (0, 1))
        responses.header(call, name, value)
        if name.text.lower() == "content-type":
            call.host.state.variables[_TYPE] = value._replace(taints=())


def _respond(call: Call) -> None:
    content_type = call.host.state.variables.get(_TYPE, UNKNOWN)
    responses.send(call, responses.chunk(call.first), None, content_type, is_html=False)
