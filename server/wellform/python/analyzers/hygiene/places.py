"""Whom a file serves, by its name and its folders."""

import ast
import re
from enum import Enum, auto
from pathlib import Path

from wellform.core.roots import project_root
from wellform.python.files.conventions import is_test_file
from wellform.python.semantics.calls import last_name
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.scopes import Function
from wellform.python.semantics.source import Source


class Place(Enum):
    PRODUCT = auto()
    TEST = auto()
    ASIDE = auto()
    """An example, a translation, or a copy of another project's code."""
    CHORE = auto()
    """A maintainer or an operator runs it by hand: a build, a migration, a management command."""


_FOLDERS = {
    Place.TEST: r"testing|(?:unit|e2e|integration|functional)?_?tests?|tests?_(?:utils|helpers)",
    Place.ASIDE: r"_?vendor(?:ed)?|(?:third|3rd)_?party_?libs?|(?:third_|3rd_?)party|site-packages"
    r"|node_modules|examples?|samples?|demos?|docs?|benchmarks?|locales?",
    Place.CHORE: r"migrations?|alembic|management/commands|scripts",
}
_FILES = {
    Place.TEST: r".*[-_]tests?|mocks|testing|test_?(?:utils|helpers)",
    Place.CHORE: r"manage|fabfile|noxfile|versioneer|ez_setup|hatch_build",
}
_TEST_BASE = re.compile(r"\w*TestCase")
_MAKES_TEST_DATA = re.compile(r"\w+_(?:test|demo|dummy|fake|sample)_(?:data|user|account)s?")
_LICENCES = [name + end for name in ("LICENSE", "COPYING") for end in ("", ".txt", ".md", ".rst")]
_OPEN_SOURCE = re.compile(
    rb"(?i)permission is hereby granted|redistribution and use|apache license|public licen[cs]e"
)


def is_published(source: ProjectFile) -> bool:
    """Whether the project has an open-source licence, or is an unpacked release."""
    files = source.project.files
    if (root := source.path and files.root(source.path)) is None:
        return False
    if files.is_file(root / "PKG-INFO") or is_unpacked_wheel(root):
        return True
    licences = filter(files.is_file, (root / name for name in _LICENCES))
    return any(_OPEN_SOURCE.search(files.data(each)) for each in licences)


def is_unpacked_wheel(root: Path) -> bool:
    return any(root.glob("*.dist-info"))


def is_test_support(source: Source, node: ast.AST) -> bool:
    """Whether it is in a base class for tests, or in a function that makes their data."""
    owners = list(source.ancestors(node))
    bases = (last_name(n) for each in owners if isinstance(each, ast.ClassDef) for n in each.bases)
    names = (each.name for each in owners if isinstance(each, Function))
    return any(map(_TEST_BASE.fullmatch, bases)) or any(map(_MAKES_TEST_DATA.fullmatch, names))


def is_under_main(source: Source, node: ast.AST) -> bool:
    *_, statement, _ = node, node, *source.ancestors(node)
    return isinstance(statement, ast.If) and "__main__" in ast.unparse(statement.test)


def place(path: Path | None) -> Place:
    """The folders above a project say nothing of it, and neither do those of a lone file."""
    # A lone `test.py` is more often someone's first try than a test.
    if path is None or path.stem == "test":
        return Place.PRODUCT
    if is_test_file(path):
        return Place.TEST
    if (root := project_root(path := path.absolute())) is None:
        return Place.PRODUCT
    if path == root / "setup.py":
        return Place.CHORE
    folders = f"/{path.parent.relative_to(root).as_posix().lower()}/"
    by_name = (each for each, stem in _FILES.items() if re.fullmatch(stem, path.stem))
    by_folder = (each for each, name in _FOLDERS.items() if re.search(f"/(?:{name})/", folders))
    return next(by_name, None) or next(by_folder, Place.PRODUCT)
