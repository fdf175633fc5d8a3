"""One analyzer a file or folder. `checker.py` lists them."""

import sys
from importlib.util import LazyLoader, find_spec, module_from_spec


def _import_lazily(name: str) -> None:
    """Put off running a module until one of its attributes is read."""
    if name not in sys.modules and (spec := find_spec(name)) and spec.loader:
        spec.loader = LazyLoader(spec.loader)
        spec.loader.exec_module(module := module_from_spec(spec))
        package, _, own = name.rpartition(".")
        sys.modules[name] = vars(sys.modules[package])[own] = module


# Bandit imports it for its own command's progress bar, which costs as much as the rest of Bandit.
_import_lazily("rich.progress")
