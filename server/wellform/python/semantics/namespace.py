"""What a module defines at its top level, and what it imports."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from wellform.python.semantics.calls import string
from wellform.python.semantics.scopes import Scopes
from wellform.python.syntax.grammar import statements


@dataclass(frozen=True, slots=True)
class Import:
    module: str
    """As it is written, with the dots of a relative import."""
    member: str = ""
    """The name after `from module import`, or `*`. Empty for `import module`."""
    binds: str = ""
    """The module-level name that stands for this import, if there is one."""


@dataclass(frozen=True)
class Namespace:
    defined: frozenset[str] = frozenset()
    """The module-level names that something other than an import binds."""
    imports: tuple[Import, ...] = ()
    """Those in functions too."""
    public: frozenset[str] | None = None
    """`__all__`, if it is written out as one list of strings."""

    @classmethod
    def of(cls, module: ast.Module) -> Self:
        scopes = Scopes(module)
        bindings = {name: scopes.variable(name, module).bindings for name in scopes.globals()}
        defined = (n for n, own in bindings.items() if any(type(b) is not ast.alias for b in own))
        return cls(frozenset(defined), tuple(_imports(module, scopes)), _public(module, scopes))

    def exports(self, name: str) -> bool:
        """Whether `import *` may take `name`."""
        return not name.startswith("_") if self.public is None else name in self.public


def _imports(module: ast.Module, scopes: Scopes) -> Iterator[Import]:
    def global_name(name: str, alias: ast.alias) -> str:
        return name if scopes.variable(name, alias).scope is module else ""

    for node in statements(module):
        if isinstance(node, ast.ImportFrom):
            origin = "." * node.level + (node.module or "")
            yield from (
                Import(origin, a.name, global_name(a.asname or a.name, a)) for a in node.names
            )
        elif isinstance(node, ast.Import):
            for alias in node.names:
                # `import a.b` binds `a`, which `import a.b as c` does not.
                package = alias.name if alias.asname else alias.name.partition(".")[0]
                yield Import(package, binds=global_name(alias.asname or package, alias))
                if package != alias.name:
                    yield Import(alias.name)


def _public(module: ast.Module, scopes: Scopes) -> frozenset[str] | None:
    variable = scopes.variable("__all__", module)
    for node in module.body if not variable.reads else ():
        match node:
            case ast.Assign([name], ast.List(items) | ast.Tuple(items)) | ast.AnnAssign(
                name, _, ast.List(items) | ast.Tuple(items)
            ):
                if variable.bindings == [name] and all(map(string, items)):
                    return frozenset(filter(None, map(string, items)))
    return None
