"""All the attributes that an owner has and all the arguments that it takes, where that is sure."""

import abc
import builtins
import enum
import pkgutil
import sys
import typing
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from inspect import Parameter, Signature
from pathlib import Path
from types import ModuleType

from wellform.python.semantics import declarations
from wellform.python.semantics.declarations import Body, Callee, Declaration, Returned, Typed
from wellform.python.semantics.import_resolver import ImportResolver
from wellform.python.semantics.installed import installed_module, site_packages, standard_stubs
from wellform.python.semantics.missing_imports import standard_module
from wellform.python.semantics.namespace import Import
from wellform.python.semantics.project import Project

_MOST_STEPS = 300
"""For one question. It also ends a cycle of imports or of bases."""
_PLAIN_BASES: dict[object, Sequence[str]] = {
    **dict.fromkeys((object, abc.ABC, typing.Generic, typing.Protocol), ()),
    **dict.fromkeys((enum.Enum, enum.IntEnum, enum.StrEnum), ("name", "value")),
    typing.NamedTuple: (*dir(tuple), "_asdict", "_field_defaults", "_fields", "_make", "_replace"),
}
"""Each with what it gives that `dir` does not list."""


@dataclass(frozen=True)
class Module:
    path: Path
    body: Body


@dataclass(frozen=True)
class Class:
    """Or an instance of it. Their attributes are not told apart."""

    module: Module
    body: Body
    is_instance: bool = False


@dataclass(frozen=True)
class Function:
    module: Module
    declared: Callee


@dataclass(frozen=True)
class Standard:
    """Something from the standard library, or an instance of it."""

    value: object
    is_instance: bool = False


Owner = Module | Class | Function | Standard | None


