"""The actions that build a tree, and the derivation of a given one."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from wellform.transitions.grammar import GRAMMAR, Field


@dataclass(frozen=True)
class Predict:
    """Begins a subtree."""

    constructor: str


@dataclass(frozen=True)
class Generate:
    """Adds a leaf."""

    value: object


@dataclass(frozen=True)
class Close:
    """Ends a starred field, or leaves an optional one out."""


Action = Predict | Generate | Close


def derivation(field: Field, value: object) -> Iterator[tuple[Field, Action]]:
    """Yield the actions that put `value` into `field`, each with the field that it fills."""
    # Not recursive: a long chain of `+` or `elif` is deeper than Python's own stack.
    agenda = [(field, value)]
    while agenda:
        field, value = agenda.pop()
        if isinstance(value, ast.AST):
            yield field, Predict(type(value).__name__)
            agenda += reversed(_children(value))
        else:
            yield field, value if isinstance(value, Close) else Generate(value)


def derive(tree: ast.AST) -> Iterator[tuple[Field, Action]]:
    """Yield the actions that fill the fields of `tree`."""
    for field, value in _children(tree):
        yield from derivation(field, value)


def _children(node: ast.AST) -> list[tuple[Field, object]]:
    children: list[tuple[Field, object]] = []
    for field in GRAMMAR[type(node).__name__].fields:
        value = getattr(node, field.name, None)
        if field.starred:
            children += [(field, item) for item in [*(value or ()), Close()]]
        else:
            children.append((field, Close() if value is None and field.optional else value))
    return children
