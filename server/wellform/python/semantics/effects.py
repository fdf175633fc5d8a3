"""The order of evaluation: when an expression may run earlier or later than it does."""

import ast
import re
from bisect import bisect_left
from collections.abc import Sequence

from wellform.python.semantics.calls import last_name
from wellform.python.semantics.reaching import always_before, candidates, is_rebound
from wellform.python.semantics.scopes import Container, position
from wellform.python.semantics.source import Source

_PURE = re.compile(
    r"str|repr|int|float|len|[lr]?strip|lower|upper|title|casefold|replace|format|isoformat"
)
_REPORTS_OR_CONNECTS = re.compile(
    r"print|debug|info|warning|cursor|begin|(?:\w*_)?(?:conn|connect|connection|db|database)"
)
_BRANCHES = ast.For | ast.AsyncFor | ast.While | ast.If | ast.Match
_HANDLERS = ast.Try | ast.TryStar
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
    between, used = _effects_between(source, first, to), {name.id for name in names}
    effects = [each for each in between if not _is_harmless(each, used)]
    if isinstance(value, ast.Name):
        is_mutable = any(isinstance(each, Container) for each in candidates(source, value))
        return not any(is_mutable or _owner(each) == value.id for each in effects)
    # What may raise must stay under the same handlers, and a call in the same branch too.
    detours = set(source.ancestors(to)) - set(source.ancestors(first))
    calls = any(isinstance(node, _EFFECTS) for node in ast.walk(value))
    barriers = _HANDLERS | _BRANCHES if calls else _HANDLERS
    return not effects and not any(isinstance(each, barriers) for each in detours)


def _is_effect(node: ast.AST) -> bool:
    match node:
        case ast.Call(function):
            return not _PURE.fullmatch(last_name(function))
        case ast.Attribute(ctx=context) | ast.Subscript(ctx=context):
            return not isinstance(context, ast.Load)
    return isinstance(node, _EFFECTS | ast.AugAssign)


def _effects_between(source: Source, first: ast.stmt, to: ast.expr) -> list[ast.AST]:
    """What may change a value after `first` and before `to`."""
    effects, around = source.once(_all_effects), set(source.ancestors(to))
    start, end = (
        bisect_left(effects, at, key=source.start) for at in (source.end(first), source.start(to))
    )
    return [each for each in effects[start:end] if each not in around]


def _all_effects(source: Source) -> list[ast.AST]:
    return sorted(filter(_is_effect, ast.walk(source.module)), key=position)


def _is_harmless(effect: ast.AST, variables: set[str]) -> bool:
    """Whether it only logs or connects, and is no method of one of `variables`."""
    call = effect.value if isinstance(effect, ast.Await) else effect
    is_known = isinstance(call, ast.Call) and _REPORTS_OR_CONNECTS.fullmatch(last_name(call.func))
    return bool(is_known) and _owner(call) not in variables


def _owner(effect: ast.AST) -> str:
    """The name of what it calls a method of, or stores into."""
    member = effect.func if isinstance(effect, ast.Call) else effect
    return last_name(member.value) if isinstance(member, ast.Attribute | ast.Subscript) else ""
