"""What a name means outside the function that uses it: globals, imports and classes."""

import builtins
from pathlib import Path

from wellform.python.analyzers.flow.domain.values import (
    LOST,
    NOTHING,
    UNKNOWN,
    Origin,
    Value,
    join,
    join_all,
)
from wellform.python.analyzers.flow.interpreter.frame import Frame
from wellform.python.analyzers.flow.summaries import Global, Lineage, Member, Written
from wellform.python.semantics.index.symbols import ClassSymbol, Instance, ModuleSymbol

_BUILTINS = frozenset(dir(builtins))
_MAX_PACKAGE_DEPTH = 8


def global_value(frame: Frame, name: str) -> Value:
    """An undefined name is taken for a missing import, as in a snippet."""
    if frame.codebase.units(frame.path, name):
        return _variable(frame, frame.path, name)
    if name in _BUILTINS:
        return frame.library.value(f"builtins.{name}")
    return _from_stars(frame, frame.path, name) or frame.library.value(name)


def imported_module(frame: Frame, name: str, whole: str) -> Value:
    """The module `name`, of which the import loads `whole`. It may be a namespace package."""
    if name.startswith(".") or any(frame.codebase.module(frame.path, n) for n in {name, whole}):
        return Value(origins=(ModuleSymbol(frame.path, name),))
    value, *inner = name.split(".")
    for part in inner:  # a package above it may be an alias
        value = f"{frame.library.value(value).origins[0]}.{part}"
    return frame.library.value(value)


def module_member(frame: Frame, module: ModuleSymbol, name: str) -> Value:
    codebase, importer = frame.codebase, module.importer
    path, inner = codebase.module(importer, module.name), submodule(module.name, name)
    is_own_import = path == frame.path and not frame.in_function
    if path and not is_own_import and codebase.units(path, name):
        return _variable(frame, path, name)
    if codebase.module(importer, inner) or (not path and inner.count(".") < _MAX_PACKAGE_DEPTH):
        return Value(origins=(ModuleSymbol(importer, inner),))
    return (path and _from_stars(frame, path, name)) or UNKNOWN


def submodule(package: str, name: str) -> str:
    return package + "." * (not package.endswith(".")) + name


def lineage(frame: Frame, of: ClassSymbol) -> tuple[Origin, ...]:
    return frame.ask(Lineage(of)).result.origins


def library_bases(frame: Frame, of: ClassSymbol) -> list[str]:
    return frame.ask(Lineage(of)).result.names


def member(frame: Frame, of: ClassSymbol | Instance, name: str) -> Value | None:
    """None if neither the class nor its bases in the project have it."""
    owner, is_super = (of.of, of.is_super) if isinstance(of, Instance) else (of, False)
    found = frame.ask(Member(owner.path, owner.name, name, is_super)).result
    if found is NOTHING:
        return None
    return _with_writes(frame, found, Written(owner.path, owner.name, name))


def _variable(frame: Frame, path: Path, name: str) -> Value:
    value = frame.ask(Global(path, name)).result
    is_written = LOST in value.origins and frame.codebase.units(path, f"{name}:=")
    return _with_writes(frame, value, Written(path, "", name)) if is_written else value


def _with_writes(frame: Frame, value: Value, question: Written) -> Value:
    if frame.is_shallow or LOST not in value.origins:
        return value
    return join(value, frame.ask(question).result)


def _from_stars(frame: Frame, path: Path, name: str) -> Value | None:
    if not frame.codebase.units(path, "*"):
        return None
    found = frame.ask(Global(path, f"*{name}")).result
    return None if found is NOTHING else found


def starred(frame: Frame, module: str, name: str) -> Value:
    """What `from module import *` brings in under `name`."""
    if path := frame.codebase.module(frame.path, module):
        if frame.codebase.units(path, name):
            return _variable(frame, path, name)
        return join_all([_from_stars(frame, path, name)])
    return NOTHING if module.startswith(".") else frame.library.value(f"{module}.{name}")
