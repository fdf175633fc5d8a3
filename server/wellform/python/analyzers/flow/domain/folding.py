"""Constant folding, for values with a few known constants each."""

import ast
import operator
from collections.abc import Callable, Sized
from itertools import product
from math import prod
from typing import Any

from wellform.python.analyzers.flow.domain.values import Value, constant, join_all

_MAX_COMBINATIONS = 24
_LONGEST = 400
_LARGEST = 2**64
_LARGEST_FACTOR = 1024


def _bounded(operation: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """Refuse before making something huge."""

    def apply(left: Any, right: Any) -> Any:
        are_numbers = isinstance(left, int | float) and isinstance(right, int | float)
        counts = [right] if are_numbers else [n for n in (left, right) if isinstance(n, int)]
        if not (are_numbers and operation is operator.mul) and max(counts) > _LARGEST_FACTOR:
            raise ValueError
        return operation(left, right)

    return apply


def _remainder(left: Any, right: Any) -> Any:
    return float.__mod__(left, right) if isinstance(left, float) else int.__mod__(left, right)


OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: _bounded(operator.mul),
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: _remainder,
    ast.Pow: _bounded(operator.pow),
    ast.LShift: _bounded(operator.lshift),
    ast.RShift: operator.rshift,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.BitAnd: operator.and_,
    ast.MatMult: operator.matmul,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: operator.invert,
    ast.Not: operator.not_,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Is: lambda a, b: type(a) is type(b) and a == b,
    ast.IsNot: lambda a, b: type(a) is not type(b) or a != b,
    ast.In: lambda a, b: a in b,
    ast.NotIn: lambda a, b: a not in b,
}


def fold(operation: Callable[..., Any], *operands: Value) -> Value | None:
    """None unless every operand is known, and every combination gives a small, plain result."""
    if not all(each.constants for each in operands):
        return None
    choices = [each.constants or () for each in operands]
    if prod(map(len, choices)) > _MAX_COMBINATIONS:
        return None
    try:
        results = [operation(*chosen) for chosen in product(*choices)]
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        return None
    if not all(map(_is_small, results)):
        return None
    value = join_all(map(constant, results))
    return value._replace(is_setting=True) if any(each.is_setting for each in operands) else value


def _is_small(result: object) -> bool:
    if isinstance(result, Sized):
        return isinstance(result, str | bytes) and len(result) < _LONGEST
    return result is None or (isinstance(result, int | float) and abs(result) < _LARGEST)
