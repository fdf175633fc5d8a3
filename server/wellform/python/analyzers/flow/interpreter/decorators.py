"""What the project's own decorators do to a function's arguments and to its result.

A decorator is applied to a stand-in for the function. Its wrapper is then called, and the stand-in
notes what gets to it. So the function's body is no deeper in the calls than without a decorator,
and a wrapper that cannot be understood changes nothing.
"""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from wellform.python.analyzers.flow.call import Call
from wellform.python.analyzers.flow.domain import containers
from wellform.python.analyzers.flow.domain.state import State
from wellform.python.analyzers.flow.domain.taints import Hop, Taint, merged
from wellform.python.analyzers.flow.domain.values import HARMLESS, LOST, UNKNOWN, Value, retainted
from wellform.python.analyzers.flow.interpreter.frame import Frame
from wellform.python.analyzers.flow.summaries import Hit
from wellform.python.library_models import kinds
from wellform.python.semantics.calls import dotted
from wellform.python.semantics.index.names import Index
from wellform.python.semantics.index.symbols import FunctionSymbol
from wellform.python.semantics.index.units import Unit

WRAPPED = "<wrapped>"
"""The origin of the stand-in."""
_RESULT = "<result>"
_NOTED, _UNKNOWN = "<argument>", "<unknown>"
"""The stand-in's notes travel to the caller as hits, whose weakness is one of these and a place."""
_SPREAD = "*"
_DEEPEST = 1


def own(frame: Frame, function: FunctionSymbol, below: int = -1) -> list[ast.expr]:
    """Its decorators that the project defines, from the top. `below` is a line of its unit."""
    unit = function.unit
    if frame.is_shallow or frame.depth > _DEEPEST or "@" not in unit.text:
        return []
    index, tree = Index(frame.codebase), frame.codebase.tree(unit)
    return [
        node
        for node in getattr(tree.function(function.position), "decorator_list", ())
        if node.lineno - tree.offset > below and (name := dotted(getattr(node, "func", node)))
        if FunctionSymbol in map(type, index.lookup(unit.path, name))
    ]


def passed(frame: Frame, unit: Unit, decorators: Sequence[ast.expr], call: Call) -> Call:
    """The call that gets through the wrappers. It is `call` itself if they change no taint."""
    for node in decorators:
        if wrapper := _wrapper(frame, unit, node, Value(origins=(WRAPPED,))):
            notes = _run(frame, wrapper, _with_request(frame, wrapper, call), call.given)[1]
            call = _as_noted(call, notes)
    return call


def returned(frame: Frame, decorators: Sequence[ast.expr], result: Value) -> Value:
    """What the wrappers make of a tainted result, where that is sure."""
    for node in reversed(decorators):
        stand_in = containers.with_attribute(Value(origins=(WRAPPED,)), _RESULT, result)
        wrapper = result.has(kinds.INJECTIONS) and _wrapper(frame, frame.unit, node, stand_in)
        if wrapper:
            made, notes = _run(frame, wrapper, Call(frame, node, spread=UNKNOWN), [result])
            is_known = made.is_sure if made.taints else LOST not in made.origins
            if notes and is_known and not _plain(made.taints) >= _plain(result.taints):
                result = made
    return result


def reached(frame: Frame, stand_in: Value, call: Call) -> Value:
    frame.hit(Hit(_NOTED, call.site))
    for place, value in _places(call).items():
        kind = _UNKNOWN if value.doubt and not value.taints else _NOTED
        for taint in value.taints or [None]:
            frame.hit(Hit(f"{kind} {place}", call.site, taint))
    return containers.attribute(stand_in, _RESULT) or UNKNOWN


def _places(call: Call) -> dict[str, Value]:
    places = {str(at): value for at, value in enumerate(call.args)} | dict(call.keywords)
    return places | ({_SPREAD: call.spread} if call.spread else {})


