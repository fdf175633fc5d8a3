"""What the web frameworks' responses have in common."""

import ast
import re

from wellform.python import secrets
from wellform.python.analyzers.flow.call import Call
from wellform.python.analyzers.flow.domain import containers
from wellform.python.analyzers.flow.domain.values import UNKNOWN, Shape, Value, constant
from wellform.python.library_models import kinds
from wellform.python.semantics.index.symbols import FunctionSymbol, Instance

RESPONSE = "response()"

_TYPE = "<content type>"
"""The attribute under which a handler keeps the type that it has announced."""
_BEFORE_A_HANDLER = ("set_default_headers", "initialize", "prepare")
_ANNOUNCES = re.compile(r"""set_header\(\s*["']content-type["'],\s*(.+)""", re.IGNORECASE)
_OWN_METHOD = re.compile(r"self\.(\w+)\(\)")
_BY_HEADER = {"location": "raw-redirect", "set-cookie": "cookie"}


def send(
    call: Call, body: Value, headers: Value | None, content_type: Value | None, *, is_html: bool
) -> None:
    for name, value in containers.entries(headers) if headers and headers.parts else ():
        _header(call, name, value)
        content_type = value if name.text.lower() == "content-type" else content_type
    if content_type:
        call.reach("header", content_type)
        is_html = "html" in content_type.text
    if is_html and not body.parts and "builtins.dict()" not in body.origins:
        call.reach("html", body, UNKNOWN)
    call.reach("exception-text", body)


def respond(call: Call, *, is_html: bool = True) -> None:
    """A handler returns a response, or a body that may come with a status and headers."""
    value = call.args[0]
    is_tuple = is_html and value.shape is Shape.SEQUENCE and not value.identity
    body, *rest = (containers.exact(value) if is_tuple else None) or [value]
    if RESPONSE not in body.origins:
        send(call, body, next((each for each in rest if each.parts), None), None, is_html=is_html)


def set_header(call: Call) -> None:
    _header(call, call.argument(0), call.argument(1))


def set_header_before_body(call: Call) -> None:
    set_header(call)
    if call.argument(0).text.lower() == "content-type":
        call.changed = containers.with_attribute(call.owner, _TYPE, call.argument(1))


def set_type(call: Call) -> None:
    _header(call, constant("content-type"), call.args[1])


def output_stream(call: Call) -> Value:
    content_type = containers.attribute(call.owner, _TYPE) or UNKNOWN
    return containers.with_attribute(Value(origins=(call.origin,)), _TYPE, content_type)


def write(call: Call) -> None:
    """A handler sends a piece of the body, which is HTML unless it has said otherwise."""
    announced = containers.attribute(call.owner, _TYPE)
    content_type = announced._replace(taints=()) if announced and announced.text else None
    body = call.argument(0, "chunk")
    is_html = not (body.has(kinds.HTML) and _has_another_default(call))
    send(call, body, None, content_type, is_html=is_html)


def _has_another_default(call: Call) -> bool:
    """Whether the handler's class announces a type for every response, and not that of HTML."""
    classes = (each for each in call.owner.origins if isinstance(each, Instance))
    if not (handler := Value(origins=tuple(each for each in classes if not each.is_super))).origins:
        return False
    hooks = (call.host.attribute(handler, name, call.node) for name in _BEFORE_A_HANDLER)
    texts = (o.unit.text for hook in hooks for o in hook.origins if isinstance(o, FunctionSymbol))
    types = [each for text in texts for each in _ANNOUNCES.findall(text)]
    if computed := next(filter(None, map(_OWN_METHOD.match, types)), None):
        method = call.host.attribute(handler, computed[1], call.node)
        types = [call.host.invoke(method, Call(call.host, call.node, handler)).text]
    return bool(types) and all("/" in each and "html" not in each for each in types)


def set_cookie(call: Call) -> None:
    name, value = call.argument(0, "key", "name"), call.get(1, "value")
    if value is None or value.constants == ("",):
        return  # it deletes the cookie
    call.reach("cookie", name, value)
    is_sensitive = secrets.mentions_a_login(name.text) or value.has(kinds.SECRET)
    is_for_scripts = re.search("[cx]srf", name.text, re.IGNORECASE)
    is_readable = _is_off(call, "httponly") or (is_sensitive and call.lacks("httponly"))
    is_worth_hiding = is_sensitive or value.constants is None
    is_plain = _is_off(call, "secure") or (is_worth_hiding and call.lacks(6, "secure"))
    if is_plain or (is_readable and not is_for_scripts):
        call.flag("insecure-cookie")


def _is_off(call: Call, flag: str) -> bool:
    """A setting that is off is reported where it is made."""
    return call.is_set(False, flag) and not call.argument(flag).is_setting


def _header(call: Call, name: Value, value: Value) -> None:
    call.reach(_BY_HEADER.get(name.text.lower(), "header"), name, value)
    if name.text.lower() in ("content-type", "content-disposition") and "html" not in value.text:
        call.host.retract("html", _response(call))


def _response(call: Call) -> Value:
    match call.node:
        case ast.Call(ast.Attribute(ast.Attribute(ast.Name() as response, "headers"))):
            return call.host.evaluate(response)
    return call.owner
