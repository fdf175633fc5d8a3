"""Django's forms, templates and queries."""

import re
from dataclasses import replace

from wellform.python.analyzers.flow.call import Call
from wellform.python.analyzers.flow.domain import containers, edits
from wellform.python.analyzers.flow.domain.values import (
    HARMLESS,
    LOST,
    UNKNOWN,
    Value,
    constant,
    mixed,
    portion,
)
from wellform.python.analyzers.flow.effects import markup, text
from wellform.python.analyzers.flow.effects.plain import tainted
from wellform.python.analyzers.flow.signature import Signature
from wellform.python.library_models import kinds
from wellform.python.semantics import orm
from wellform.python.semantics.calls import last_name
from wellform.python.semantics.index.symbols import ClassSymbol, Instance

_LISTS = re.compile(r"(\w+?)(?:(?:Model)?Admin|Inline|Table)")
_TARGET = re.compile(r"(?:next|redirect|return|back|success)(?:_?(?:ur[il]|to|page))?|came_from")
_PLAIN_FIELD = "django.forms.IntegerField()"
"""Or any other field that gives no free text."""


def validated(call: Call) -> Value:
    """The data of a form or a serializer. Its own methods may have checked the free text."""
    data = tainted(call, kinds.TEXT, is_sure=False)
    fields = call.host.fields(call.owner) or _fields_in_a_view(call)
    targets = [name for name in fields if _TARGET.fullmatch(name) and _is_unchecked(call, name)]
    if targets:  # a guess is not reported at a redirect
        target = tainted(call, kinds.REDIRECT)
        pairs = [(constant(n), mixed([portion(data, n), portion(target, (n,))])) for n in targets]
        data = containers.with_entries(data, pairs)
    return without_plain_fields(data, fields)


def _is_unchecked(call: Call, field: str) -> bool:
    """Whether no form of the project's has a method or a validator for a field of this name."""
    methods = rf"""def (?:clean|validate)(?:_{field}\(|\([\s\S]{{0,2000}}?["']{field}["'])"""
    checks = rf"{methods}|\b{field} = .*(?:validators=|Choice|Regex)"
    return not call.host.codebase.matching(call.site.unit.path, checks)


def without_plain_fields(data: Value, fields: dict[str, Value]) -> Value:
    plain = [name for name, field in fields.items() if field.origins == (_PLAIN_FIELD,)]
    pairs = [(constant(name), HARMLESS) for name in plain]
    return containers.with_entries(data, pairs) if pairs else data


def _fields_in_a_view(call: Call) -> dict[str, Value]:
    """A generic view hands its hooks an instance of the class that it names."""
    name = last_name(getattr(call.node, "value", call.node))
    if name not in ("form", "serializer") or not (view := call.host.state.variables.get("self")):
        return {}
    named = call.host.attribute(view, f"{name}_class", call.node).origins
    classes = [each for each in named if isinstance(each, ClassSymbol)]
    return call.host.fields(Value(origins=(Instance(classes[0]),))) if len(classes) == 1 else {}


def give_record(function: Signature) -> None:
    """A column of `PageAdmin` or `PageTable` is computed from a `Page`."""
    for parameter in (each for each in function.parameters if each.name in ("obj", "record")):
        unit, value = parameter.site.unit, function.values[parameter.name]
        if value.origins == UNKNOWN.origins and (listed := _LISTS.fullmatch(unit.owner)):
            word = re.sub(r"(?<!^)(?=[A-Z])", "_", listed[1]).lower()
            if model := orm.model_called(function.host.codebase, unit.path, word):
                function.values[parameter.name] = value._replace(origins=(Instance(model), LOST))


def choice_field(call: Call) -> Value:
    return UNKNOWN if call.argument(0, "choices").doubt else Value(origins=(_PLAIN_FIELD,))


def format_html(call: Call) -> Value:
    """It escapes its arguments, and trusts its format."""
    if call.name == "format_html_join":
        form, rows = call.argument(1), containers.element(call.argument(2))
        call = replace(call, args=[form], spread=containers.element(rows) if rows.parts else rows)
    escaping = markup.with_escaped_arguments(replace(call, args=call.args[1:]))
    return markup.finished(call, text.formatted(replace(escaping, receiver=call.first)))


def rendered(call: Call) -> Value:
    return edits.as_markup(mixed([*call.given, UNKNOWN], kinds.EXCEPTION), call.site)


def extra(call: Call) -> None:
    parts = call.every(0, 1, "select", "where", "tables", "order_by")
    call.reach("sql", UNKNOWN, *map(containers.any_part, parts))