class Members:
    """Serves one request, since it remembers what it has read."""

    def __init__(self, project: Project, root: Path) -> None:
        self._resolver = ImportResolver(project.files)
        self._read = cache(partial(project.fact, declarations.of_module, if_whole=True))
        self._site_packages = cache(partial(site_packages, root))
        self._submodules = cache(_submodules)
        self._steps = 0

    def after(self, dotted: str, module: Module, scopes: Sequence[Body]) -> set[str] | None:
        """What may follow `dotted` and a dot, inside these functions (innermost first)."""
        self._steps = _MOST_STEPS
        return self._names(self._evaluate(dotted, module, scopes))

    def signature(self, dotted: str, module: Module, scopes: Sequence[Body]) -> Signature | None:
        """What `dotted` may be called with. The standard library's vary between releases."""
        self._steps = _MOST_STEPS
        callee, holder = self._evaluate(dotted, module, scopes), dotted.rpartition(".")[0]
        if isinstance(callee, Class):  # `self` and `cls` may be of a subclass
            is_named = not callee.is_instance and dotted not in ("self", "cls")
            return self._constructor(callee) if is_named else None
        if isinstance(callee, Function) and callee.declared.takes_self and holder != "self":
            owner = self._evaluate(holder, module, scopes)
            return _signature(callee) if isinstance(owner, Class) and owner.is_instance else None
        return _signature(callee)

    def importable(self, name: str, importer: Path) -> set[str] | None:
        self._steps = _MOST_STEPS
        return self._names(self._module(name, importer))

    def _constructor(self, owner: Owner) -> Signature | None:
        names = self._names(owner)
        if not isinstance(owner, Class) or names is None or "__new__" in owner.body.names:
            return None
        if "__init__" in owner.body.names:
            return _signature(self._attribute(owner, "__init__"))
        if owner.body.is_dataclass:
            public = (each for each in names if each.isidentifier() and not each.startswith("__"))
            fields = (Parameter(each, Parameter.KEYWORD_ONLY, default=...) for each in public)
            return Signature([Parameter("__fields", Parameter.VAR_POSITIONAL), *fields])
        parents = self._parents(owner)
        return self._constructor(parents[0]) if len(parents) == 1 else None

    def _evaluate(self, dotted: str, module: Module, scopes: Sequence[Body] = ()) -> Owner:
        first, *attributes = dotted.split(".")
        owner: Owner = None
        if holder := next((each for each in scopes if first in each.names), None):
            owner = self._meaning(holder.names[first], module, scopes)
        elif first in module.body.names or module.body.bases:
            owner = self._attribute(module, first)
        elif hasattr(builtins, first):
            owner = Standard(getattr(builtins, first))
        for name in attributes:
            owner = self._attribute(owner, name)
        return owner

    def _meaning(self, declared: Declaration, module: Module, scopes: Sequence[Body] = ()) -> Owner:
        self._steps -= 1
        match declared if self._steps > 0 else None:
            case Import(name, member):
                found = self._module(name, module.path)
                is_own = isinstance(found, Module) and found.path == module.path
                if member and (found is None or is_own):  # it can only be a file of the package
                    return self._module(name + "." * (not name.endswith(".")) + member, module.path)
                return self._attribute(found, member) if member else found
            case Typed(name):
                return _instance(self._evaluate(name, module, scopes))
            case Returned(name):
                callee = self._evaluate(name, module, scopes)
                if isinstance(callee, Function):
                    return self._meaning(callee.declared.returns, callee.module)
                is_factory = isinstance(callee, Class) and "__new__" in callee.body.names
                return None if is_factory else _instance(callee)
            case Callee() as function:
                return Function(module, function)
            case Body() as body:
                return Class(module, body)
        return None

    def _module(self, name: str, importer: Path) -> Owner:
        folders = [each for each in importer.parents if each.name == "site-packages"]
        dotted = name.lstrip(".")
        if folders and (level := len(name) - len(dotted)):
            package = importer.relative_to(folders[0]).parts[:-level]
            name = dotted = ".".join(filter(None, (*package, dotted))).replace("-stubs", "")
        path = None if folders else self._resolver.module(importer.parent, name)
        if path is None and name.partition(".")[0] in sys.stdlib_module_names:
            return Standard(found) if (found := standard_module(name)) else None
        if path is None and name == dotted:
            paths = (installed_module(each, name) for each in folders or self._site_packages())
            path = next(paths, None)
        return Module(path, body) if path and (body := self._read(path)) else None

    def _attribute(self, owner: Owner, name: str) -> Owner:
        match owner:
            case Standard(ModuleType() as module):
                return Standard(vars(module)[name]) if name in vars(module) else None
            case Module(_, body) if name in body.names:
                return self._meaning(body.names[name], owner)
            case Module(path, _) if path.stem == "__init__" and name in self._submodules(path):
                return self._module(f".{name}", path)
            case Module():
                others = (self._attribute(each, name) for each in self._parents(owner))
                return next(filter(None, others), None)
            case Class(module, body) if name in body.names and self._names(owner):
                return self._meaning(body.names[name], module)
            case Class() if self._names(owner):
                parents = [p for p in self._parents(owner) if name in (self._given_by(p) or ())]
                return self._attribute(parents[0], name) if len(parents) == 1 else None
        return None

    def _names(self, owner: Owner) -> set[str] | None:
        if isinstance(owner, Standard):
            own = _standard_names(owner)
            return own and own | self._on_other_systems(owner.value)
        if not isinstance(owner, Module | Class) or owner.body.is_open:
            return None
        names = set(owner.body.names)
        if isinstance(owner, Class) and not owner.is_instance:
            names.update(dir(abc.ABCMeta))
        if isinstance(owner, Module) and owner.path.stem == "__init__":
            names |= self._submodules(owner.path)
        for parent in self._parents(owner):
            if (inherited := self._given_by(parent)) is None:
                return None
            names |= inherited
        return names

    def _given_by(self, parent: Owner) -> set[str] | None:
        return _inherited(parent) if isinstance(parent, Standard) else self._names(parent)

    def _on_other_systems(self, value: object) -> set[str]:
        """A stub also has the names of other platforms, and of other releases of Python."""
        name = value.__name__ if isinstance(value, ModuleType) else ""
        stub = name and installed_module(standard_stubs(), name)
        return set(body.names) if stub and (body := self._read(stub)) else set()

    def _parents(self, owner: Module | Class) -> list[Owner]:
        """A class's bases, or the modules from which a module imports everything."""
        self._steps -= 1
        if self._steps <= 0:
            return [None]
        if isinstance(owner, Module):
            return [self._module(each, owner.path) for each in owner.body.bases]
        return [self._evaluate(each, owner.module) for each in owner.body.bases]


def _signature(callee: Owner) -> Signature | None:
    return Signature(callee.declared.parameters) if isinstance(callee, Function) else None


def _instance(of: Owner) -> Owner:
    if isinstance(of, Class) or (isinstance(of, Standard) and isinstance(of.value, type)):
        return None if of.is_instance else replace(of, is_instance=True)
    return None


def _submodules(package: Path) -> set[str]:
    folders = (each.name for each in package.parent.glob("*/") if each.name.isidentifier())
    stubs = (each.stem for each in package.parent.glob("*.pyi"))
    return {*(each.name for each in pkgutil.iter_modules([str(package.parent)])), *folders, *stubs}


def _standard_names(owner: Standard) -> set[str] | None:
    """An instance is known if it has no `__dict__`, and its class is not there to be subclassed."""
    value = owner.value
    if isinstance(value, ModuleType):
        inner = pkgutil.iter_modules(vars(value).get("__path__", []))
        return {*dir(value), *(each.name for each in inner)}
    if not isinstance(value, type) or value.__dictoffset__ or hasattr(value, "__getattr__"):
        return None
    is_general = value is object or value.__module__ in ("typing", "abc", "collections.abc", "ast")
    return None if is_general or value is super else set(dir(value))


def _inherited(base: Standard) -> set[str] | None:
    if isinstance(base.value, type) and base.value.__module__ == "builtins":
        return set(dir(base.value))
    extra = next((names for known, names in _PLAIN_BASES.items() if known is base.value), None)
    return _standard_names(base) if extra is None else {*dir(base.value), *extra}
