"""The classes that a type annotation allows."""

import ast

from wellform.python.semantics.calls import last_name
from wellform.python.syntax.grammar import parse, parses

_WRAPPERS = frozenset({"ClassVar", "Final", "Optional", "Union"})


def alternatives(annotation: ast.expr) -> list[ast.expr]:
    """Take off quotes, unions and wrappers: `Optional["A"]` gives `A` and `None`."""
    match annotation:
        case ast.Constant(str(text)) if parses(code := f"({text})"):
            inner = next(n for n in ast.walk(parse(code)) if isinstance(n, ast.expr))
            for node in ast.walk(inner):
                ast.copy_location(node, annotation)
            return alternatives(inner)
        case ast.BinOp(left, ast.BitOr(), right):
            return [*alternatives(left), *alternatives(right)]
        case ast.Subscript(generic, ast.Tuple([first, *_])) if last_name(generic) == "Annotated":
            return alternatives(first)
        case ast.Subscript(generic, inner) if last_name(generic) in _WRAPPERS:
            options = inner.elts if isinstance(inner, ast.Tuple) else [inner]
            if last_name(generic) == "Optional":
                options = [*options, ast.Constant(None)]
            return [each for option in options for each in alternatives(option)]
    return [annotation]
