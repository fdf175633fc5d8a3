"""What a web framework passes to the functions that it calls."""

import re
from collections.abc import Sequence

from wellform.python.analyzers.flow.domain import guards
from wellform.python.analyzers.flow.effects import fastapi, flask
from wellform.python.analyzers.flow.signature import Signature
from wellform.python.library_models import kinds
from wellform.python.library_models.rows import FIRST, RequestRow

_VERBS = ("get", "post", "put", "patch", "delete")
_VARIABLE = re.compile(r"<(?:(\w+)(?:\(.*?\))?:)?(\w+)>")
_CAPTURE = re.compile(r"(?<!\?P)<(?:(?:str|path):)?(\w+)>|\(\?P<(\w+)>(?:\.|\[\^|\\S)")
_GROUP = re.compile(r"\((?:[^()]|\([^()]*\))*\)")


def prepare(requests: Sequence[RequestRow], function: Signature) -> None:
    for parameter in function.parameters:
        for row in requests:
            if parameter.name in row.parameters and row.holds_with(function.imports):
                function.give(parameter, row.names[0])
    _django(function)
    fastapi.endpoint(function)
    _flask(function)
    _tornado(function)


def _django(function: Signature) -> None:
    is_ours = not function.imports.isdisjoint({"django", "rest_framework"})
    if is_ours and function.parameters[1:] and function.parameters[0].name in ("request", "req"):
        patterns = function.read_nearby("urls")
        patterns += (own for own in [function.read_statements()] if "urlpatterns" in own)
        captured = {name for text in patterns for names in _CAPTURE.findall(text) for name in names}
        for each in (p for p in function.parameters[1:] if not p.is_variadic):
            if each.name in captured:
                function.taint(each)
            elif not (patterns or each.default or function.is_plain(function.values[each.name])):
                function.taint(each, is_sure=False)


def _flask(function: Signature) -> None:
    is_ours = not function.imports.isdisjoint({"flask", "quart"})
    routes = [*function.decorated("route")]
    routes += (
        each
        for each in function.decorated(*_VERBS)
        if each.origin.startswith("flask") or (is_ours and each.argument(FIRST).text[:1] == "/")
    )
    is_method = function.name in _VERBS and any(
        base.startswith("flask") and base.endswith(("View", "Resource")) for base in function.bases
    )
    paths = [each.argument(FIRST).text for each in routes]
    if is_method:
        added = re.compile(rf"add_url_rule\(([^,]*),[^()]*\b{function.owner}\.as_view")
        paths += added.findall(function.read_statements())
    converters = {name: kind for path in paths for kind, name in _VARIABLE.findall(path)}
    for parameter in function.parameters:
        if converters.get(parameter.name) in ("", "string", "path"):
            function.taint(parameter)
        elif converters.get(parameter.name) in ("int", "float", "uuid"):
            function.make_harmless(parameter)
        elif is_method and not parameter.is_variadic:
            function.taint(parameter, is_sure=False)
    is_page = is_method and not any(base.endswith("Resource") for base in function.bases)
    if routes or is_page or any(function.decorated("errorhandler", "app_errorhandler")):
        function.respond = flask.respond


def _tornado(function: Signature) -> None:
    is_handler = any(b.startswith("tornado") and b.endswith("Handler") for b in function.bases)
    if not (is_handler and function.name in (*_VERBS, "head", "on_message")):
        return
    route = re.compile(rf"""["']([^"'\n]*)["']\s*,\s*{function.owner}\b""")
    patterns = route.findall(function.read_statements())
    groups = [group for pattern in patterns for group in _GROUP.findall(pattern)]
    dangers = kinds.TEXT
    if function.name != "on_message" and groups:
        dangers &= ~guards.matching("|".join(groups), is_whole=True).harmless_for
    for parameter in function.parameters:
        function.taint(parameter, dangers, is_sure=bool(groups) or function.name == "on_message")
