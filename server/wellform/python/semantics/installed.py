"""Where the stubs of the standard library and the installed packages are."""

import os
from functools import cache
from importlib.metadata import distribution
from itertools import islice
from pathlib import Path

_ENVIRONMENTS = (".venv", "venv", "env")
_TYPESHED = "jedi/third_party/typeshed/stdlib"
_LAYOUTS = ("lib/python*/site-packages", "Lib/site-packages")


def libraries(root: Path | None) -> tuple[Path, ...]:
    """The standard stubs, and the packages of the environment in `root` or else the active one."""
    if root is None:
        return (_standard_stubs(),)
    environments = [root / name for name in _ENVIRONMENTS]
    environments += map(Path, filter(None, map(os.getenv, ("VIRTUAL_ENV", "CONDA_PREFIX"))))
    found = (folder for each in environments for layout in _LAYOUTS for folder in each.glob(layout))
    return _standard_stubs(), *islice(found, 1)


@cache
def _standard_stubs() -> Path:
    """Jedi's copy of typeshed."""
    return Path(str(distribution("jedi").locate_file(_TYPESHED)))


def is_standard(path: Path) -> bool:
    """Whether it is a stub of the standard library. The light form, which has none, may ask too."""
    return path.suffix == ".pyi" and f"/{_TYPESHED}/" in path.as_posix()
