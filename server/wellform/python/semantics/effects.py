"""The order of evaluation: when an expression may run earlier or later than it does."""

import ast
import re
from bisect import bisect_left
from collections.abc import Sequence

from wellform.python.semantics.calls import last_name
from wellform.python.semantics.reaching import always_before, is_rebound
from wellform.python.semantics.scopes import position
from wellform.python.semantics.source import Source

_PURE = re.compile(
    r"str|repr|int|float|len|[lr]?strip|lower|upper|title|casefold|replace|format|isoformat"
)
_REPORTS_OR_CONNECTS = re.compile(
    r"print|debug|info|warning|cursor|begin|(?:\w*_)?(?:conn|connect|connection|db|database)"
)
_DETOURS = ast.For | ast.AsyncFor | ast.While | ast.If | ast.Try | ast.TryStar | ast.Match
_EFFECTS = ast.Call | ast.Await | ast.Yield | ast.YieldFrom | ast.NamedExpr


def has_effects(value: ast.expr) -> bool:
    return any(map(_is_effect, ast.walk(value)))


def can_reorder(values: Sequence[ast.expr]) -> bool:
    """Whether they give the same results in any order."""
    varying = [each for each in values if not isinstance(each, ast.Constant)]
    return len(varying) < 2 or not any(map(has_effects, varying))


def can_move(source: Source, value: ast.expr, to: ast.expr) -> bool:
    """Whether `value` would be the same if it were evaluated later, at `to`."""
    first, second = source.statement(value), source.statement(to)
    if first is second:
        return True
    names = [node for node in ast.walk(value) if isinstance(node, ast.Name)]
    in_same_function = source.function(first) is source.function(second)
    if not in_same_function or not always_before(source, first, to):
        return False
    if any(is_rebound(source, name.id, first, to) for name in names):
        return False
    effects = _effects_between(source, first, to)
    if isinstance(value, ast.Name):
        return not any(_changes(effect, value.id) for effect in effects)
    detours = set(source.ancestors(to)) - set(source.ancestors(first))
    # A call may raise, so it must stay in the same branch and under the same handlers.
    may_raise = any(isinstance(node, _EFFECTS) for node in ast.walk(value))
    return not effects and not (may_raise and any(isinstance(d, _DETOURS) for d in detours))


def _is_effect(node: ast.AST) -> bool:
    match node:
        case ast.Call(function):
            return not _PURE.fullmatch(last_name(function))
        case ast.Attribute(ctx=context) | ast.Subscript(ctx=context):
            return not isinstance(context, ast.Load)
    return isinstance(node, _EFFECTS | ast.AugAssign)


def _effects_between(source: Source, first: ast.stmt, to: ast.expr) -> list[ast.AST]:
    """What may change a value after `first` and before `to`, logging and connecting aside."""
    effects, around = source.once(_all_effects), set(source.ancestors(to))
    start, end = (
        bisect_left(effects, at, key=source.start) for at in (source.end(first), source.start(to))
    )
    return [each for each in effects[start:end] if each not in around]


def _all_effects(source: Source) -> list[ast.AST]:
    def is_harmless(node: ast.AST) -> bool:
        call = node.value if isinstance(node, ast.Await) else node
        return isinstance(call, ast.Call) and (
            bool(_REPORTS_OR_CONNECTS.fullmatch(last_name(call.func)))
        )

    nodes = filter(_is_effect, ast.walk(source.module))
    return sorted((node for node in nodes if not is_harmless(node)), key=position)


def _changes(effect: ast.AST, name: str) -> bool:
    """Whether it calls a method of the variable `name`, or stores into it."""
    member = effect.func if isinstance(effect, ast.Call) else effect
    return isinstance(member, ast.Attribute | ast.Subscript) and last_name(member.value) == name
