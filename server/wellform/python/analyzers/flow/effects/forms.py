"""Parsers of a request's arguments, and schemas."""

import ast

from wellform.python.analyzers.flow.call import Call
from wellform.python.analyzers.flow.domain import containers, edits
from wellform.python.analyzers.flow.domain.taints import Taint
from wellform.python.analyzers.flow.domain.values import UNKNOWN, Value, constant, mixed, retainted
from wellform.python.analyzers.flow.effects import django
from wellform.python.analyzers.flow.effects.plain import tainted
from wellform.python.library_models import kinds
from wellform.python.semantics.calls import argument, last_name, string
from wellform.python.semantics.index.symbols import ClassSymbol, Instance

_TEXTS = ("str", "dict", "list", "FileStorage")


def parsed_arguments(call: Call) -> Value:
    """Flask-RESTful's `parse_args`. An argument is not followed if its module only ever declares
    it with `choices`, or with a type that converts it."""
    codebase, path = call.host.codebase, call.site.unit.path
    units = (each for each in codebase.index(path).lines if ".add_argument(" in each.text)
    is_free: dict[str, bool] = {}
    for node in (node for unit in units for node in ast.walk(codebase.tree(unit).node)):
        is_declared = isinstance(node, ast.Call) and last_name(node.func) == "add_argument"
        if (
            is_declared
            and isinstance(node, ast.Call)
            and (name := string(argument(node, "name", 0)))
        ):
            kind = argument(node, "type")
            is_text = not argument(node, "choices") and (not kind or last_name(kind) in _TEXTS)
            is_free[name] = is_text or is_free.get(name, False)
    keys = [key for name, free in is_free.items() if not free for key in (name, f".{name}")]
    data = tainted(call, kinds.TEXT)
    return (
        containers.with_entries(data, [(constant(key), UNKNOWN) for key in keys]) if keys else data
    )


def modelled(call: Call) -> Value:
    """Pydantic fills a model's fields, as its constructor does."""
    classes = [each for each in call.owner.origins if isinstance(each, ClassSymbol)]
    if not classes or call.first.parts or Instance in map(type, call.first.origins):
        return call.host.guess(call)
    data = edits.decoded(mixed([call.first]), call.site) if "json" in call.name else call.first
    return mixed([data, UNKNOWN], kinds.TEXT)._replace(origins=tuple(map(Instance, classes)))


def loaded(call: Call) -> Value:
    """Marshmallow's validators are not read, so the free text is a guess."""
    data = retainted(mixed([call.first, UNKNOWN], kinds.TEXT), Taint.guessed)
    return django.without_plain_fields(data, call.host.fields(call.owner))
