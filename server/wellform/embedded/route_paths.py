"""The parameters in a route's path, in the syntaxes of the web frameworks."""

import re
from typing import Literal, NamedTuple

Syntax = Literal["angles", "name-first", "braces", "regex"]

_PARAMETER: dict[Syntax, re.Pattern[str]] = {
    "angles": re.compile(r"<(?:(?P<form>\w+)(?:\(.*?\))?:)?(?P<name>\w+)>"),
    "name-first": re.compile(r"<(?P<name>\w+)(?::(?:re:)?(?P<form>[^>]*))?>"),
    "braces": re.compile(r"\{(?P<name>\w+)(?::(?P<form>(?:[^{}]|\{[^{}]*\})*))?\}"),
    "regex": re.compile(
        r"(?<!\\)\((?:\?P<(?P<name>\w+)>|(?!\?))(?P<form>(?:\\.|[^()\\]|\([^()]*\))*)\)"
    ),
}
ANYTHING = r"[\s\S]*"
NUMBER = r"\d+"
_CONVERTERS = {
    **dict.fromkeys(("", "str", "string", "path"), ANYTHING),
    **dict.fromkeys(("slug", "uuid", "any"), r"[-\w]+"),
    **dict.fromkeys(("int", "float"), NUMBER),
}


class PathParameter(NamedTuple):
    name: str
    """Empty if it is passed by position."""
    pattern: str | None
    """A regular expression for its characters. None if a converter of the project's decides."""


def parameters(path: str, syntax: Syntax) -> tuple[PathParameter, ...]:
    found = ((each["name"] or "", each["form"] or "") for each in _PARAMETER[syntax].finditer(path))
    return tuple(PathParameter(name, _pattern(form, syntax)) for name, form in found)


def _pattern(form: str, syntax: Syntax) -> str | None:
    is_converter = syntax != "regex" and (not form or form.isidentifier())
    return _CONVERTERS.get(form) if is_converter else form
