"""A project's own Bandit settings, so that the editor agrees with its CI."""

import configparser
import json
import re
import tomllib
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, Self

from wellform.core.errors import WellformError


@dataclass(frozen=True)
class BanditConfig:
    root: Path | None = None
    options: dict[str, Any] = field(default_factory=dict)
    """In the form of `[tool.bandit]`."""

    @classmethod
    def of(cls, path: Path | None) -> Self:
        """Read the nearest folder above `path` with `.bandit` or `[tool.bandit]`."""
        for folder in path.absolute().parents if path else ():
            options = _from_pyproject(folder / "pyproject.toml")
            for key, values in _from_ini(folder / ".bandit").items():
                options[key] = [*options.get(key, []), *values]
            if options:
                return cls(folder, options)
        return cls()

    @property
    def key(self) -> str:
        return json.dumps(self.options, sort_keys=True, default=str)

    def excludes(self, path: Path | None) -> bool:
        """Match as `bandit -r .` does in the project's root: by glob, or by part of the path."""
        if self.root is None or path is None:
            return False
        relative = path.absolute().relative_to(self.root).as_posix()
        return any(
            pattern in f"./{relative}"
            or fnmatch(f"./{relative}", pattern)
            or fnmatch(relative, pattern)
            for pattern in self.options.get("exclude_dirs", [])
        )


def _from_pyproject(path: Path) -> dict[str, Any]:
    if not path.is_file():
        return {}
    try:
        options = dict(tomllib.loads(path.read_text("utf-8-sig")).get("tool", {}).get("bandit", {}))
    except (OSError, ValueError, TypeError, AttributeError):
        return {}  # reading the settings reports a damaged pyproject.toml
    for key in ("skips", "tests", "exclude_dirs"):
        values = options.get(key, [])
        if not isinstance(values, list) or not all(isinstance(value, str) for value in values):
            raise WellformError(f"{path}: tool.bandit.{key} must be a list of strings")
    return options


def _from_ini(path: Path) -> dict[str, list[str]]:
    if not path.is_file():
        return {}
    parser = configparser.ConfigParser(interpolation=None)
    try:
        parser.read_string(path.read_text("utf-8-sig"), str(path))
    except (OSError, ValueError, configparser.Error) as error:
        cause = str(error).partition("\n")[0]
        raise WellformError(f"{path} is not an INI file with a [bandit] section: {cause}") from None
    names = {"skips": "skips", "tests": "tests", "exclude": "exclude_dirs"}
    return {
        option: re.findall(r"[^\s,'\"\[\]][^,'\"\n\]]*(?<!\s)", parser["bandit"][name])
        for name, option in names.items()
        if parser.has_option("bandit", name)
    }
