"""Reaching definitions: where a variable's value comes from and goes, when that is certain."""

import ast
import re
from bisect import bisect_right
from collections import defaultdict

from wellform.python.semantics.calls import last_name
from wellform.python.semantics.scopes import Comprehension, Variable
from wellform.python.semantics.source import Source

_LOOPS = ast.For | ast.AsyncFor | ast.While
_REPORTS = re.compile(r"print|log|debug|info|warn|warning|error|exception|critical")


def reaching(source: Source, read: ast.Name) -> ast.AST | None:
    """Find the reaching definition of `read`; None unless exactly one binding reaches it."""
    return reaching_at(source, read.id, read)


def reaching_at(source: Source, name: str, read: ast.AST) -> ast.AST | None:
    """The same for a name, as if it were read at some node."""
    variable = source.scopes.variable(name, read)
    bindings = variable.bindings
    if len(bindings) == 1:
        return bindings[0]
    if _running_scope(source, read) is not variable.scope:
        return None
    count = _bound_by(source, variable, source.start(read))
    if not count or not always_before(source, last := bindings[count - 1], read):
        return None
    return None if is_rebound(source, name, last, read) else last


def always_before(source: Source, earlier: ast.AST, later: ast.AST) -> bool:
    """Whether `earlier` dominates `later`: every path to `later` passes through it."""
    statement, around = source.statement(earlier), {later, *source.ancestors(later)}
    if _bound_at(source, earlier) > source.start(later):
        return False
    blocks = [source.block(node) for node in around if isinstance(node, ast.stmt)]
    while statement not in around and not any(source.block(statement) is b for b in blocks):
        outer = source.parent(statement)
        if not isinstance(outer, ast.With | ast.AsyncWith):
            return False
        statement = outer
    return statement in around or not isinstance(statement, _LOOPS)


def is_rebound(source: Source, name: str, first: ast.AST, second: ast.AST) -> bool:
    """Whether `name` may be given a new value on the way from `first` to `second`."""
    shared = set(source.ancestors(first))
    loops = [n for n in source.ancestors(second) if isinstance(n, _LOOPS) and n not in shared]
    end = source.end(loops[-1]) if loops else source.start(second)
    variable = source.scopes.variable(name, second)
    if variable.is_set_elsewhere or variable is not source.scopes.variable(name, first):
        return True
    return _bound_by(source, variable, _bound_at(source, first)) < _bound_by(source, variable, end)


def assigned(source: Source, target: ast.AST | None) -> ast.expr | None:
    """The expression that an assignment or a `with` gives to `target`."""
    match target and source.parent(target):
        case ast.Assign(value=value) | ast.AnnAssign(value=value) | ast.NamedExpr(value=value):
            return value
        case ast.withitem(value):
            return value
    return None


def definition(source: Source, node: ast.expr) -> ast.expr:
    """Follow a variable to the expression that is known to have set it; else return `node`."""
    seen = set()
    while isinstance(node, ast.Name) and node not in seen:
        seen.add(node)
        node = assigned(source, reaching(source, node)) or node
    return node


def candidates(source: Source, node: ast.expr) -> list[ast.expr]:
    """List the expressions in the file that `node` may take its value from."""
    values = [definition(source, node)]
    if isinstance(name := values[0], ast.Name):
        bindings = source.scopes.variable(name.id, name).bindings
        values += filter(None, (assigned(source, binding) for binding in bindings))
    for value in values:
        if isinstance(value, ast.IfExp):
            values += [value.body, value.orelse]
    return values


def holder(source: Source, value: ast.expr) -> ast.Name | None:
    """Return `name` if `value` is the right side of `name = value`."""
    match source.parent(value):
        case ast.Assign([ast.Name() as name]) | ast.AnnAssign(ast.Name() as name):
            return name
    return None


def uses(source: Source, value: ast.expr) -> list[ast.expr] | None:
    """List the reads of the variable that holds `value`, or `value` itself; None if unclear."""
    name = holder(source, value)
    if name is None:
        return [value]
    variable = source.scopes.variable(name.id, name)
    updates = (b for b in variable.bindings if isinstance(source.parent(b), ast.AugAssign))
    if isinstance(variable.scope, ast.ClassDef) or any(updates):
        return None
    reached = source.once(_reads_by_binding, variable)
    loops = {outer for outer in source.ancestors(name) if isinstance(outer, _LOOPS)}
    are_unclear_reads_earlier = all(
        source.start(read) < source.start(name)
        and _running_scope(source, read) is source.scopes.scope(name)
        and loops.isdisjoint(source.ancestors(read))
        for read in reached.get(None, ())
    )
    return [*reached.get(name, ())] if are_unclear_reads_earlier else None


def _reads_by_binding(source: Source, variable: Variable) -> dict[ast.AST | None, list[ast.Name]]:
    reads = defaultdict(list)
    for read in variable.reads:
        reads[reaching(source, read)].append(read)
    return reads


def is_only_reported(source: Source, use: ast.expr) -> bool:
    """Whether `use` just ends up in something that is printed or logged."""
    for outer in source.ancestors(use):
        if isinstance(outer, ast.Call) and last_name(outer.func) not in ("format", "str", "repr"):
            return bool(_REPORTS.fullmatch(last_name(outer.func)))
    return False


def _bound_by(source: Source, variable: Variable, offset: int) -> int:
    """Count the variable's bindings that take effect by `offset`."""
    return bisect_right(variable.bindings, offset, key=lambda node: _bound_at(source, node))


def _bound_at(source: Source, binding: ast.AST) -> int:
    """Where a binding takes effect: an assignment's, only after its value."""
    statement = source.statement(binding)
    is_assignment = isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign)
    return source.end(statement) if is_assignment else source.start(binding)


def _running_scope(source: Source, node: ast.AST) -> ast.AST:
    scope = source.scopes.scope(node)
    while isinstance(scope, Comprehension) and not isinstance(scope, ast.GeneratorExp):
        scope = source.scopes.scope(scope)
    return scope
