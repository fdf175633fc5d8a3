"""A function that calls itself before any test could stop it never returns."""

import ast
import re

from wellform.python.semantics.calls import decorators
from wellform.python.semantics.inference import PLAIN_DECORATORS, UnitSource

_BRANCH = re.compile(r"\b(?:if|elif|else|for|while|try|except|case|and|or|lambda|def|import)\b")
_FIRST_TEST = re.compile(r"\A\s*(?:if|while|for)\b")


def endless_name(source: UnitSource, statement: ast.stmt) -> str | None:
    """How the function around a statement calls itself, if it always gets to that statement."""
    function = source.function(statement)
    if not function or statement not in function.body:
        return None
    earlier = function.body[: function.body.index(statement)]
    may_leave = any(isinstance(n, ast.Return | ast.Raise) for e in earlier for n in ast.walk(e))
    if may_leave or decorators(function) - PLAIN_DECORATORS - {"property", "cached_property"}:
        return None
    if not (source.unit.owner and source.scopes.scope(function) is source.module):
        is_shadowed = source.scopes.variable(function.name, statement).scope is function
        is_method = isinstance(source.scopes.scope(function), ast.ClassDef)
        return None if is_shadowed or is_method else function.name
    receiver = [each.arg for each in function.args.args[:1] if each.arg in ("self", "cls")]
    return f"{receiver[0]}.{function.name}" if receiver else None


def is_unguarded(code_before: str) -> bool:
    """Whether what follows this start of a statement is evaluated whenever the statement is."""
    return not _BRANCH.search(_FIRST_TEST.sub("", code_before))
