"""Reads rows from YAML files, and makes them from the settings that describe one function each."""

import reprlib
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from importlib.resources import files
from pathlib import Path

import yaml
from pydantic import ValidationError

from wellform.core.errors import LibraryModelError, SourceError
from wellform.python.files.file_tree import FileTree
from wellform.python.library_models.rows import ALL, EVERY_FUNCTION, ROLES, Condition, LibraryRow
from wellform.python.library_models.table import Table
from wellform.settings import Settings

_USERS_ROLES = {role: row for role, row in ROLES.items() if role != "code"}
_YAML_HINT = (
    "This is YAML: line up a row's keys with spaces, and put a pattern, a quote mark, or a name "
    "that starts with `*` or `{` in single quotes"
)
_Pairs = tuple[tuple[str, str], ...]


@cache
def bundled() -> Table:
    """The table of Wellform's own rows."""
    paths = sorted(files(__package__).joinpath("bundled").iterdir(), key=str)
    loaders = ((path.name, yaml.CSafeLoader(path.read_bytes())) for path in paths)
    return Table([row for name, loader in loaders for row in _rows(name, loader, ROLES)])


def table_for(path: Path | None, settings: Settings, tree: FileTree) -> Table:
    """The bundled rows with the user's, for the file at `path`. Raises `LibraryModelError`."""
    texts = tuple((each, _content(each, tree)) for each in settings.library_models_for(path))
    sinks, sanitizers = tuple(settings.sinks.items()), tuple(settings.sanitizers.items())
    points = settings.entry_points
    calls = (EVERY_FUNCTION,) if points == "public" else tuple(f"{name}()" for name in points)
    return _table(texts, tuple(settings.sources), sinks, sanitizers, calls)


@lru_cache(maxsize=8)
def _table(
    texts: tuple[tuple[Path, str | bytes], ...],
    sources: tuple[str, ...],
    sinks: _Pairs,
    sanitizers: _Pairs,
    entry_points: tuple[str, ...],
) -> Table:
    entries = [
        *({"source": f"{_calls(name)} {name}", "kind": "json"} for name in sources),
        *({"sink": _calls(name), "kind": kind} for name, kind in sinks),
        *({"sanitizer": _calls(name), "kind": kind, "arguments": ALL} for name, kind in sanitizers),
        *({"entry-point": name} for name in entry_points),
    ]
    own = [_row(entry, _USERS_ROLES) for entry in entries]
    for path, text in texts:
        own += _users_rows(path, text)
    return Table(bundled().rows, own) if own else bundled()


def _calls(name: str) -> str:
    """In the settings, `a.B.c` may be a function, or a method of the instances of `a.B`."""
    owner, _, last = name.rpartition(".")
    return f"{name}() {owner}().{last}()"


def _content(path: Path, tree: FileTree) -> str | bytes:
    if not tree.is_file(path):
        raise LibraryModelError(f"`library-models`: {path} is not a file")
    try:
        return tree.content(path)
    except (OSError, SourceError) as error:
        raise LibraryModelError(f"`library-models`: cannot read {path}: {error}") from None


def _users_rows(path: Path, text: str | bytes) -> list[LibraryRow]:
    """The loader that is written in C is quicker, but deeply nested input would crash it."""
    try:
        return list(_rows(str(path), yaml.SafeLoader(text), _USERS_ROLES))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        problem = ", ".join(filter(None, [error.context, error.problem]))
        raise LibraryModelError(f"{path}:{line}: {problem}. {_YAML_HINT}") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise LibraryModelError(f"{path}: {error}") from None


def _rows(
    origin: str, loader: yaml.SafeLoader | yaml.CSafeLoader, roles: Mapping[str, type[LibraryRow]]
) -> Iterator[LibraryRow]:
    document = loader.get_single_node()
    if document and not isinstance(document, yaml.SequenceNode):
        line = document.start_mark.line + 1
        raise LibraryModelError(f"{origin}:{line}: expected a list of rows, each starting with `-`")
    for node in document.value if document else ():
        try:
            entry = loader.construct_document(node)
            if isinstance(entry, dict) and len(entry) < len(node.value):
                raise ValueError("a key is repeated; each row starts with `-`")
            yield _row(entry, roles)
        except ValueError as error:
            raise LibraryModelError(f"{origin}:{node.start_mark.line + 1}: {error}") from None


def _row(entry: object, roles: Mapping[str, type[LibraryRow]]) -> LibraryRow:
    keys = dict(entry) if isinstance(entry, dict) else {}
    role = next((key for key in keys if key in roles), None)
    if role is None:
        found = reprlib.repr(next(iter(keys), entry))
        raise ValueError(f"a row starts with its role, one of {', '.join(roles)}; not {found}")
    if "names" in keys:
        raise ValueError(f"`names`: the names follow `{role}:`")
    try:
        return roles[role].model_validate({"names": keys.pop(role), **keys})
    except ValidationError as error:
        raise ValueError(_explained(error, role)) from None


def _explained(error: ValidationError, role: str) -> str:
    # A misspelt key also leaves the right one missing, and is the better thing to name.
    first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    path = [each for each in first["loc"][:2] if isinstance(each, str) and each != "names"]
    owner = Condition if len(path) > 1 or first["type"] == "model_type" else ROLES[role]
    keys = ", ".join(sorted({str(each.alias) for each in owner.model_fields.values()} - {"names"}))
    problems = {
        "extra_forbidden": f"there is no such key; expected one of {keys}",
        "missing": "it is missing",
        "model_type": f"expected braces with some of the keys {keys}",
        "bool_type": "expected true or false",
        "string_type": "expected text; put it in quotes",
        "dict_type": "expected pairs in braces, as in `{a: b}`",
    }
    other = first["msg"].removeprefix("Value error, ").replace("Input should be", "expected")
    return f"`{'.'.join(path) or role}`: {problems.get(first['type'], other)}"
