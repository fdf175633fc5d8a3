"""A project's own Bandit settings, read as `bandit -r .` reads them in the project's root."""

import configparser
import json
import os
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatch
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from bandit.core import config, extension_loader, test_set
from bandit.core.utils import ConfigError

from wellform.core.errors import WellformError

_LISTS = ("tests", "skips", "exclude_dirs", "include")
_YAML = re.compile(r"---|\w+:")
_UNSUPPORTED = ("baseline", "confidence", "level")
_toml = lru_cache(maxsize=16)(tomllib.loads)


@dataclass(frozen=True)
class BanditConfig:
    root: Path | None = None
    options: dict[str, Any] = field(default_factory=dict)
    """In the form of `[tool.bandit]`."""
    reads_nosec: bool = True
    warnings: tuple[str, ...] = ()
    """About settings that do nothing, in Bandit as here."""
    refusal: str = ""
    """Why the settings cannot be honoured. Every check then runs, on every file."""

    @classmethod
    def of(cls, path: Path | None) -> Self:
        """Read the nearest folder above `path` with `.bandit` or `[tool.bandit]`."""
        for folder, pyproject, ini in _places(path.absolute().parent) if path else ():
            try:
                table = _pyproject_table(pyproject)
                if table or os.path.lexists(ini):
                    return cls._read(folder, table)
            except (WellformError, ConfigError) as error:
                return cls(refusal=f"Bandit's settings in {folder} cannot be used: {error}")
        return cls()

    @classmethod
    def _read(cls, root: Path, table: object) -> Self:
        ini, warnings = _ini_section(root / ".bandit")
        if key := next(filter(ini.get, _UNSUPPORTED), None):
            raise WellformError(f"`{key}` in .bandit is not supported")
        if name := ini.get("configfile"):
            if not (root / name).is_file():
                raise WellformError(f"there is no file {name!r}")
            table = config.BanditConfig(str(root / name)).config
        options = _validated(table, ini.get("profile"))
        for key in ("tests", "skips"):
            options[key] += _items(ini, key)
        # Bandit takes what it finds as a folder for that folder's files, and the rest for text.
        folders = [each for each in _items(ini, "exclude") if each and os.path.isdir(root / each)]  # noqa: PTH112
        options["exclude_dirs"] += (
            f"{each.rstrip('/')}/*" if each in folders else each for each in _items(ini, "exclude")
        )
        _refuse_lost_checks(options["tests"], options["skips"])
        warnings += (
            f"{root}: Bandit has no check {c!r} to skip" for c in _unknown(options["skips"])
        )
        warnings += (
            f"{root / '.bandit'}: Bandit does not exclude the folder {each!r}; write './{each}'"
            for each in folders
            if not each.startswith(("./", "/"))
        )
        return cls(root, options, not ini.get("ignore-nosec"), tuple(warnings))

    @property
    def key(self) -> str:
        return json.dumps(self.options, default=str)

    def runs(self, code: str) -> bool:
        """The settings choose among Bandit's codes only."""
        tests, skips = (self.options.get(key, ()) for key in ("tests", "skips"))
        return not code.startswith("B") or (code not in skips and (not tests or code in tests))

    def name_of(self, path: Path | None) -> str:
        """The file's name in the form that the settings' patterns are matched against."""
        path = (path or Path("untitled.py")).absolute()
        return f"./{path.relative_to(self.root).as_posix()}" if self.root else str(path)

    def excludes(self, path: Path | None) -> bool:
        if self.root is None or path is None:
            return False
        name, included = self.name_of(path), self.options["include"]
        if included and path.suffix == ".py" and not any(fnmatch(name, p) for p in included):
            return True
        return any(each in name or fnmatch(name, each) for each in self.options["exclude_dirs"])


@lru_cache(maxsize=64)
def _places(nearest: Path) -> list[tuple[Path, Path, Path]]:
    """Making these paths takes longer than looking for their files."""
    folders = (nearest, *nearest.parents)
    return [(each, each / "pyproject.toml", each / ".bandit") for each in folders]


def _pyproject_table(path: Path) -> object:
    text = ""
    try:
        text = path.read_text("utf-8-sig") if path.is_file() else ""
        return _toml(text)["tool"]["bandit"] if "bandit" in text else {}
    except (OSError, ValueError, RecursionError, LookupError, TypeError) as error:
        if "[tool.bandit" in text:
            raise WellformError(f"pyproject.toml cannot be read: {error}") from None
        return {}  # reading Wellform's settings reports it


def _ini_section(path: Path) -> tuple[dict[str, str], list[str]]:
    """Return the options, and a warning if there is a file that holds none."""
    if not os.path.lexists(path):
        return {}, []
    if not path.is_file():
        raise WellformError(".bandit is neither a file nor a link to one")
    parser = configparser.ConfigParser()
    try:
        parser.read_string(path.read_text("utf-8-sig"), path.name)
        return dict(parser.items("bandit")), []
    except OSError as error:
        raise WellformError(f".bandit cannot be read: {error.strerror}") from None
    except (ValueError, configparser.Error) as error:
        is_yaml = _YAML.match(getattr(error, "line", ""))
        if not (is_yaml or isinstance(error, configparser.NoSectionError)):
            cause = str(error).partition("\n")[0]
            raise WellformError(
                f".bandit is not an INI file with a [bandit] section: {cause}"
            ) from None
    advice = "A YAML file has to be named by `configfile` in such a section"
    return {}, [f"{path}: ignoring it, as Bandit does: it has no [bandit] section. {advice}"]


def _items(ini: Mapping[str, str], key: str) -> list[str]:
    """Spaces, quotes and comments are part of an item."""
    return ini[key].split(",") if ini.get(key) else []


def _validated(table: Any, profile: str | None) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise WellformError("`tool.bandit` must be a table")
    if profile:
        profiles = table.get("profiles")
        if not isinstance(profiles, dict) or not isinstance(own := profiles.get(profile), dict):
            raise WellformError(f"there is no profile {profile!r}")
        chosen = {"tests": own.get("include"), "skips": own.get("exclude")}
        table = table | {key: list(codes or ()) for key, codes in chosen.items()}
    lists = {key: table.get(key) or [] for key in _LISTS}
    for key, values in lists.items():
        if not isinstance(values, list) or not all(isinstance(value, str) for value in values):
            raise WellformError(f"`{key}` must be a list of strings")
    return {**table, **{key: [*values] for key, values in lists.items()}}


def _refuse_lost_checks(tests: list[str], skips: list[str]) -> None:
    if unknown := next(_unknown(tests), None):
        raise WellformError(f"`tests` names {unknown!r}, which is none of Bandit's checks")
    if both := sorted(set(tests) & set(skips)):
        raise WellformError(f"{both[0]} is in both `tests` and `skips`")
    if not test_set.BanditTestSet._get_filter(None, {"include": tests, "exclude": skips}) - {
        "B001"
    }:
        raise WellformError("they leave no check to run")


def _unknown(codes: Iterable[str]) -> Iterator[str]:
    return (code or "," for code in codes if not extension_loader.MANAGER.check_id(code))
