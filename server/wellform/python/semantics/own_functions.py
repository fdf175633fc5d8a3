"""A function of the project, seen from a call: its parameters, and its other calls."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from wellform.python.semantics.calls import argument, decorators, last_name, passed_to
from wellform.python.semantics.index.symbols import Instance
from wellform.python.semantics.inference import UnitSource
from wellform.python.semantics.origins import callees
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.scopes import Function
from wellform.python.semantics.source import UnsureError


@dataclass(frozen=True)
class OwnCall:
    source: ProjectFile
    call: ast.Call
    home: ProjectFile
    function: Function
    is_bound: bool
    """The call leaves out `self` or `cls`."""

    def index(self, parameter: ast.arg) -> int | None:
        listed = [*self.function.args.posonlyargs, *self.function.args.args]
        listed = listed[1:] if self.is_bound else listed
        return listed.index(parameter) if parameter in listed else None

    def argument(self, parameter: ast.arg) -> ast.expr | None:
        return argument(self.call, parameter.arg, self.index(parameter))

    def parameter(self, value: ast.expr) -> ast.arg | None:
        return next((p for p in parameters(self.function) if self.argument(p) is value), None)


def parameters(function: Function) -> list[ast.arg]:
    """Without `*args` and `**kwargs`."""
    return [*function.args.posonlyargs, *function.args.args, *function.args.kwonlyargs]


def own_call(source: ProjectFile, call: ast.Call) -> OwnCall | None:
    """None unless the call can only be of one function, which is in the project."""
    found = callees(source, call.func)
    if len(found) != 1:
        return None
    [callee] = found
    home, function, marks = source, callee.node, decorators(callee.node)
    if isinstance(callee.source, UnitSource):
        unit = callee.source.unit
        home = source.file(unit.path if source.path else None)
        same = [f for f in _definitions(home, unit.name) if _owner(home, f) == unit.owner]
        if len(same) != 1:
            return None
        [function] = same
    takes_self = isinstance(callee.receiver, Instance) and "staticmethod" not in marks
    return OwnCall(source, call, home, function, takes_self or "classmethod" in marks)


def handed_on(source: ProjectFile, value: ast.expr) -> tuple[OwnCall, list[ast.Name]] | None:
    """The function that is given `value`, and its reads of it. None if it changes the value."""
    taker = passed_to(source, value)
    called = taker and own_call(source, taker)
    parameter = called and called.parameter(value)
    if not (called and parameter):
        return None
    variable = called.home.scopes.variable(parameter.arg, parameter)
    return (called, variable.reads) if variable.bindings == [parameter] else None


def calls_of(home: ProjectFile, function: Function) -> list[OwnCall]:
    """All in the project. Raises `UnsureError` if it may be called in a way that is not seen."""
    found = []
    for source in (home, *map(home.file, _files_naming(home, function))):
        if any(a.name == function.name and a.asname for a in source.every(ast.alias)):
            raise UnsureError
        for mention in _mentions(source, function.name):
            call = source.parent(mention)
            if not isinstance(call, ast.Call) or call.func is not mention:
                raise UnsureError
            if (called := own_call(source, call)) is None:
                raise UnsureError
            if (called.home.path, called.function.lineno) == (home.path, function.lineno):
                found.append(OwnCall(source, call, home, function, called.is_bound))
    return found


def _files_naming(home: ProjectFile, function: Function) -> list[Path]:
    """The index of modules' names is shared by all questions, while a search reads every file."""
    if home.path is None:
        return []
    project, word = home.project, re.compile(rb"\b%s\b" % function.name.encode())
    near = project.naming(home.path) if home.parent(function) is home.module else None
    if near is None or any(path.stem == "__init__" for path in (home.path, *near)):
        near = project.search(home.path, word)
    if near is None:
        raise UnsureError
    return sorted(path for path in near if word.search(project.files.data(path)))


def _mentions(source: ProjectFile, name: str) -> Iterator[ast.expr]:
    nodes: list[ast.Name | ast.Attribute] = [*source.every(ast.Name), *source.every(ast.Attribute)]
    return (n for n in nodes if last_name(n) == name and isinstance(n.ctx, ast.Load))


def _definitions(source: ProjectFile, name: str) -> list[Function]:
    return [each for each in source.scopes.bindings(name) if isinstance(each, Function)]


def _owner(source: ProjectFile, function: Function) -> str | None:
    """As a unit names it. None for a function inside another."""
    classes = [each.name for each in source.ancestors(function) if isinstance(each, ast.ClassDef)]
    return None if source.function(function) else ".".join(reversed(classes))
