"""Expand the given paths into the files to check, in a stable order."""

import os
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from wellform.checking.dependents import readers, views
from wellform.checking.file_settings import FileSettings, shortest
from wellform.checking.outcome import Outcome
from wellform.python.files.conventions import is_template
from wellform.python.files.walk import walk
from wellform.python.library_models.loading import table_for
from wellform.python.semantics.callers import callers
from wellform.python.semantics.project import Project


def discover(paths: Iterable[Path], file_settings: FileSettings) -> Iterator[Path | Outcome]:
    """Yield each file once, however it is reached, and an outcome for each unreadable folder."""
    seen = set()
    for path in paths:
        for found in walk(path) if os.path.isdir(path) else [path]:  # noqa: PTH112
            if isinstance(found, OSError):
                if not file_settings.excludes(folder := Path(found.filename)):
                    yield Outcome.unchecked(folder, found)
            elif (
                not file_settings.excludes(found) and (real := os.path.realpath(found)) not in seen
            ):
                seen.add(real)
                yield found


def upstream(named: Collection[Path], file_settings: FileSettings) -> Iterator[Path]:
    """The other files in which a flow through the `named` ones may be reported."""
    project = Project()

    def has_source(path: Path) -> bool:
        table = table_for(path, file_settings.settings(path), project.files)
        return table.may_have_source(project.files.data(path))

    sources = list(filter(has_source, named))
    rendering = views(project, filter(is_template, named))
    found = {each for each in callers(project, {*named, *rendering}) if sources or has_source(each)}
    for path in sources:
        table = table_for(path, file_settings.settings(path), project.files)
        found |= readers(project.excluding(file_settings.settings(path).excludes), table, path)
    for path in (found | rendering).difference(named):
        if not file_settings.excludes(path):
            yield shortest(path)
