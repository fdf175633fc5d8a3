"""What an expression is, traced through imports, aliases, variables and annotations.

An origin reads like code: `sqlite3.connect().cursor()`. It starts with `?` where the trail is lost,
or with `<own>` if it had led into a class or another file of the project. Only a `ProjectFile` is
followed into other files.
"""

import ast
from collections.abc import Iterable

from wellform.python.facts import Facts
from wellform.python.semantics.index.codebase import NOWHERE, Codebase
from wellform.python.semantics.index.names import Index
from wellform.python.semantics.index.symbols import UNKNOWN
from wellform.python.semantics.inference import OWN, Callee, Inference
from wellform.python.semantics.project import Project
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.source import Source

_NO_PROJECT = Project(facts=Facts(1_000_000), trees=Facts(1_000_000))


def origin(source: Source, node: ast.expr) -> str:
    """The origin of `node`, if it can have only one."""
    found = origins(source, node)
    return found.pop() if len(found) == 1 else UNKNOWN


def origins(source: Source, node: ast.expr) -> set[str]:
    """Trace every origin of `node`. An import with a fallback, for example, gives two."""
    inference = _inference(source)
    found = {each if isinstance(each, str) else OWN for each in inference.of(source, node)}
    lost = OWN if inference.met_own_code else UNKNOWN
    return {each.replace(UNKNOWN, lost) for each in found} or {lost}


def callees(source: Source, node: ast.expr) -> list[Callee]:
    """The project's functions that `node` may be; none if it may be anything else."""
    found = _inference(source).of(source, node)
    functions = [each for each in found if isinstance(each, Callee)]
    return functions if len(functions) == len(found) else []


def may_be_none(source: Source, node: ast.expr) -> bool:
    """Whether `None`, which `origins` passes over, is among the values that can be seen."""
    inference = _inference(source)
    inference.of(source, node)
    return inference.met_none


def imported(source: Source, alias: ast.alias) -> str:
    """The module or member that an import loads."""
    statement = source.parent(alias)
    if isinstance(statement, ast.ImportFrom):
        return f"{'.' * statement.level}{statement.module or ''}.{alias.name}"
    return alias.name


def imported_modules(source: Source, aliases: Iterable[ast.alias] | None = None) -> set[str]:
    """All that the file imports, or `aliases` do, with the packages above each."""
    chosen = source.every(ast.alias) if aliases is None else aliases
    names = (imported(source, alias).split(".") for alias in chosen)
    return {".".join(parts[:depth]) for parts in names for depth in range(1, len(parts) + 1)}


def bound(source: Source, alias: ast.alias) -> str:
    """What the name that an import binds stands for: `import a.b` binds only `a`."""
    is_plain = isinstance(source.parent(alias), ast.Import) and not alias.asname
    return alias.name.partition(".")[0] if is_plain else imported(source, alias)


def _inference(source: Source) -> Inference:
    """A new one for each question, since another file's buffer may have changed."""
    project, path = _NO_PROJECT, NOWHERE
    if isinstance(source, ProjectFile):
        project, path = source.project, source.path or NOWHERE
    return Inference(Index(Codebase(project, path, source.text)), with_subclasses=True)
