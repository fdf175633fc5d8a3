"""Which actions lead to code that compiles. ASDL alone allows `1 = x`, `def f(a, a)` and `if x:`.

The mask errs on the safe side. It never writes `match`, `except*`, `nonlocal`, type parameters
or asynchronous comprehensions.
"""

import ast
import keyword
import re
import unicodedata

from wellform.transitions.actions import Action, Close, Generate, Predict
from wellform.transitions.lengths import bounds
from wellform.transitions.positions import Permit, context, in_f_string, is_restricted, permits
from wellform.transitions.stack import DottedRule, is_well_typed

_MAX_BLOCKS = 5
_NEVER = frozenset({"Interpolation", "Match", "Nonlocal", "TemplateStr", "TryStar", "TypeAlias"})
_NEEDS = {
    "Return": Permit.RETURN,
    **dict.fromkeys(("Yield", "YieldFrom"), Permit.YIELD),
    **dict.fromkeys(("Await", "AsyncFor", "AsyncWith"), Permit.AWAIT),
    **dict.fromkeys(("Break", "Continue"), Permit.BREAK),
}
_BLOCKS = frozenset({"AsyncFor", "AsyncWith", "For", "Try", "While", "With"})
_SINGLE_TARGETS = frozenset({"Name", "Attribute", "Subscript"})
_TARGETS = _SINGLE_TARGETS | {"Tuple", "List", "Starred"}
_ONLY = {
    "AnnAssign.target": _SINGLE_TARGETS,
    "AugAssign.target": _SINGLE_TARGETS,
    "NamedExpr.target": {"Name"},
    "JoinedStr.values": {"Constant", "FormattedValue"},
    "FormattedValue.format_spec": {"JoinedStr"},
}
_SPREADS = frozenset({"Call.args", "ClassDef.bases", "List.elts", "Set.elts", "Tuple.elts"})
_PARAMETERS = ("posonlyargs", "args", "vararg", "kwonlyargs")
_CONVERSIONS = (-1, *b"sra")
# Before Python 3.12, neither a backslash nor the f-string's own quote mark may stand in braces.
_PLAIN = re.compile(r"[\w ,.:<>^%+/-]*", re.ASCII)


def allows(rule: DottedRule, action: Action, outermost: Permit) -> bool:
    field, held = rule.field, len(rule.items)
    if not is_well_typed(field, action):
        return False
    least, most = bounds(rule, field)
    match action:
        case Predict(name):
            return held < most and _may_predict(rule, name, outermost)
        case Generate(value):
            return held < most and _may_generate(rule, value, outermost)
        case Close():
            return held >= least


def implied(rule: DottedRule) -> Action:
    """The one action for a field that leaves nothing to choose."""
    match rule.field.name:
        case "ctx":
            assert rule.below
            return Predict(context(rule.below))
        case "simple":
            return Generate(1 if isinstance(rule.done[0], ast.Name) else 0)
        case "is_async":
            return Generate(0)
    return Close()


def is_name(text: object) -> bool:
    return (
        isinstance(text, str)
        and text.isidentifier()
        and not keyword.iskeyword(text)
        and text != "__debug__"
        and unicodedata.is_normalized("NFKC", text)
    )


def _may_predict(rule: DottedRule, name: str, outermost: Permit) -> bool:
    field = rule.field
    if name in _NEVER or (field.path in _ONLY and name not in _ONLY[field.path]):
        return False
    if field.type == "expr" and name not in _TARGETS and context(rule) != "Load":
        return False
    if name in _NEEDS and (_NEEDS[name] not in permits(rule, outermost) or is_restricted(rule)):
        return False
    if name in _BLOCKS:
        return sum(each.constructor.name in _BLOCKS for each in rule.downwards()) < _MAX_BLOCKS
    match name:
        case "Starred":
            return field.path in _SPREADS and _may_spread(rule)
        case "Slice":
            subscript = rule.below if field.path == "Tuple.elts" else rule
            return subscript is not None and subscript.field.path == "Subscript.slice"
        case "NamedExpr":
            return not is_restricted(rule)
        case "Global":  # it must come before any use of its names
            return rule.below is None and not rule.items
        case "JoinedStr":
            return field.name == "format_spec" or not in_f_string(rule)
        case "FormattedValue":
            return field.path == "JoinedStr.values" and not in_f_string(rule)
        case "Constant" if field.path == "JoinedStr.values":
            return not (rule.items and isinstance(rule.items[-1], ast.Constant))
    return True


def _may_spread(rule: DottedRule) -> bool:
    if context(rule) == "Store":
        return not any(isinstance(item, ast.Starred) for item in rule.items)
    return context(rule) == "Load"


def _may_generate(rule: DottedRule, value: object, outermost: Permit) -> bool:
    match rule.field.type:
        case "identifier":
            return isinstance(value, str) and _may_name(rule, value, outermost)
        case "constant":
            return _may_write_constant(rule, value)
        case "int" if rule.field.name == "conversion":
            return type(value) is int and value in _CONVERSIONS
        case "int":
            lowest = 0 if rule["module"] else 1  # `from import x` needs a dot
            return type(value) is int and lowest <= value < 10
    return value is None


def _may_name(rule: DottedRule, name: str, outermost: Permit) -> bool:
    parent, path = rule.below, rule.field.path
    assert parent
    if path == "ImportFrom.module" or (path, parent.field.path) == ("alias.name", "Import.names"):
        return name != "__future__" and all(map(is_name, name.split(".")))
    if (path, name) == ("alias.name", "*"):
        return not parent.items and Permit.IMPORT_STAR in permits(rule, outermost)
    if path in ("arg.arg", "keyword.arg"):
        fields = _PARAMETERS if path == "arg.arg" else ("keywords",)
        if any(getattr(other, "arg", None) == name for field in fields for other in parent[field]):
            return False
    return is_name(name)


def _may_write_constant(rule: DottedRule, value: object) -> bool:
    assert rule.below
    is_text = rule.below.field.path == "JoinedStr.values"
    if isinstance(value, str) and in_f_string(rule):
        return bool(_PLAIN.fullmatch(value))
    if is_text:
        return isinstance(value, str) and not ("'" in value and '"' in value)
    if isinstance(value, bytes):
        return not in_f_string(rule)
    # The parser never gives a negative constant, and `(-1) ** 2` would unparse without brackets.
    return value is None or value is ... or not repr(value).startswith(("-", "(", "nan"))
