"""Django's forms, templates and queries."""

from wellform.python.analyzers.flow.call import Call
from wellform.python.analyzers.flow.domain import containers
from wellform.python.analyzers.flow.domain.values import HARMLESS, UNKNOWN, Value, constant, mixed
from wellform.python.analyzers.flow.effects.plain import sanitized, tainted
from wellform.python.library_models import kinds

_PLAIN_FIELD = "django.forms.IntegerField()"
"""Or any other field that gives no free text."""


def validated(call: Call) -> Value:
    """The data of a form or a serializer. Its own methods may have checked the free text."""
    data = tainted(call, kinds.TEXT, is_sure=False)
    fields = call.host.fields(call.owner).items()
    plain = [name for name, field in fields if field.origins == (_PLAIN_FIELD,)]
    pairs = [(constant(name), HARMLESS) for name in plain]
    return containers.with_entries(data, pairs) if pairs else data


def choice_field(call: Call) -> Value:
    return UNKNOWN if call.argument(0, "choices").doubt else Value(origins=(_PLAIN_FIELD,))


def format_html(call: Call) -> Value:
    """It escapes its arguments, and trusts its format."""
    call.reach("html", call.argument(1 if call.name == "format_html_join" else 0), UNKNOWN)
    return sanitized(call.given, kinds.HTML)


def rendered(call: Call) -> Value:
    return mixed(call.given, kinds.EXCEPTION)._replace(doubt=kinds.INJECTIONS & ~kinds.HTML)


def extra(call: Call) -> None:
    parts = call.every(0, 1, "select", "where", "tables", "order_by")
    call.reach("sql", UNKNOWN, *map(containers.any_part, parts))
