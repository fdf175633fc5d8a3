"""Escaping for HTML, MarkupSafe, and template engines."""

from wellform.python.analyzers.flow.call import Call
from wellform.python.analyzers.flow.domain import containers
from wellform.python.analyzers.flow.domain.values import UNKNOWN, Value, constant, mixed, retainted
from wellform.python.analyzers.flow.effects.plain import sanitized
from wellform.python.library_models import kinds
from wellform.python.library_models.rows import ALL, SELF

_RENDERED = kinds.TEXT | kinds.SECRET | kinds.PASSWORD | kinds.EXCEPTION
"""What a template that escapes is taken to remove."""
_ESCAPES = "<escapes>"


def escape(call: Call) -> Value:
    """Of the functions called `escape`, only that of `html` takes in quotes without being told."""
    told, text = call.get(1, "quote", "entities"), mixed(call.every(0, "s", "data"))
    by_default = call.origin.startswith("html") or call.name == "quoteattr"
    if told.truth is not False if told else by_default:
        return sanitized([text], kinds.HTML | kinds.XML)
    return mixed([_adding(text, kinds.QUOTES, to=kinds.HTML)], ~(kinds.HTML | kinds.XML))


def as_markup(call: Call) -> Value:
    escaped = sanitized(call.every(SELF, ALL), kinds.HTML)
    return escaped._replace(origins=("markupsafe.Markup()",), identity=(call.site,))


def as_text(call: Call) -> Value:
    """`Markup(text).striptags()` only borrows the method, and gives a plain string."""
    call.host.retract("markup", call.owner)
    return _adding(mixed([call.owner, UNKNOWN]), kinds.HTML, to=kinds.DECODABLE)


def environment(call: Call) -> Value:
    """A template remembers whether it escapes. Jinja's own default is not to."""
    escapes = call.get("autoescape") or containers.attribute(call.owner, _ESCAPES)
    is_new = call.origin.count(".") == 1 and not call.spread
    default = constant(False) if is_new else UNKNOWN
    made = call.fresh("jinja2.Environment()")
    return containers.with_attribute(made, _ESCAPES, escapes or default)


def render(call: Call) -> Value:
    page, escapes = render_unescaped(call), containers.attribute(call.owner, _ESCAPES) or UNKNOWN
    return page if escapes.constants == (False,) else mixed([page], ~_RENDERED)


def render_unescaped(call: Call) -> Value:
    return mixed([*call.given, UNKNOWN])


def _adding(value: Value, danger: int, *, to: int) -> Value:
    """Add a danger to the taints that have another."""
    return retainted(value, lambda t: t.with_dangers(t.dangers | danger) if t.dangers & to else t)
