"""The `RepairRule` record, and the decorators that make one from a function.

A rule yields its fixes, best first. It declines by yielding none, or by raising `UnsureError`.
"""

import ast
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import pairwise
from typing import TypeVar

from wellform.core.fixes import Fix, Safety, united
from wellform.python.repairs.carriers import Carriers
from wellform.python.repairs.trace import Place, Trace
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.source import UnsureError

_Node = TypeVar("_Node", bound=ast.AST)
_OnNode = Callable[[ProjectFile, _Node], Iterator[Fix]]
IsTainted = Callable[[ast.expr], bool]
_OnStep = Callable[[ProjectFile, ast.expr, IsTainted | None], Iterator[Fix]]
_OnTrace = Callable[[Trace], Iterator[Fix]]


@dataclass(frozen=True)
class RepairRule:
    codes: tuple[str, ...]
    propose: Callable[..., Iterator[Fix]]
    """The function as it is written, whose module documents it."""
    fixes: _OnTrace


def rule(*codes: str, on: type[_Node]) -> Callable[[_OnNode[_Node]], RepairRule]:
    """The rule gets the flagged node, and then each sink that is somewhere else, with its file."""
    return lambda propose: RepairRule(codes, propose, partial(_on_nodes, propose, on))


def rule_along_flow(*codes: str) -> Callable[[_OnStep], RepairRule]:
    """The rule gets the places of the flow from its end backwards, until it has a fix for one.

    If there is a flow, it can also ask which expressions carry its data.
    """
    return lambda propose: RepairRule(codes, propose, partial(_along, propose))


def rule_on_trace(*codes: str) -> Callable[[_OnTrace], RepairRule]:
    """The rule chooses its own places."""
    return lambda propose: RepairRule(codes, propose, propose)


def _on_nodes(propose: _OnNode[_Node], kind: type[_Node], trace: Trace) -> Iterator[Fix]:
    flagged: Place[_Node] | None = None
    has_fix = False
    with suppress(UnsureError):
        for fix in propose(*(flagged := trace.flagged(kind))):
            has_fix = True
            yield fix
    sinks = trace.sinks(kind)
    is_elsewhere = any(sink.source is not trace.source for sink in sinks)
    if is_elsewhere or (sinks != [flagged] and not has_fix):
        yield from together([propose(*sink) for sink in sinks])


def _along(propose: _OnStep, trace: Trace) -> Iterator[Fix]:
    carriers = cache(partial(Carriers, trace))

    def at(source: ProjectFile, node: ast.expr) -> Iterator[Fix]:
        def is_tainted(value: ast.expr) -> bool:
            return carriers().is_tainted(Place(source, value))

        with suppress(UnsureError):
            yield from propose(source, node, is_tainted if trace.finding.trace else None)

    tried = list[list[Place[ast.expr]]]()
    for places in _groups(trace):
        if places not in tried:
            tried.append(places)
            if fixes := list(together([at(*each) for each in places])):
                yield from fixes
                return


def _groups(trace: Trace) -> Iterator[list[Place[ast.expr]]]:
    with suppress(UnsureError):
        yield [trace.flagged(ast.expr)]
    with suppress(UnsureError):
        yield trace.sinks(ast.expr)
    with suppress(UnsureError):
        yield trace.culprits()
    for source, node in reversed(trace.steps()):
        if isinstance(node, ast.expr):
            yield [Place(source, node)]


def together(proposals: Sequence[Iterator[Fix]]) -> Iterator[Fix]:
    """Make one fix of the best for each of several places, then one of the second best."""
    for fixes in zip(*proposals, strict=False):
        changes = united(change for fix in fixes for change in fix.elsewhere)
        pairs = (pair for change in changes for pair in pairwise(change.edits))
        claims = [claim for fix in set(fixes) for claim in fix.claims]
        overlaps = any(edit.end > following.start for edit, following in pairs)
        if not overlaps and len(claims) == len(set(claims)):
            least_safe = max(fixes, key=lambda fix: list(Safety).index(fix.safety))
            yield replace(least_safe, elsewhere=changes, claims=frozenset(claims))
