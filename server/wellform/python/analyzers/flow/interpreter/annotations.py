"""What an annotation says about the origin of a value. It never shows data to be harmless."""

import ast

from wellform.python.analyzers.flow.domain import containers
from wellform.python.analyzers.flow.domain.taints import merged
from wellform.python.analyzers.flow.domain.values import (
    ANNOTATED,
    NOTHING,
    UNKNOWN,
    Value,
    constant,
    join_all,
)
from wellform.python.analyzers.flow.interpreter.frame import Frame
from wellform.python.semantics.calls import last_name
from wellform.python.semantics.index.annotations import alternatives
from wellform.python.semantics.index.symbols import ClassSymbol, Instance


def typed(
    frame: Frame, value: Value, annotation: ast.expr | None, *, is_default: bool = False
) -> Value:
    """Give `value` the annotation's origins if it has none. A field's default is only one value."""
    is_fixed = "ClassVar" in last_name(getattr(annotation, "value", annotation) or ast.Pass())
    is_open = value.origins == UNKNOWN.origins or (is_default and not is_fixed)
    if annotation is None or not (is_open or is_lost(frame, value)):
        return value
    declared = join_all(_instance(frame, each) for each in alternatives(annotation))
    if declared == NOTHING:
        declared = UNKNOWN
    if not is_open and Instance not in map(type, declared.origins):
        return value  # the library that it came from says as much
    taints = merged(value.taints + declared.taints)
    if is_default:
        return Value(taints, origins=declared.origins)
    return value._replace(taints=taints, origins=declared.origins)


def is_lost(frame: Frame, value: Value) -> bool:
    """Whether it is neither the project's nor an object that some row names."""
    is_foreign = len(value.names) == len(value.origins) > 0
    return is_foreign and frame.library.table.starts.isdisjoint(value.names)


def _instance(frame: Frame, annotation: ast.expr) -> Value:
    match annotation:
        case ast.Constant(None):
            return NOTHING
        case ast.Subscript(generic) if last_name(generic) == "Literal":
            return frame.library.value("builtins.bool()")  # as plain, for a framework that checks
        case ast.Name() | ast.Attribute():
            return _of(frame, frame.evaluate(annotation))
    return UNKNOWN


def _of(frame: Frame, classes: Value) -> Value:
    if ANNOTATED in classes.origins:
        classes = containers.item(classes, constant(0), 0)
    found = [frame.library.value(f"{name}()") for name in classes.names]
    found += (
        Value(origins=(Instance(o, is_open=True),))
        for o in classes.origins
        if isinstance(o, ClassSymbol)
    )
    return join_all(found) if found else UNKNOWN
