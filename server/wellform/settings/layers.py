"""How settings combine: the project's `pyproject.toml`, and the user's own over it."""

import os
import tomllib
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from wellform.settings import KEYS, USER_ONLY, Settings, SettingsProblem

Layer = tuple[str, object]
"""Where some settings come from, and their raw values."""


def combine(layers: Iterable[Layer]) -> tuple[Settings, list[str]]:
    """Merge the layers, later over earlier. A bad value is left out, with a message."""
    values: dict[str, Any] = {}
    problems = []
    last_endpoint: object = ""
    for origin, layer in layers:
        if not isinstance(layer, Mapping):
            if layer is not None:
                problems.append(
                    SettingsProblem(f"{origin}: settings must be a table of keys and values")
                )
            continue
        given = {key: _merge(values.get(key), new) for key, new in layer.items() if new is not None}
        last_endpoint = given.get("endpoint", last_endpoint)
        # The server gets here at every keystroke, so a good layer is validated once, as a whole.
        for key in list(given) if _validation_error(given) else ():
            if error := _validation_error({key: given[key]}):
                problems.append(SettingsProblem(f"{origin}: {error}", _meant(key)))
                del given[key]
        values |= given
    settings = Settings.model_validate(values).with_problems(problems)
    if last_endpoint != settings.endpoint:
        settings = settings.with_bad_endpoint()
    return settings, [each.message for each in problems]


def for_file(path: Path | None, *user_layers: Layer) -> tuple[Settings, list[str]]:
    """The nearest `[tool.wellform]` above `path`, overridden by the user's own layers."""
    project, problems = _project_layer(path)
    settings, more = combine([*project, *user_layers])
    for pyproject, given in project:
        settings = settings.anchored(given, Path(pyproject).parent)
    return settings.with_problems(problems), [*(each.message for each in problems), *more]


_toml = lru_cache(maxsize=16)(tomllib.loads)
"""Cached, because the server reads the project's file at every keystroke."""


def _project_layer(path: Path | None) -> tuple[list[Layer], list[SettingsProblem]]:
    """The search goes on past a damaged file, whose folder an outer project may exclude."""
    problems = []
    for folder in path.absolute().parents if path else ():
        pyproject = folder / "pyproject.toml"
        try:
            table = _own_table(pyproject)
        except (OSError, ValueError, RecursionError) as error:
            cause = getattr(error, "strerror", None) or error
            if "{{" not in str(folder):  # a project's template, which is no TOML until filled in
                problems.append(SettingsProblem(f"{pyproject} cannot be read: {cause}"))
            continue
        if table is not None:
            problems += (
                SettingsProblem(
                    f"{pyproject}: ignoring `{key}`: only your own settings can choose it", key
                )
                for key in sorted(table.keys() & USER_ONLY)
            )
            allowed = {key: value for key, value in table.items() if key not in USER_ONLY}
            return [(str(pyproject), allowed)], problems
    return [], problems


def _own_table(pyproject: Path) -> dict[str, object] | None:
    if not os.path.lexists(pyproject):
        return None
    if not pyproject.is_file():
        raise ValueError("it is neither a file nor a link to one")
    tools = _toml(pyproject.read_text("utf-8-sig")).get("tool", {})
    if not (isinstance(tools, dict) and isinstance(tools.get("wellform", {}), dict)):
        raise ValueError("`tool.wellform` must be a table")
    return tools.get("wellform")


def _meant(key: str) -> str:
    """The setting that `key` names or misspells. Any other key may be a later release's."""
    known = (str(each) for each in KEYS)
    return next(iter(get_close_matches(key.lower(), known, n=1)), key)


def _merge(old: object, new: object) -> object:
    return {**old, **new} if isinstance(old, Mapping) and isinstance(new, Mapping) else new


def _validation_error(values: Mapping[str, object]) -> str | None:
    try:
        Settings.model_validate(values)
    except ValidationError as error:
        return _explain(error)
    return None


def _explain(error: ValidationError) -> str:
    first = error.errors()[0]
    key = ".".join(part for part in first["loc"] if isinstance(part, str))
    if first["type"] == "extra_forbidden":
        hint = f"; the nearest is `{_meant(key)}`" if _meant(key) != key else ""
        return f"`{key}`: there is no such setting{hint}"
    may_hold_a_password = key in ("endpoint", "instruct-model")
    value = "" if may_hold_a_password else f" = {first['input']!r}"
    return f"`{key}`{value}: {first['msg'].removeprefix('Value error, ')}"
