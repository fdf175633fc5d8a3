"""The environment variable that each of a file's secrets should come from."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator

from wellform.python.semantics.calls import string
from wellform.python.semantics.libraries.written_secrets import secrets_in
from wellform.python.semantics.project import module_name
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.scopes import first_free, numbered
from wellform.python.semantics.source import Source

_SETS_A_SECRET = re.compile(rb"(?i)(?:pass|secret|token|pwd)\w*['\"]?\]? ?[:=] ?['\"]")


def variables(module: ProjectFile) -> dict[ast.expr, str]:
    """Name an environment variable for each secret: one that no other secret or code has."""
    secrets = secrets_in(module)
    taken, elsewhere = _read_already(module), _values_elsewhere(module) if secrets else {}
    names: dict[tuple[str, str], str] = {}
    spellings: dict[str, Iterator[str]] = {}
    for stem, value in dict.fromkeys(secrets.values()):
        wanted = stem
        if module.path and elsewhere.get(stem, set()) - {value}:
            wanted = re.sub(r"(?a)\W|^(?=\d)", "_", f"{module_name(module.path)}_{stem}".upper())
        options = spellings.setdefault(wanted, numbered(wanted))
        names[stem, value] = next(name for name in options if name not in taken)
        taken.add(names[stem, value])
    return {node: names[secret] for node, secret in secrets.items()}


def unused(module: ProjectFile, stem: str, value: ast.Constant) -> str:
    """A name for a secret that has none of its own. The same value gets the same name."""
    wanted = re.sub(r"(?a)\W|^(?=\d)", "_", stem.upper())
    taken = _read_already(module) | set(module.once(variables).values())
    given = module.once(_given_names)
    if (wanted, value.value) not in given:
        given[wanted, value.value] = first_free(wanted, (taken | {*given.values()}).__contains__)
    return given[wanted, value.value]


def _given_names(_: ProjectFile) -> dict[tuple[str, object], str]:
    """Shared by the fixes of one text, which may be applied together."""
    return {}


def _values_elsewhere(module: ProjectFile) -> dict[str, set[str]]:
    values = defaultdict(set)
    for secrets in module.facts_elsewhere(_SETS_A_SECRET, _in_tree):
        for stem, value in secrets or ():
            values[stem].add(value)
    return values


def _in_tree(tree: ast.Module) -> frozenset[tuple[str, str]]:
    return frozenset(secrets_in(Source("", tree)).values())


def _read_already(source: Source) -> set[str]:
    keys = [(item.value, item.slice) for item in source.every(ast.Subscript)]
    keys += [(call.func, call.args[0]) for call in source.every(ast.Call) if call.args]
    return {
        name
        for reader, key in keys
        if (name := string(key)) and re.search(r"environ|getenv", ast.unparse(reader))
    }
