"""Who can send the request that a flow starts at, and what they can put into it."""

import ast
import re
from collections.abc import Iterator
from itertools import takewhile

from wellform.core.findings import Finding, Step, StepKind
from wellform.python.files.conventions import is_template
from wellform.python.semantics.calls import last_name, string
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.scopes import Function

_FOR_OPERATORS = re.compile(r"admin|superuser|(?<![a-z])ip_", re.IGNORECASE)
_SEES_ANY_PATH = re.compile(
    r"40\d|50\d|error|exception|not_?found|middleware|process_|before_|after_|catch|fallback",
    re.IGNORECASE,
)
_FREE_PART = re.compile(r"<(?!int:|float:|uuid:|slug:)|\{|\.[*+]")


def is_from_an_operator(source: ProjectFile, finding: Finding) -> bool:
    """Whether a decorator or a base of the view admits only administrators or chosen machines.

    For stored data, that is the view that writes it.
    """
    stores = StepKind.STORED, StepKind.CHECKED_AND_STORED
    steps = takewhile(lambda step: step.kind not in stores, finding.trace)
    owners = (each for step in steps for each in _around(source, step))
    marks = (
        mark for each in owners for mark in (*each.decorator_list, *getattr(each, "bases", ()))
    )
    # A route's own decorator only names a place, as `@admin.route("/admin")` does.
    guards = (each for each in marks if not _paths(each))
    return any(_FOR_OPERATORS.search(ast.unparse(each)) for each in guards)


def has_a_fixed_path(source: ProjectFile, finding: Finding) -> bool:
    """Whether nothing shows that the view's route has a part that takes any text."""
    assert finding.span
    owners = list(_around(source, Step(None, finding.span, "")))
    for owner in owners:
        names = (owner.name, *map(ast.unparse, owner.decorator_list))
        if any(map(_SEES_ANY_PATH.search, names)):
            return False
        if paths := [path for each in owner.decorator_list for path in _paths(each)]:
            return not any(map(_FREE_PART.search, paths))
        if isinstance(owner, Function) and _follows_the_request(owner):
            return False
    return bool(owners)


def _follows_the_request(function: Function) -> bool:
    """Whether a parameter stands after the request, as those of a route do."""
    names = [each.arg for each in function.args.args]
    return "request" in names[:-1]


def _paths(decorator: ast.expr) -> list[str]:
    called = getattr(decorator, "func", decorator)
    is_route = re.fullmatch("route|get|post|put|patch|delete", last_name(called))
    return [string(each) or "<>" for each in getattr(decorator, "args", ())[:1] if is_route]


def _around(source: ProjectFile, step: Step) -> Iterator[Function | ast.ClassDef]:
    """The functions and classes that hold a step, from the inside out."""
    if not (step.path and is_template(step.path)):
        file = source.file(step.path)
        for node in file.on_line(step.span.start.line)[-1:]:
            yield from (n for n in file.ancestors(node) if isinstance(n, Function | ast.ClassDef))
