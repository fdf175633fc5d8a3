"""The files that may call into some others, found without parsing the rest of the project."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import cache
from pathlib import Path

from wellform.python.files.conventions import is_test_file
from wellform.python.files.walk import MODULE_SUFFIXES
from wellform.python.semantics.project import Project, module_name

_MOST_HOPS = 3
_DEFINITION = re.compile(rb"^(?:async )?(?:def|class) (\w+)", re.MULTILINE)
_BASES = re.compile(rb"^class \w+\(([^)]*)", re.MULTILINE)
_METHOD = re.compile(rb"^[ \t]+(?:async )?def ((?!__)\w+)", re.MULTILINE)
_PROTOCOL = re.compile(rb"^class (\w+)\([^)]*\bProtocol\b", re.MULTILINE)


def callers(project: Project, changed: Collection[Path]) -> set[Path]:
    """Those that import one and name a definition of its, in up to three hops. Tests are not.

    A method is also called through the base class or the protocol that declares it.
    """
    data, imports = cache(project.files.data), cache(project.imports)
    modules = (p for p in changed if p.suffix in MODULE_SUFFIXES and not is_test_file(p))
    wanted = {each: names for each in modules if (names := set(_DEFINITION.findall(data(each))))}
    scopes = set(map(project.files.neighbours, wanted))
    others = {path for each in scopes for path in project.files.saved_sources(*each)} - set(changed)
    reached = set[Path]()
    for path in [*wanted]:
        for base, names in _declaring(path, others, data, imports):
            wanted[base] = wanted.get(base, set()) | names
            reached.add(base)
    for _ in range(_MOST_HOPS):
        found = defaultdict[Path, set[bytes]](set)
        for callee, names in wanted.items():
            module = module_name(callee).encode(errors="replace")
            package = callee.parent if callee.stem == "__init__" else None  # as in `from . import`
            for path in (each for each in others if module in data(each) or each.parent == package):
                passed_on = names if path.stem == "__init__" else ()
                is_named = passed_on or any(each in data(path) for each in names)
                if is_named and not is_test_file(path) and callee in imports(path):
                    found[path].update(passed_on, _DEFINITION.findall(data(path)))
        reached.update(wanted := found)
    return reached


def _declaring(
    path: Path,
    others: set[Path],
    data: Callable[[Path], bytes],
    imports: Callable[[Path], set[Path]],
) -> Iterator[tuple[Path, set[bytes]]]:
    """The files with a base or a protocol that has one of its methods, and those classes' names."""
    methods, below = set(_METHOD.findall(data(path))), [path]
    found = {
        each: set(_PROTOCOL.findall(data(each)))
        for each in others
        if methods and b"Protocol" in data(each)
    }
    for child in below if methods else ():  # it grows by the files of the bases
        bases = set(re.findall(rb"\w+", b" ".join(_BASES.findall(data(child)))))
        direct = imports(child) if bases else set()
        packages = (each for each in direct if each.stem == "__init__")
        for parent in direct.union(*map(imports, packages)) & others:
            if names := bases.intersection(_DEFINITION.findall(data(parent))):
                found[parent] = found.get(parent, set()) | names
                below += {parent}.difference(below)
    return (
        (p, n) for p, n in found.items() if n and methods.intersection(_METHOD.findall(data(p)))
    )
