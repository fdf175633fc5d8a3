"""How many items a field may hold, and so how many actions an unfinished tree still needs."""

import ast
import sys
from functools import cache

from wellform.transitions.grammar import GRAMMAR, PRIMITIVES, Field
from wellform.transitions.stack import DottedRule

IMPLIED = frozenset(
    {"ctx", "is_async", "kind", "simple", "type_comment", "type_ignores", "type_params"}
)
"""Fields that leave nothing to choose. They take none of the budget, and no model sees them."""

_ANY = sys.maxsize
_MAX_WITH_ITEMS = 3  # each counts towards the compiler's limit of 20 nested blocks
_NEVER_EMPTY = frozenset({"body", "generators", "names", "ops", "targets"})
_SMALLEST = {"expr": "Name", "stmt": "Pass", "excepthandler": "ExceptHandler"}


def bounds(rule: DottedRule, field: Field) -> tuple[int, int]:
    """The least and the most items for one of `rule`'s fields, given what the others hold."""
    match field.path:
        case "BoolOp.values":
            return 2, _ANY
        case "Set.elts":
            return 1, _ANY
        case "With.items" | "AsyncWith.items":
            return 1, _MAX_WITH_ITEMS
        case "Compare.comparators":
            return max(len(rule["ops"]), 1), len(rule["ops"])
        case "Dict.values":
            return len(rule["keys"]), len(rule["keys"])
        case "arguments.kw_defaults":
            return len(rule["kwonlyargs"]), len(rule["kwonlyargs"])
        case "arguments.defaults":
            return 0, len(rule["posonlyargs"] + rule["args"])
        case "Try.orelse":
            return 0, _ANY if rule["handlers"] else 0
        case "Try.finalbody":
            return 0 if rule["handlers"] else 1, _ANY
        case "Raise.cause":
            return 0, len(rule["exc"])
        case "ExceptHandler.name":
            return 0, len(rule["type"])
        case "ImportFrom.level":
            return 1, 1
        case "alias.asname":
            return 0, 0 if rule["name"] == ["*"] else 1
        case "arg.annotation":
            return 0, 0 if any(r.field.path == "Lambda.args" for r in rule.downwards()) else 1
    if field.starred:
        is_over = bool(rule.items) and rule.field is field and _must_be_last(rule.items[-1])
        return 1 if field.name in _NEVER_EMPTY else 0, 0 if is_over else _ANY
    return 0 if field.optional else 1, 1


def actions_needed(rule: DottedRule) -> int:
    """The length of the shortest way to finish the tree."""
    _, *waiting = rule.downwards()
    return _own_need(rule) + sum(_own_need(parent.holding(...)) for parent in waiting)


def _must_be_last(item: object) -> bool:
    match item:
        case ast.ExceptHandler(type=None) | ast.alias(name="*") | ast.Global():
            return True
    return False


def _own_need(rule: DottedRule) -> int:
    need, held = 0, len(rule.items)
    for field in rule.constructor.fields[len(rule.done) :]:
        if field.name not in IMPLIED:
            missing = max(bounds(rule, field)[0] - held, 0)
            if missing:
                need += missing * (1 if field.starred and field.optional else _size(field.type))
            if field.starred or not (missing or held):
                need += 1  # the action that closes the field
        held = 0
    return need


@cache
def _size(kind: str) -> int:
    """Count the actions in the smallest tree of a type."""
    smallest = GRAMMAR.get(_SMALLEST.get(kind, kind))
    return 1 if kind in PRIMITIVES or not smallest else 1 + _own_need(DottedRule(smallest))
