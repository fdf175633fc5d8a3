"""What typeshed, or an installed package, says about a call's parameters and its result."""

import ast
import re
from collections.abc import Iterator

from wellform.python.semantics.calls import defaults, last_name, passed_to, unpacks
from wellform.python.semantics.index.codebase import NOWHERE, Codebase
from wellform.python.semantics.index.names import Index
from wellform.python.semantics.index.symbols import ClassSymbol, Instance
from wellform.python.semantics.inference import Callee, Inference
from wellform.python.semantics.installed import libraries
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.reaching import uses
from wellform.python.semantics.source import UnsureError

Arguments = dict[str, ast.expr]
"""By the parameter's name, or by the argument's place where the signature gives it none."""

_PROTOCOLS = {"Iterable": "__iter__", "Sized": "__len__", "Sequence": "__getitem__"}
_PLAIN_DATA = {name for kind in (str, bytes, int, float, list, dict, set) for name in dir(kind)}
_COUNTS = re.compile(
    r"(?i)(?:.*_)?(?:[ijkn]|count|days|depth|height|id|index|level|limit|lines|num|number|offset"
    r"|pid|port|seconds|size|timeout|total|width)|(?:n|num|max|min)_.*"
)


class Stubs:
    def __init__(self, source: ProjectFile) -> None:
        self._source, path = source, source.path or NOWHERE
        root = source.path and source.project.files.root(path)
        self._index = Index(Codebase(source.project, path, source.text, libraries(root)))

    def arguments(self, call: ast.Call) -> Arguments:
        """Raises `UnsureError` if the callee is known, and no overload takes these arguments."""
        if unpacks(call):
            raise UnsureError
        if not (overloads := self._overloads(call)):
            return as_written(call)
        for overload in overloads:
            if (bound := _bound(overload, call)) is not None:
                return bound
        raise UnsureError

    def classes(self, node: ast.expr) -> set[ClassSymbol] | None:
        """None if the value may be of any class."""
        if isinstance(node, ast.Constant):
            found = self._index.builtin(type(node.value).__name__)
            return {each for each in found if isinstance(each, ClassSymbol)} or None
        values = Inference(self._index).of(self._source, node)
        instances = [each for each in values if isinstance(each, Instance)]
        return {each.of for each in instances} if values and len(instances) == len(values) else None

    def may_not_be_text(self, node: ast.expr, *, allows_path: bool) -> bool:
        """Whether its class, or else its name, says that it is no string."""
        if (classes := self.classes(node)) is None:
            return bool(_COUNTS.fullmatch(last_name(node)))
        wanted = {"encode", "__fspath__"} if allows_path else {"encode"}
        return not all(any(self._index.member(of, name) for name in wanted) for of in classes)

    def fits_its_uses(
        self, value: ast.expr, old: set[ClassSymbol] | None, *, is_parsed: bool
    ) -> bool:
        """Whether the code around `value` can use it as it used an object of an `old` class.

        A value that `is_parsed` from a text is of some built-in class, even if none is declared.
        """
        new = self.classes(value)
        if old and new and all(not old.isdisjoint(self._index.classes(each)) for each in new):
            return True
        if isinstance(self._source.parent(value), ast.Expr):
            return True
        needs = [self._need(place) for place in uses(self._source, value) or [value]]
        if new is None:
            return not is_parsed or all(map(_PLAIN_DATA.__contains__, filter(None, needs)))
        if old and None in needs:  # it goes where an object of the old class is expected
            return False
        return all(self._index.member(each, name) for each in new for name in filter(None, needs))

    def _need(self, use: ast.expr) -> str | None:
        """The attribute that the code asks of a value there; None if it is only handed on."""
        match self._source.parent(use):
            case ast.Attribute(attr=name):
                return name
            case ast.Subscript(value) if value is use:
                return "__getitem__"
            case ast.Call(function) if function is use:
                return "__call__"
            case ast.For() | ast.comprehension() | ast.Starred():
                return "__iter__"
            case ast.Assign([ast.Tuple() | ast.List()]):
                return "__iter__"
            case ast.Compare(_, [ast.In() | ast.NotIn()], [container]) if container is use:
                return "__contains__"
            case ast.Return() if around := self._source.function(use):
                return self._marker(around.returns)
        return next(self._needs_of_callee(use), None)

    def _needs_of_callee(self, use: ast.expr) -> Iterator[str]:
        call = passed_to(self._source, use)
        for overload in self._overloads(call) if call else ():
            bound = (call and _bound(overload, call)) or {}
            for each in (n for n in ast.walk(overload.node.args) if isinstance(n, ast.arg)):
                if bound.get(each.arg) is use and (name := self._marker(each.annotation)):
                    yield name

    def _marker(self, annotation: ast.expr | None) -> str | None:
        """A method that all values of an annotated container have."""
        name = last_name(getattr(annotation, "value", annotation)) if annotation else ""
        is_container = name.lower() in ("dict", "list", "set", "str", "tuple")
        return "__iter__" if is_container else _PROTOCOLS.get(name)

    def _overloads(self, call: ast.Call) -> list[Callee]:
        """Empty unless the signatures of all that it may call are known."""
        inference = Inference(self._index)
        values = inference.of(self._source, call.func)
        classes = {each for each in values if isinstance(each, ClassSymbol)}
        for each in classes:
            own = "__new__" if self._index.bound(each.path, f"{each.name}.__new__") else "__init__"
            values = (values - {each}) | inference.attribute([Instance(each)], own)
        callees = [each for each in values if isinstance(each, Callee)]
        in_order = sorted(callees, key=lambda each: ast.dump(each.node.args))
        return in_order if len(callees) == len(values) else []


def as_written(call: ast.Call) -> Arguments:
    return {str(at): each for at, each in enumerate(call.args)} | {
        each.arg or "**": each.value for each in call.keywords
    }


def _bound(callee: Callee, call: ast.Call) -> Arguments | None:
    """None if Python would refuse the call."""
    listed = callee.node.args
    positional = [each.arg for each in (*listed.posonlyargs, *listed.args)]
    implicit = positional[:1] if callee.receiver and positional[:1] in (["self"], ["cls"]) else []
    places = dict(enumerate(positional[len(implicit) :]))
    bound = {places.get(at, str(at)): each for at, each in enumerate(call.args)}
    named = {each.arg: each.value for each in call.keywords if each.arg}
    allowed = {each.arg for each in (*listed.args, *listed.kwonlyargs)}
    optional = {each.arg for each, default in defaults(listed) if default}
    fits = (
        (listed.vararg or len(call.args) <= len(places))
        and (listed.kwarg or named.keys() <= allowed)
        and bound.keys().isdisjoint(named)
        and {*positional, *allowed} <= {*bound, *named, *optional, *implicit}
    )
    return bound | named if fits else None
