"""Whom a file serves, by its name and its folders."""

import re
from enum import Enum, auto
from pathlib import Path

from wellform.core.roots import project_root
from wellform.python.files.conventions import is_test_file


class Place(Enum):
    PRODUCT = auto()
    TEST = auto()
    ASIDE = auto()
    """An example, or a copy of another project's code."""
    CHORE = auto()
    """A maintainer or an operator runs it by hand: a build, a migration, a management command."""


_FOLDERS = {
    Place.TEST: r"testing|(?:unit|e2e|integration|functional)?_?tests?|tests?_(?:utils|helpers)",
    Place.ASIDE: r"_?vendor(?:ed)?|(?:third|3rd)_?party_?libs?|(?:third_|3rd_?)party|site-packages"
    r"|node_modules|examples?|samples?|demos?|docs?|benchmarks?",
    Place.CHORE: r"migrations?|alembic|management/commands|scripts",
}
_FILES = {
    Place.TEST: r".*[-_]tests?|mocks",
    Place.CHORE: r"manage|fabfile|noxfile|versioneer|ez_setup|hatch_build",
}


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
