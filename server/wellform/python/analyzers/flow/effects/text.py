"""The methods of strings and bytes, and what formats them."""

from functools import wraps

from wellform.python.analyzers.flow.call import Call
from wellform.python.analyzers.flow.domain import containers, guards, strings
from wellform.python.analyzers.flow.domain.folding import fold
from wellform.python.analyzers.flow.domain.strings import Piece, converted
from wellform.python.analyzers.flow.domain.values import (
    HARMLESS,
    HOLE,
    NONE,
    Evidence,
    Value,
    constant,
    mixed,
    portion,
)
from wellform.python.analyzers.flow.effects.plain import sanitized
from wellform.python.analyzers.flow.library import Effect
from wellform.python.library_models import kinds
from wellform.python.library_models.rows import SELF

_MAX_JOINED = 16
_WITHOUT_START = {"//": kinds.OTHER_HOST, "/": kinds.ABSOLUTE_PATH | kinds.OTHER_HOST}
"""What a string cannot do if it does not start so."""


def _folded(otherwise: Effect) -> Effect:
    """Work out the method's result if the string and the arguments are known."""

    @wraps(otherwise)
    def effect(call: Call) -> Value | None:
        def method(text: str, *arguments: object) -> object:
            return getattr(text, call.name)(*arguments)

        is_plain = call.receiver and not call.keywords and not call.spread
        return (is_plain and fold(method, call.owner, *call.args)) or otherwise(call)

    return effect


def to_text(call: Call) -> Value:
    return call.host.string([Piece(call.first)], call.node) if call.given else constant("")


def represented(call: Call) -> Value:
    return converted(Piece(call.first), "r").value


@_folded
def same_text(call: Call) -> Value:
    whole = sanitized([call.owner], kinds.NOSQL)
    return whole._replace(text=call.owner.text if call.name in ("encode", "decode") else "")


def split(call: Call) -> Value:
    texts, options = call.owner.strings, [each.constants for each in call.args]
    if len(texts) == len(call.owner.constants or ()) == 1 and all(options) and not call.keywords:
        try:
            parts = getattr(texts[0], call.name)(*(each[0] for each in options if each))
            return containers.sequence(list(map(constant, parts)), None, call.fresh())
        except (AttributeError, TypeError, ValueError):
            pass
    cut_at = call.argument(0, "sep").strings
    is_thorough = len(cut_at) == 1 and len(call.given) == 1 and call.name.endswith("split")
    part = portion(mixed(call.every(SELF)), call.site)
    return sanitized([part], guards.without(cut_at[0]) if is_thorough else 0)


@_folded
def replace(call: Call) -> Value:
    old, new = call.argument(0), call.argument(1)
    if new.taints or len(old.strings) != 1 or len(new.strings) != 1 or len(call.given) > 2:
        start = call.owner.text.split(old.strings[0])[0] if any(old.strings[:1]) else ""
        rest = call.owner._replace(constants=None, text=start and start + HOLE, parts=None)
        return call.host.string([Piece(rest), *call.pieces()[0][1:2]], call.node)
    gone, added = old.strings[0], new.strings[0]
    # Removing `../` from `....//` leaves another.
    is_gone = gone not in added and (len(gone) == 1 or gone == "..")
    return sanitized([call.owner], kinds.NOSQL | (guards.without(gone) if is_gone else 0))


def formatted(call: Call) -> Value:
    return call.host.string(strings.braces(call.owner, *call.pieces(), call.spread), call.node)


def formatted_from_mapping(call: Call) -> Value:
    values = mixed(map(containers.any_part, call.args)) if call.args else None
    pieces = strings.braces(call.owner, [], call.pieces()[1], values or call.spread)
    return call.host.string(pieces, call.node)


def substituted(call: Call) -> Value:
    parts = [call.owner, *map(containers.any_part, call.args), *call.keywords.values()]
    return call.host.string([Piece(each._replace(parts=None)) for each in parts], call.node)


def joined(call: Call) -> Value:
    known = containers.exact(items := call.argument(0))
    if known is None or len(known) > _MAX_JOINED:
        element = containers.element(items)._replace(constants=None)
        start = [each for _, each in items.parts.known[:1]] if items.parts else []
        known = [*start, element._replace(text="")] if start else [element, element]
    pieces = [Piece(each) for item in known for each in (call.owner, item)][1:]
    return call.host.string(pieces, call.node)


@_folded
def starts_with(call: Call) -> Value:
    given, text = call.argument(0), call.owner
    if given.has(kinds.INJECTIONS):
        return HARMLESS
    prefixes = containers.exact(given) or [given]
    starts = [each for prefix in prefixes for each in prefix.strings or [prefix.text or HOLE]]
    if_true, if_false = kinds.URL | kinds.ABSOLUTE_PATH, 0
    for start in starts:
        if_true &= strings.defused(start)
        if_false |= _WITHOUT_START.get(start, 0)
    passed = guards.shown(text, Evidence(if_true, is_vetted=not given.constants))
    return guards.outcome(passed + guards.inside_base(text), guards.cleared(text, if_false))


@_folded
def ends_with(call: Call) -> Value:
    is_domain = all(each.startswith(".") for each in call.argument(0).strings or [""])
    return guards.outcome(guards.decided(call.owner) if is_domain else ())


@_folded
def is_of_a_class(call: Call) -> Value:
    return guards.outcome(guards.shown(call.owner, Evidence(kinds.INJECTIONS, is_plain=True)))


def log(call: Call) -> Value:
    """A logger formats its message with `%`."""
    pieces = call.pieces()[0]
    if call.name == "log":
        del pieces[:1]  # the level
    if not any(each.value.taints for each in pieces):
        return NONE
    form, *values = pieces
    if values and "%" in form.value.text:
        listed = Piece(containers.sequence([each.value for each in values]))
        operand = values[0] if "%(" in form.value.text else listed
        pieces = strings.percent(form.value, operand, values)
    entry = call.host.string(pieces, call.node)
    call.reach("log", entry)
    call.reach("logged-secret", entry)
    return NONE
