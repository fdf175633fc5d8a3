"""Follow a module-level name through imports to where it is defined."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from wellform.python.semantics.import_resolver import ImportResolver
from wellform.python.semantics.namespace import Namespace
from wellform.python.semantics.project import Project


class Symbol(NamedTuple):
    path: Path
    name: str
    """Empty for the module itself."""


def definitions(project: Project, symbol: Symbol) -> set[Symbol]:
    """Those in the project. There are several if the name is bound twice, as with a fallback."""
    resolver, found, seen, agenda = ImportResolver(project.files), set(), set(), [symbol]
    while agenda:
        if (step := agenda.pop()) not in seen and (own := project.fact(Namespace.of, step.path)):
            seen.add(step)
            if not step.name or step.name in own.defined:
                found.add(step)
            if step.name:
                agenda += _imported(project, resolver, step, own)
                agenda += _submodule(resolver, step, own)
    return found


def _imported(
    project: Project, resolver: ImportResolver, symbol: Symbol, own: Namespace
) -> Iterator[Symbol]:
    """One step back along each import that may bind the name."""
    for each in (each for each in own.imports if each.binds in (symbol.name, "*")):
        module = resolver.module(symbol.path, each.module)
        if module is None:
            if in_namespace_package := resolver.submodule(symbol.path, each):
                yield Symbol(in_namespace_package, "")
        elif each.member != "*":
            yield Symbol(module, each.member)
        elif (other := project.fact(Namespace.of, module)) and other.exports(symbol.name):
            yield Symbol(module, symbol.name)


def _submodule(resolver: ImportResolver, symbol: Symbol, own: Namespace) -> Iterator[Symbol]:
    """A package's file of that name. `from .x import x` hides it; `from . import x` does not."""
    path, name = symbol
    origins = {resolver.module(path, each.module) for each in own.imports if each.binds == name}
    is_hidden = name in own.defined or bool(origins - {path})
    if path.name == "__init__.py" and not is_hidden and (file := resolver.module(path, f".{name}")):
        yield Symbol(file, "")
