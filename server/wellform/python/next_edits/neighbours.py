"""The other files of a project that a change may have to reach."""

import re
from collections.abc import Iterator
from pathlib import Path

from wellform.core.text import Snapshot
from wellform.python.files.walk import MODULE_SUFFIXES
from wellform.python.semantics.index.codebase import NOWHERE, Codebase
from wellform.python.semantics.project import Project


def mentioning(project: Project, near: Path | None, pattern: str) -> Iterator[Snapshot]:
    """The modules other than `near` whose text matches, those in the nearest folders first."""
    if near is None:
        return

    folders = set(near.parents)

    def distance(path: Path) -> tuple[int, bool, Path]:
        return -len(folders.intersection(path.parents)), path < near, path

    codebase = Codebase(project, NOWHERE, "")
    for path in sorted(project.search(near, re.compile(pattern.encode())) or (), key=distance):
        if path.suffix in MODULE_SUFFIXES and (text := codebase.text(path)):
            yield Snapshot(text, path)
