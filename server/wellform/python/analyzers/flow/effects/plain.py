"""The effect of each role of row that is only data."""

import ast
from collections.abc import Callable, Iterable
from typing import Any

from wellform.python.analyzers.flow.call import Call
from wellform.python.analyzers.flow.domain import containers, guards
from wellform.python.analyzers.flow.domain.values import (
    HARMLESS,
    LOST,
    UNKNOWN,
    Evidence,
    Hop,
    Shape,
    Taint,
    Value,
    mixed,
    portion,
    retainted,
)
from wellform.python.analyzers.flow.effects import responses
from wellform.python.library_models import kinds
from wellform.python.library_models.rows import (
    Condition,
    ExitRow,
    GuardRow,
    HarmlessRow,
    LibraryRow,
    MisuseRow,
    PropagatorRow,
    Provenance,
    ResponseRow,
    SanitizerRow,
    SinkRow,
    SourceRow,
)
from wellform.python.semantics.index.units import Location


def tainted(
    call: Call,
    dangers: int,
    provenance: Provenance = Provenance.NETWORK,
    *,
    is_sure: bool = True,
    what: str = "",
) -> Value:
    """New data. Reading it again gives the same data, so a guard on it still holds."""
    is_repeatable = not isinstance(call.node, ast.Call) or "json" in call.origin
    name = (call.origin, call.argument(0).constants or is_repeatable or call.site)
    step = Hop(call.site, what or f"`{ast.unparse(getattr(call.node, 'func', call.node))}`")
    taints = (Taint(name, dangers, provenance, is_sure, (step,)),)
    return UNKNOWN._replace(taints=taints, is_traced=provenance >= Provenance.NETWORK)


def sanitized(values: Iterable[Value], harmless_for: int, *, is_plain: bool = False) -> Value:
    # Other escapes hold only in some places, such as outside quotes, and so are no proof.
    result = mixed(values, ~harmless_for)
    return result._replace(doubt=0 if is_plain else result.doubt & ~(harmless_for & kinds.HTML))


def _source(row: SourceRow, call: Call) -> Value:
    data = tainted(call, row.dangers, row.from_, is_sure=row.sure, what=row.what)
    return data._replace(origins=(row.returns or LOST,))


def _sink(row: SinkRow, call: Call) -> Value | None:
    if _applies(row, call):
        call.reach(row.kind, *call.every(*row.arguments))
    return call.fresh(row.returns) if row.returns else None


def _misuse(row: MisuseRow, call: Call) -> None:
    if _applies(row, call):
        call.flag(row.kind)


def _applies(row: SinkRow | MisuseRow, call: Call) -> bool:
    is_excused = row.unless is not None and _holds(row.unless, call)
    return not is_excused and (row.when is None or _holds(row.when, call))


def _holds(condition: Condition, call: Call) -> bool:
    if condition.is_ == "missing":
        return call.lacks(*condition.argument)
    given = filter(None, map(call.get, condition.argument))
    return any(_passes(condition, value) for value in given)


def _passes(condition: Condition, value: Value) -> bool:
    if isinstance(condition.is_, bool):
        return value.constants == (condition.is_,)
    if condition.is_ != "given":
        constants = value.constants or [None]
        is_text = all(type(each) in (str, bytes) for each in constants)
        return is_text and (condition.is_ == "constant" or all(constants))
    if condition.named:
        return any(each.endswith((*condition.named,)) for each in (*value.names, *value.strings))
    return not condition.starts_with or value.text.startswith((*condition.starts_with,))


def _sanitizer(row: SanitizerRow, call: Call) -> Value:
    return sanitized(call.every(*row.arguments) or call.given, row.dangers)


def _guard(row: GuardRow, call: Call) -> Value | None:
    checks = guards.shown(mixed(call.every(*row.arguments)), Evidence(row.dangers, row.plain))
    if not row.raises:
        return guards.outcome(checks)
    call.host.state.clear(checks)
    return None


def _propagator(row: PropagatorRow, call: Call) -> Value:
    if not row.arguments:
        return UNKNOWN
    data = mixed(call.every(*row.arguments) or call.given)
    if row.as_ == "whole":
        return data
    if row.as_ == "part":
        return portion(data, call.site)
    return _decoded(data, kinds.JSON if row.as_ == "parsed" else kinds.TEXT, call.site)


def _decoded(data: Value, restored: int, site: Location) -> Value:
    def decoded(taint: Taint) -> Taint:
        dangers = taint.dangers | restored if taint.dangers & kinds.DECODABLE else taint.dangers
        return taint.with_dangers(dangers).renamed((site, *taint.name[:3]))

    is_doubtful = data.doubt or data.has(kinds.DECODABLE)
    return retainted(data._replace(doubt=kinds.EVERY if is_doubtful else 0), decoded)


def _exit(_: ExitRow, call: Call) -> None:
    call.host.state.is_dead = True


def _response(row: ResponseRow, call: Call) -> Value:
    headers, content_type = call.get(*row.headers), call.get(*row.content_type)
    for each in call.every(*row.arguments):
        chunk = containers.element(each) if each.shape is Shape.SEQUENCE else each
        responses.send(call, chunk, headers, content_type, is_html=row.html)
    return call.fresh(responses.RESPONSE)


EFFECTS: dict[type[LibraryRow], Callable[[Any, Call], Value | None]] = {
    SourceRow: _source,
    SinkRow: _sink,
    MisuseRow: _misuse,
    SanitizerRow: _sanitizer,
    GuardRow: _guard,
    PropagatorRow: _propagator,
    HarmlessRow: lambda _row, _call: HARMLESS,
    ExitRow: _exit,
    ResponseRow: _response,
}
