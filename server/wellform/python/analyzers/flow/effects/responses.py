"""What the web frameworks' responses have in common."""

import ast
import re

from wellform.python import secrets
from wellform.python.analyzers.flow.call import Call
from wellform.python.analyzers.flow.domain import containers
from wellform.python.analyzers.flow.domain.values import HARMLESS, UNKNOWN, Shape, Value, constant
from wellform.python.library_models import kinds
from wellform.python.semantics.index.symbols import FunctionSymbol, Instance

RESPONSE = "response()"

_TYPE = "<content type>"
"""The attribute under which a handler keeps the type that it has announced."""
_BEFORE_A_HANDLER = ("set_default_headers", "initialize", "prepare")
_ANNOUNCES = re.compile(r"""set_header\(\s*["']content-type["'],\s*(.+)""", re.IGNORECASE)
_OWN_METHOD = re.compile(r"self\.(\w+)\(\)")
_BODIES = ("content", "data", "text", "body")
_SETS_A_BODY = re.compile(r"\.(?:write|writelines|set_data)\(|\.(?:content|data|text|body) \+?= ")
_SETS_A_PAGES_TYPE = re.compile(r"""type["'\]]* = .*(?:html|svg)""", re.IGNORECASE)
_RUNS_SCRIPTS = re.compile("html|svg", re.IGNORECASE)
_BY_HEADER = {"location": "raw-redirect", "set-cookie": "cookie"}


def made(
    call: Call, bodies: list[Value], headers: Value | None, given_type: Value | None, is_html: bool
) -> Value:
    """A new response. It remembers its type and its body if the other may be set later."""
    response, text = call.fresh(RESPONSE), call.site.unit.text
    for body in map(chunk, bodies or [HARMLESS]):
        is_page = send(call, body, headers, given_type, is_html=is_html)
        if is_page and _SETS_A_BODY.search(text):
            response = containers.with_attribute(response, _TYPE, constant("text/html"))
        elif not is_page and body.has(kinds.HTML) and _SETS_A_PAGES_TYPE.search(text):
            response = containers.with_attribute(response, "body", body)
    return response


def chunk(body: Value) -> Value:
    return containers.element(body) if body.shape is Shape.SEQUENCE else body


def send(
    call: Call, body: Value, headers: Value | None, content_type: Value | None, *, is_html: bool
) -> bool:
    """True if a browser would run the scripts in it."""
    for name, value in containers.entries(headers) if headers and headers.parts else ():
        header(call, name, value)
        content_type = value if name.text.lower() == "content-type" else content_type
    if content_type:
        call.reach("header", content_type)
        is_html = bool(_RUNS_SCRIPTS.search(content_type.text))
    if is_html and not body.parts and "builtins.dict()" not in body.origins:
        call.reach("html", body, UNKNOWN)
    call.reach("exception-text", body)
    return is_html


def respond(call: Call, *, is_html: bool = True) -> None:
    """A handler returns a response, or a body that may come with a status and headers."""
    value = call.args[0]
    is_tuple = is_html and value.shape is Shape.SEQUENCE and not value.identity
    body, *rest = (containers.exact(value) if is_tuple else None) or [value]
    is_streamed = not body.identity or isinstance(call.node, ast.GeneratorExp)
    body = chunk(body) if is_html and is_streamed and not containers.exact(body) else body
    if RESPONSE not in body.origins:
        send(call, body, next((each for each in rest if each.parts), None), None, is_html=is_html)


def set_header(call: Call) -> None:
    header(call, call.argument(0), call.argument(1))


def set_header_before_body(call: Call) -> None:
    set_header(call)
    if call.argument(0).text.lower() == "content-type":
        call.changed = containers.with_attribute(call.owner, _TYPE, call.argument(1))


def set_type(call: Call) -> None:
    header(call, constant("content-type"), call.args[1])


def set_body(call: Call) -> None:
    """A response is given its body, or more of it, after it was made."""
    body, content_type = call.args[-1] if call.args else call.first, _announced(call.owner)
    send(call, chunk(body), None, None, is_html=bool(_RUNS_SCRIPTS.search(content_type)))
    if body.taints and isinstance(call.node, ast.Call):  # a later header may take the hit back
        call.changed = call.owner._replace(identity=(*call.owner.identity, call.site))


def _announced(response: Value) -> str:
    """Its content type, from a header or an attribute. An attachment has none."""
    holders = (response, containers.attribute(response, "headers") or UNKNOWN)
    stored = {str(k).lower(): v.text for h in holders if h.parts for k, v in h.parts.known}
    if "attachment" in stored.get("content-disposition", ""):
        return ""
    keys = ("content-type", ".content_type", ".mimetype", ".media_type", f".{_TYPE}")
    return next((stored[key] for key in keys if key in stored), "")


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
    return bool(types) and all("/" in each and not _RUNS_SCRIPTS.search(each) for each in types)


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


def header(call: Call, name: Value, value: Value) -> None:
    call.reach(_BY_HEADER.get(name.text.lower(), "header"), name, value)
    if name.text.lower() == "content-type" and _RUNS_SCRIPTS.search(value.text):
        bodies = (containers.attribute(_response(call), each) for each in _BODIES)
        for body in (each for each in bodies if each and not each.parts):
            call.reach("html", body, UNKNOWN)
    elif name.text.lower() in ("content-type", "content-disposition") and "html" not in value.text:
        call.host.retract("html", _response(call))


def _response(call: Call) -> Value:
    match call.node:
        case ast.Call(ast.Attribute(ast.Attribute(ast.Name() as response, "headers"))):
            return call.host.evaluate(response)
    return call.owner
