"""What a name can stand for. Symbols are plain data, and equal if their fields are."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from wellform.python.semantics.index.units import Unit, qualified

UNKNOWN = "?"
_DECORATOR = re.compile(r"^[ \t]*@[\w.]*?(staticmethod|classmethod|property|setter)\b", re.M)
_DEF = re.compile(r"^[ \t]*(?:async[ \t]+)?def\b", re.M)


class FunctionKind(Enum):
    FUNCTION = auto()
    METHOD = auto()
    CLASS_METHOD = auto()
    PROPERTY = auto()


@dataclass(frozen=True, slots=True)
class FunctionSymbol:
    unit: Unit
    position: tuple[int, int] | None = None
    """The line and column of a function or lambda that is nested in the unit."""
    role: FunctionKind = FunctionKind.FUNCTION


@dataclass(frozen=True, slots=True)
class ClassSymbol:
    path: Path
    name: str


@dataclass(frozen=True, slots=True)
class Instance:
    of: ClassSymbol
    is_super: bool = False
    """Attributes are looked up in the class's bases. The object's own origins follow this one."""
    is_open: bool = False
    """It was declared and not made here, so its class may be a subclass."""


@dataclass(frozen=True, slots=True)
class ModuleSymbol:
    path: Path
    """For a namespace package, the `__init__.py` that it lacks."""


@dataclass(frozen=True, slots=True)
class VariableSymbol:
    path: Path
    name: str
    """`name` in a module, or `Class.name` in the body of a class."""


Symbol = ModuleSymbol | ClassSymbol | FunctionSymbol | VariableSymbol | str
"""A string is `UNKNOWN`, or the dotted name of something whose source is not at hand."""

_ROLES = {
    "staticmethod": FunctionKind.FUNCTION,
    "classmethod": FunctionKind.CLASS_METHOD,
    "property": FunctionKind.PROPERTY,
}


def defined_by(unit: Unit) -> ClassSymbol | FunctionSymbol | None:
    """None for a statement that is no definition, and for a property's setter."""
    if unit.is_class:
        return ClassSymbol(unit.path, qualified(unit.owner, unit.name))
    role = role_of(unit) if unit.name else None
    return role and FunctionSymbol(unit, None, role)


def dotted_path(symbol: FunctionSymbol | ClassSymbol) -> str:
    """Its file's whole path and then its name, with dots. Any name for it is an ending of this."""
    if isinstance(symbol, ClassSymbol):
        path, inner = symbol.path, [symbol.name]
    else:
        path, inner = symbol.unit.path, [symbol.unit.owner, symbol.unit.name]
        if symbol.position:
            inner.append("<locals>")
    parts = (*path.with_suffix("").parts[1:], *inner)
    return ".".join(each for each in parts if each not in ("", "__init__"))


def role_of(function: Unit) -> FunctionKind | None:
    """None for a property's setter."""
    header = _DEF.search(function.text)
    if decorator := _DECORATOR.search(function.text, 0, header.start() if header else 0):
        return _ROLES.get(decorator[1])
    return FunctionKind.METHOD if function.owner else FunctionKind.FUNCTION
