"""The transition system: a stack of dotted rules, after Earley's parser.

Stacks are immutable and share their bottoms, so a beam of them costs no copying. Whether an action
is the starred form follows from the field at the dot, and `complete` is never a choice.
"""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from wellform.transitions.actions import Action, Close, Generate, Predict
from wellform.transitions.grammar import GRAMMAR, PRIMITIVES, Constructor, Field


@dataclass(frozen=True, slots=True)
class DottedRule:
    """A constructor with a dot before the field to fill next. It links to the stack below it."""

    constructor: Constructor
    below: "DottedRule | None" = None
    done: tuple[object, ...] = ()
    """The values of the fields before the dot."""
    items: tuple[object, ...] = ()
    """What a starred field at the dot holds so far."""

    @property
    def field(self) -> Field:
        return self.constructor.fields[len(self.done)]

    def __getitem__(self, name: str) -> list[object]:
        """Return what a field holds so far, as a list whatever its arity."""
        for field, value in zip(self.constructor.fields, self.done, strict=False):
            if field.name == name:
                return value if isinstance(value, list) else [] if value is None else [value]
        return list(self.items) if self.items and self.field.name == name else []

    def downwards(self) -> Iterator["DottedRule"]:
        rule: DottedRule | None = self
        while rule:
            yield rule
            rule = rule.below

    def holding(self, value: object) -> "DottedRule":
        if self.field.starred:
            return DottedRule(self.constructor, self.below, self.done, (*self.items, value))
        return DottedRule(self.constructor, self.below, (*self.done, value))

    def closed(self) -> "DottedRule":
        value = list(self.items) if self.field.starred else None
        return DottedRule(self.constructor, self.below, (*self.done, value))


def is_well_typed(field: Field, action: Action) -> bool:
    """Whether the ASDL grammar alone allows `action` with `field` at the dot."""
    match action:
        case Predict(name):
            return name in GRAMMAR and GRAMMAR[name].type == field.type
        case Generate(value):
            return field.type in PRIMITIVES or (value is None and field.starred and field.optional)
    return field.starred or field.optional


def transition(rule: DottedRule, action: Action) -> DottedRule | ast.AST:
    """The stack after a well-typed action, or the tree if that was the last one."""
    match action:
        case Predict(name):
            return _completed(DottedRule(GRAMMAR[name], rule))
        case Generate(value):
            return _completed(rule.holding(value))
        case Close():
            return _completed(rule.closed())


def _completed(rule: DottedRule) -> DottedRule | ast.AST:
    while len(rule.done) == len(rule.constructor.fields):
        node: ast.AST = getattr(ast, rule.constructor.name)(*rule.done)
        if rule.below is None:
            return node
        rule = rule.below.holding(node)
    return rule
