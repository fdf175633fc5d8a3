"""What a schema of the project's does to a field's data before a view gets it."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from wellform.embedded.patterns import matching
from wellform.python.analyzers.flow.call import Call
from wellform.python.analyzers.flow.domain import edits
from wellform.python.analyzers.flow.domain.values import Value
from wellform.python.analyzers.flow.effects.callbacks import apart
from wellform.python.semantics.calls import argument, last_name, string
from wellform.python.semantics.index.names import Index
from wellform.python.semantics.index.symbols import (
    ClassSymbol,
    FunctionKind,
    FunctionSymbol,
    Instance,
)
from wellform.python.semantics.index.units import Unit, qualified

_VALIDATES = re.compile(r"@(?:\w+\.)?(?:field_)?validator\(([^)]*)")


def field_of_model(call: Call) -> Value:
    """Pydantic matches the field's pattern, and then gives it what its validators return."""
    name, value = re.escape(call.first.text), call.argument(1)
    for of in (each.of for each in call.owner.origins[:1] if isinstance(each, Instance)):
        if call.owner.origins[1:] or call.site.unit.owner == of.name:
            break  # a validator of the whole model may read it first
        if pattern := _pattern(declaration(call, of, name)):
            value = edits.narrowed(value, matching(pattern, from_start=False, to_end=False))
        for method in methods(call, of):
            listed = " ".join(_VALIDATES.findall(method.text))
            if re.search(f"""["']{name}["']""", listed) and "wrap" not in listed:
                value = result(call, method, [Value(origins=(of,)), value])
    return value


def declaration(call: Call, of: ClassSymbol, field: str) -> ast.stmt | None:
    codebase = call.host.codebase
    classes = Index(codebase).classes(of)
    units = (u for each in classes for u in codebase.units(each.path, qualified(each.name, field)))
    return next((codebase.tree(each).node for each in units), None)


def methods(call: Call, of: ClassSymbol) -> Iterator[Unit]:
    """Those of the class and of its bases in the project, less the ones that are overridden."""
    codebase, seen = call.host.codebase, set[str]()
    for each in Index(codebase).classes(of):
        own = [name for name in codebase.members(each.path, each.name) if name not in seen]
        seen.update(own)
        yield from (codebase.units(each.path, qualified(each.name, name))[-1] for name in own)


def result(call: Call, validator: Unit, arguments: Sequence[Value]) -> Value:
    function = replace(FunctionSymbol(validator), role=FunctionKind.FUNCTION)
    return apart(Value(origins=(function,)), Call(call.host, call.node, None, arguments))


def _pattern(field: ast.stmt | None) -> str | None:
    """As in `name: str = Field(pattern=...)`, or with `Annotated` or `constr`."""
    options: list[ast.expr | None] = []
    if isinstance(field, ast.AnnAssign):
        options = [field.value, field.annotation]
        match field.annotation:
            case ast.Subscript(form, ast.Tuple([_, *notes])) if last_name(form) == "Annotated":
                options += notes
    calls = (each for each in options if isinstance(each, ast.Call))
    given = (argument(each, key) for each in calls for key in ("pattern", "regex"))
    return next(filter(None, map(string, given)), None)
