"""What a name can stand for in the project's own code."""

from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from wellform.python.semantics.index.units import Unit


class Role(Enum):
    FUNCTION = auto()
    METHOD = auto()
    CLASS_METHOD = auto()
    PROPERTY = auto()


@dataclass(frozen=True, slots=True)
class FunctionSymbol:
    unit: Unit
    position: tuple[int, int] | None = None
    """The line and column of a function or lambda that is nested in the unit."""
    role: Role = Role.FUNCTION


@dataclass(frozen=True, slots=True)
class ClassSymbol:
    path: Path
    name: str


@dataclass(frozen=True, slots=True)
class Instance:
    of: ClassSymbol
    is_super: bool = False
    """Attributes are looked up in the class's bases. The object's own origins follow this one."""


@dataclass(frozen=True, slots=True)
class ModuleSymbol:
    importer: Path
    name: str
