"""The Python versions and the dependencies that a project declares. No file is run."""

import ast
import re
import tomllib
from collections.abc import Callable, Iterable, Mapping
from configparser import ConfigParser
from configparser import Error as IniError
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from wellform.core.errors import SourceError
from wellform.core.roots import project_root
from wellform.python.files.source_file import SourceFile
from wellform.python.syntax.grammar import parse

_STARTERS = ("pyproject.toml", "setup.cfg", "setup.py", "Dockerfile", "Procfile")
_REQUIREMENT = re.compile(r"\s*(\w[\w.-]*)\s*(?:\[.*?\])?([^;#]*)")
_LOWER_BOUND = re.compile(r"(?:^|[,|])\s*(?:>=?|~=?|===?|\^)?\s*(\d+(?:\.\d+)*)")


@dataclass(frozen=True)
class Manifest:
    requirements: Mapping[str, str] = field(default_factory=dict)
    """The versions that each package may have, by its name in lower case. `python` is one."""
    entry_points: frozenset[tuple[str, str]] = frozenset()
    """Each `module:name` that its files mention, with the last part of the module's name."""

    @classmethod
    def of(cls, path: Path) -> Self:
        """Read the nearest folder that declares anything, up to the project's root."""
        root, points = project_root(path), set[tuple[str, str]]()
        for folder in path.parents:
            lines: list[str] = []
            for name, read in _READERS.items():
                # A damaged file declares nothing, and what is not declared proves nothing.
                with suppress(*_DAMAGE):
                    lines += read(folder / name) if (folder / name).is_file() else ()
            found = filter(None, map(_REQUIREMENT.match, lines))
            requirements = {each[1].lower().replace("_", "-"): each[2] for each in found}
            points |= {each for name in _STARTERS for each in _entry_points(folder / name)}
            if requirements:
                return cls(requirements, frozenset(points))
            if folder == root:
                break
        return cls({}, frozenset(points))

    @property
    def oldest_python(self) -> tuple[int, ...] | None:
        bounds = _LOWER_BOUND.findall(self.requirements.get("python", ""))
        return min((tuple(map(int, bound.split("."))) for bound in bounds), default=None)

    def supports_python_before(self, *version: int) -> bool:
        return self.oldest_python is not None and self.oldest_python < version


def _entry_points(path: Path) -> list[tuple[str, str]]:
    with suppress(*_DAMAGE):
        return re.findall(r"\b(\w+):(\w+)", path.read_text("utf-8")) if path.is_file() else []
    return []


def _pyproject(path: Path) -> Iterable[str]:
    tables = tomllib.loads(path.read_text("utf-8-sig"))
    project, poetry = tables.get("project", {}), tables.get("tool", {}).get("poetry", {})
    yield from (f"python {each}" for each in filter(None, [project.get("requires-python")]))
    yield from map(str, project.get("dependencies", ()))
    for name, wanted in poetry.get("dependencies", {}).items():
        if not isinstance(wanted, dict) or not wanted.get("optional"):
            yield f"{name} {wanted.get('version', '') if isinstance(wanted, dict) else wanted}"


def _setup_cfg(path: Path) -> Iterable[str]:
    parser = ConfigParser(interpolation=None)
    parser.read(path, "utf-8-sig")
    yield from parser.get("options", "install_requires", fallback="").splitlines()
    yield f"python {parser.get('options', 'python_requires')}"


def _setup_py(path: Path) -> Iterable[str]:
    for node in ast.walk(parse(SourceFile.read(path).text)):
        match node:
            case ast.keyword("python_requires", ast.Constant(str(versions))):
                yield f"python {versions}"
            case ast.keyword("install_requires", ast.List(items) | ast.Tuple(items)):
                yield from (str(item.value) for item in items if isinstance(item, ast.Constant))


def _requirements(path: Path) -> Iterable[str]:
    return path.read_text("utf-8-sig").splitlines()


_READERS: dict[str, Callable[[Path], Iterable[str]]] = {
    "requirements/base.txt": _requirements,
    "requirements.txt": _requirements,
    "setup.py": _setup_py,
    "setup.cfg": _setup_cfg,
    "pyproject.toml": _pyproject,
}
FILES = tuple({*_READERS, *_STARTERS})
"""All that it may read in a folder."""
_DAMAGE = (OSError, ValueError, TypeError, AttributeError, SyntaxError, SourceError, IniError)