@contextmanager
def _aside(frame: Frame, unit: Unit) -> Iterator[None]:
    """Run code in a unit, and leave no mark on the frame."""
    before = frame.unit, frame.state, frame.hits, frame.proofs, frame.attempts, frame.raised
    frame.enter(unit)
    frame.state, frame.hits, frame.proofs = State({}, {}), {}, {}
    frame.attempts, frame.raised, closures, frame.closures = [], [], frame.closures, {}
    try:
        yield
    finally:
        outer, frame.state, frame.hits, frame.proofs, frame.attempts, frame.raised = before
        frame.closures = closures
        frame.enter(outer)


def _wrapper(frame: Frame, unit: Unit, node: ast.expr, stand_in: Value) -> Value | None:
    with _aside(frame, unit):
        made = frame.invoke(frame.evaluate(node), Call(frame, node, None, [stand_in]))
    nested = tuple(o for o in made.origins if isinstance(o, FunctionSymbol) and o.position)
    return made._replace(origins=nested) if nested else None


def _with_request(frame: Frame, wrapper: Value, call: Call) -> Call:
    """A wrapper may take the request, and give the function something else."""
    function = wrapper.origins[0]
    assert isinstance(function, FunctionSymbol)
    parameters = frame.codebase.tree(function.unit).function(function.position).args.args
    imports = frame.codebase.imports(function.unit.path)
    first = parameters and not call.args and frame.library.request(parameters[0].arg, imports)
    return replace(call, args=[first]) if first else call


def _run(
    frame: Frame, wrapper: Value, call: Call, given: Sequence[Value]
) -> tuple[Value, list[Hit]]:
    """Its result, and the stand-in's notes. Of its own hits, only those of `given` are kept."""
    with _aside(frame, frame.unit):
        result = frame.invoke(wrapper, replace(call, receiver=None, is_used=True))
        hits = [*frame.hits.values()]
    sources, notes = _sources(taint for value in given for taint in value.taints), []
    for hit in hits:
        if hit.weakness.startswith((_NOTED, _UNKNOWN)):
            notes.append(hit)
        elif hit.taint and sources & _sources([hit.taint]):
            frame.hit(hit)
    return result, notes


def _as_noted(call: Call, notes: Sequence[Hit]) -> Call:
    taints, unknown = defaultdict[str, list[Taint]](list), set[str]()
    for note in notes:
        kind, _, place = note.weakness.partition(" ")
        taints[place] += filter(None, [note.taint])
        unknown.update([place] if kind == _UNKNOWN else ())
    taints.pop("", None)
    before = defaultdict(tuple, {place: value.taints for place, value in _places(call).items()})
    arrived = _sources(each for place in taints if place != _SPREAD for each in taints[place])
    unclear = (place for place in before if place in unknown or taints.get(place) != [])
    is_lost = any(not _sources(before[place]) <= arrived for place in unclear)
    if is_lost or all(_plain(taints.get(p, ())) == _plain(before[p]) for p in {*taints, *before}):
        return call
    after = dict.fromkeys(taints, HARMLESS) | dict.fromkeys(unknown, UNKNOWN)
    after |= {place: _value(each, call.given) for place, each in taints.items() if each}
    args = [after.pop(str(at), UNKNOWN) for at in range(sum(map(str.isdigit, after)))]
    return replace(call, args=args, spread=after.pop(_SPREAD, None), keywords=after)


def _sources(taints: Iterable[Taint]) -> set[Hop]:
    return {each.trace[0] for each in taints if each.trace and each.dangers & kinds.INJECTIONS}


def _plain(taints: Iterable[Taint]) -> set[tuple[object, ...]]:
    return {each[:-1] for each in taints if each.dangers & kinds.INJECTIONS}


def _value(taints: Sequence[Taint], given: Sequence[Value]) -> Value:
    """An argument that is only handed on keeps its structure and its trace."""
    by_name = {each.name: each for each in merged(taints)}
    for value in given:
        if {each.name for each in value.taints} == by_name.keys():
            return retainted(
                value, lambda old: by_name.get(old.name, old)._replace(trace=old.trace)
            )
    return UNKNOWN._replace(taints=tuple(by_name.values()))
