"""Where the stubs of the standard library and the installed packages are."""

import os
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

_ENVIRONMENTS = (".venv", "venv", "env")
_LAYOUTS = ("lib/python*/site-packages", "Lib/site-packages")


def site_packages(root: Path) -> list[Path]:
    """That of the environment in the project's root, or else of the one that is active."""
    environments = [root / name for name in _ENVIRONMENTS]
    environments += map(Path, filter(None, map(os.getenv, ("VIRTUAL_ENV", "CONDA_PREFIX"))))
    found = (folder for each in environments for layout in _LAYOUTS for folder in each.glob(layout))
    return [*found][:1]


@cache
def standard_stubs() -> Path:
    """Jedi's copy of typeshed."""
    return Path(str(distribution("jedi").locate_file("jedi/third_party/typeshed/stdlib")))


def is_standard(path: Path) -> bool:
    """Whether it is a stub of the standard library."""
    return path.suffix == ".pyi" and path.is_relative_to(standard_stubs())


def installed_module(folder: Path, dotted: str) -> Path | None:
    """A stub comes first, since it shows what compiled and generated code has."""
    package, *inner = dotted.split(".")
    stems = (folder.joinpath(each, *inner) for each in (f"{package}-stubs", package))
    names = ("{}/__init__.pyi", "{}.pyi", "{}/__init__.py", "{}.py")
    paths = (Path(name.format(stem)) for stem in stems for name in names)
    return next(filter(os.path.isfile, paths), None)
