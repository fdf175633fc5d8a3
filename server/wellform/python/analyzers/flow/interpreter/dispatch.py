"""Which of the project's methods a call may run, when its object's class is not known exactly."""

import ast
from typing import NamedTuple

from wellform.python.analyzers.flow.call import Call
from wellform.python.analyzers.flow.domain.values import Origin, Value
from wellform.python.analyzers.flow.interpreter.frame import Frame
from wellform.python.files.conventions import is_test_file
from wellform.python.library_models import kinds
from wellform.python.semantics.calls import last_name
from wellform.python.semantics.index.names import Index
from wellform.python.semantics.index.symbols import (
    ClassSymbol,
    FunctionKind,
    FunctionSymbol,
    Instance,
)
from wellform.python.semantics.scopes import Function

_MOST_OVERRIDES = 24


class Target(NamedTuple):
    origin: Origin
    callee: Value
    receiver: Value | None


def targets(frame: Frame, callee: Value, call: Call, name: str) -> list[Target] | None:
    """None if no subclass adds to `callee`.

    The search reads the whole project, so it is made only for tainted data, or where the method is
    abstract and so tells nothing of its result.
    """
    instances = [each for each in call.owner.origins if isinstance(each, Instance)]
    declared = [each.of for each in instances if each.is_open]
    if not declared or any(each.is_super for each in instances):
        return None
    bodies = [each for each in callee.origins if not _is_abstract(frame, each)]
    is_tainted = any(each.has(kinds.INJECTIONS) for each in (call.owner, *call.given))
    if not (is_tainted or (call.is_used and not bodies)):
        return None
    index, found = Index(frame.codebase), dict[FunctionSymbol, ClassSymbol]()
    for subclass in (each for of in declared for each in index.implementations(of, name)):
        for method in (m for m in index.member(subclass, name) if isinstance(m, FunctionSymbol)):
            is_nearest = method not in found or method.unit.owner == subclass.name
            if is_nearest and method not in callee.origins and _runs(frame, method):
                found[method] = subclass
    overrides = [
        Target(
            each, Value(origins=(each,)), call.owner._replace(origins=(Instance(of, is_open=True),))
        )
        for each, of in [*found.items()][:_MOST_OVERRIDES]
    ]
    return [*(Target(o, callee, call.receiver) for o in bodies), *overrides] if overrides else None


def _runs(frame: Frame, method: FunctionSymbol) -> bool:
    """The stand-ins of the tests run only there."""
    is_stand_in = method.unit.path != frame.path and is_test_file(method.unit.path)
    return not (is_stand_in or method.role is FunctionKind.PROPERTY or _is_abstract(frame, method))


def _is_abstract(frame: Frame, origin: Origin) -> bool:
    if not isinstance(origin, FunctionSymbol) or origin.position or not origin.unit.owner:
        return False
    definition = frame.codebase.tree(origin.unit).function(None)
    return not isinstance(definition, ast.Lambda) and is_abstract(definition)


def is_abstract(definition: Function) -> bool:
    """A subclass says what it does."""
    match definition.body[-1]:
        case ast.Raise(ast.Call(error) | error) if (
            last_name(error or definition) == "NotImplementedError"
        ):
            return len(definition.body) <= 2
        case ast.Pass() | ast.Expr(ast.Constant()):
            return all(
                isinstance(getattr(n, "value", None), ast.Constant) for n in definition.body[:-1]
            )
    return False
