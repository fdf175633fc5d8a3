"""What a web framework passes to the functions that it calls, and does with their results."""

import re
from collections.abc import Sequence
from functools import partial, reduce

from wellform.embedded.patterns import matching
from wellform.embedded.route_paths import ANYTHING, NUMBER, PathParameter
from wellform.embedded.text import ANY, Text, either
from wellform.python.analyzers.flow.effects import fastapi, responses
from wellform.python.analyzers.flow.signature import Parameter, Signature
from wellform.python.library_models import kinds
from wellform.python.library_models.rows import RequestRow
from wellform.python.semantics.registrations import Route

_GIVES_JSON = re.compile(r"jsonify|(?:as|to|returns?)_json|json_(?:response|view)|marshal_with")
"""Decorators that make a response of what a view returns."""


def prepare(requests: Sequence[RequestRow], function: Signature) -> None:
    for parameter in function.parameters:
        for row in requests:
            if parameter.name in row.parameters and row.holds_with(function.imports):
                function.give(parameter, row.names[0])
    if not function.routes:
        return
    if any(route.binds == "typed" for route in function.routes):
        fastapi.fill_parameters(function)
    else:
        _fill_from_path(function)
    returns = {route.returns for route in function.routes}
    if returns & {"html", "data"}:
        is_html = "html" in returns and not any(map(_GIVES_JSON.fullmatch, function.decorators))
        function.respond = partial(responses.respond, is_html=is_html)


def _fill_from_path(function: Signature) -> None:
    others = [p for p in function.parameters if not function.values[p.name].has(kinds.REQUEST)]
    for position, parameter in enumerate(others):
        given = [e for route in function.routes for e in _passed(route, parameter, position)]
        patterns = [each.pattern for each in given if each.pattern is not None]
        if patterns and all(each == NUMBER for each in patterns):
            function.make_harmless(parameter)
        elif patterns:
            function.taint(parameter, text=reduce(either, map(_text, patterns)))
        elif given and not function.is_plain(function.values[parameter.name]):
            function.taint(parameter, is_sure=False)


def _text(pattern: str) -> Text:
    return ANY if pattern == ANYTHING else matching(pattern)._replace(sample="")


def _passed(route: Route, parameter: Parameter, position: int) -> list[PathParameter]:
    """The parts of a route's path that a parameter may get."""
    if route.binds == "all":
        return [PathParameter(parameter.name, ANYTHING)]
    unnamed = [each for each in route.parameters if not each.name and route.handler]
    if parameter.is_variadic:
        return unnamed
    if route.path is None:
        is_expected = route.binds == "path" and (route.methods or not parameter.default)
        return [PathParameter(parameter.name, None)] if is_expected else []
    named = [each for each in route.parameters if each.name == parameter.name]
    return named or unnamed[position : position + 1]
