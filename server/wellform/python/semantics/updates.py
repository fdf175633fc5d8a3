"""The statements that build up a variable: those that set it, and those that add to its end."""

import ast
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from wellform.python.semantics.calls import method_call
from wellform.python.semantics.scopes import Variable, position
from wellform.python.semantics.source import Source

Loop = ast.For | ast.AsyncFor | ast.While


class Update(NamedTuple):
    statement: ast.stmt
    value: ast.expr | None
    """None if the statement does something else to the variable."""
    is_added: bool = False
    """The old value stays, and this one follows it."""
    is_item: bool = False
    """It is given to `append`."""
    start: ast.Name | None = None
    """In `a = a + b`, the read with which the value begins."""


def updates(source: Source, name: str, at: ast.AST) -> list[Update]:
    """Those whose effect may last until a node, in the order in which they are written."""
    variable = source.scopes.variable(name, at)
    every = source.once(_every_update, variable)
    if variable.is_set_elsewhere:
        return [update._replace(value=None) for update in every.values()]
    if (source.function(at) or source.module) is not variable.scope:
        return list(every.values())
    walk = _Walk(source, every, source.statement(at))
    walk.block(getattr(variable.scope, "body", []), {s for s in every if s is variable.scope})
    return [every[each] for each in sorted(walk.found, key=position)]


def _every_update(source: Source, variable: Variable) -> dict[ast.stmt, Update]:
    found = [_by_binding(source, binding) for binding in variable.bindings]
    found += filter(None, (_by_method(source, read) for read in variable.reads))
    found.sort(key=lambda update: position(update.statement))
    return {update.statement: update for update in found}


def _by_binding(source: Source, target: ast.AST) -> Update:
    match statement := source.statement(target):
        case ast.AugAssign(own, ast.Add(), value) if own is target:
            return Update(statement, value, is_added=True)
        case ast.Assign([ast.Name(name) as own], value) | ast.AnnAssign(
            ast.Name(name) as own, _, ast.expr() as value
        ) if own is target:
            first = _leftmost(value)
            if isinstance(first, ast.Name) and first.id == name and first is not value:
                return Update(statement, value, is_added=True, start=first)
            return Update(statement, value)
    return Update(statement, None, is_added=True)


def _leftmost(value: ast.expr) -> ast.expr:
    match value:
        case ast.BinOp(left, ast.Add()) | ast.JoinedStr([ast.FormattedValue(left, -1, None), *_]):
            return _leftmost(left)
    return value


def _by_method(source: Source, read: ast.Name) -> Update | None:
    """Only a list has these methods."""
    statement = source.statement(read)
    match call := method_call(source, read):
        case ast.Call(ast.Attribute(attr="append" | "extend" as method), [value]):
            is_alone = isinstance(statement, ast.Expr) and statement.value is call
            return Update(statement, value if is_alone else None, True, method == "append")
        case ast.Call(
            ast.Attribute(attr="insert" | "pop" | "remove" | "sort" | "reverse" | "clear")
        ):
            return Update(statement, None, is_added=True)
    outer = source.parent(read)
    is_stored_into = isinstance(outer, ast.Subscript) and not isinstance(outer.ctx, ast.Load)
    return Update(statement, None, is_added=True) if is_stored_into else None


class _Walk:
    """Reaching definitions over the blocks of one scope. In doubt, an update is taken to last."""

    def __init__(self, source: Source, every: Mapping[ast.stmt, Update], goal: ast.stmt) -> None:
        self._every, self._goal = every, goal
        self._inside: dict[ast.AST, set[ast.stmt]] = {}
        for statement in every:
            for outer in source.ancestors(statement):
                self._inside.setdefault(outer, set()).add(statement)
        self._leads_to_goal = set(source.ancestors(goal))
        self.found = set[ast.stmt]()

    def block(self, statements: Iterable[ast.stmt], live: set[ast.stmt]) -> set[ast.stmt]:
        for statement in statements:
            if statement is self._goal:
                self.found |= live
            if update := self._every.get(statement):
                live = live | {statement} if update.is_added else {statement}
            if isinstance(statement, ast.Return | ast.Raise):
                live = set()
            elif statement in self._inside or statement in self._leads_to_goal:
                live = self._compound(statement, live)
        return live

    def _compound(self, statement: ast.stmt, live: set[ast.stmt]) -> set[ast.stmt]:
        anything = live | self._inside.get(statement, set())
        match statement:
            case ast.If(_, body, otherwise):
                return self.block(body, live) | self.block(otherwise, live)
            case ast.With(body=body) | ast.AsyncWith(body=body):
                return self.block(body, live)
            case ast.Match(cases=cases):
                return live.union(*(self.block(case.body, live) for case in cases))
            case ast.Try() | ast.TryStar():
                after = self.block(statement.orelse, self.block(statement.body, live))
                after = after.union(*(self.block(h.body, anything) for h in statement.handlers))
                self.block(statement.finalbody, anything)
                return self.block(statement.finalbody, after)
        if isinstance(statement, Loop):
            self.block(statement.body, anything)
            self.block(statement.orelse, anything)
        return anything
