"""What a position in a tree inherits from the rules below it on the stack."""

from collections.abc import Iterable
from enum import Flag, auto

from wellform.transitions.stack import DottedRule


class Permit(Flag):
    """The constructs that compile only in some places."""

    RETURN = auto()
    YIELD = auto()
    AWAIT = auto()
    BREAK = auto()
    IMPORT_STAR = auto()

    MODULE = IMPORT_STAR
    FUNCTION = RETURN | YIELD
    COROUTINE = RETURN | AWAIT
    FRAGMENT = RETURN | YIELD | AWAIT | BREAK | IMPORT_STAR
    """Allows everything, for a corpus snippet whose surroundings are not known."""


_BODIES = {
    "FunctionDef.body": Permit.FUNCTION,
    "AsyncFunctionDef.body": Permit.COROUTINE,
    "ClassDef.body": Permit(0),
    "Lambda.body": Permit(0),
}
_DEFINITIONS = {"def": Permit.FUNCTION, "async def": Permit.COROUTINE, "class": Permit(0)}
_LOOPS = frozenset({"For.body", "AsyncFor.body", "While.body"})
_COMPREHENSIONS = frozenset({"ListComp", "SetComp", "DictComp", "GeneratorExp"})
_STORES = frozenset({"target", "targets", "optional_vars"})
_UNPACKINGS = frozenset({"Tuple.elts", "List.elts", "Starred.value"})


def permits_within(blocks: Iterable[str]) -> Permit:
    """Return what is permitted inside blocks that open with these keywords, outermost first."""
    found = Permit.MODULE
    for keyword in blocks:
        found = _DEFINITIONS.get(keyword, found)
        if keyword in ("for", "async for", "while"):
            found |= Permit.BREAK
    return found


def permits(rule: DottedRule, outermost: Permit) -> Permit:
    loop = Permit(0)
    for each in rule.downwards():
        if each.field.path in _BODIES:
            return _BODIES[each.field.path] | loop
        if each.field.path in _LOOPS:
            loop = Permit.BREAK
    return outermost | loop


def is_restricted(rule: DottedRule) -> bool:
    """Comprehensions and annotations restrict `yield`, `await` and `:=`."""
    return any(
        each.constructor.name in _COMPREHENSIONS or each.field.name in ("annotation", "returns")
        for each in rule.downwards()
    )


def in_f_string(rule: DottedRule) -> bool:
    """Whether the dot is between the braces of an f-string."""
    return any(each.constructor.name == "FormattedValue" for each in rule.downwards())


def context(rule: DottedRule) -> str:
    """`Load`, `Store` or `Del`, for an expression at the dot."""
    field = next(r.field for r in rule.downwards() if r.field.path not in _UNPACKINGS)
    return "Del" if field.path == "Delete.targets" else "Store" if field.name in _STORES else "Load"
