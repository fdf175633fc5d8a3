"""Expand the given paths into the files to check, in a stable order."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from wellform.checking.file_settings import FileSettings
from wellform.checking.outcome import Outcome
from wellform.python.files.walk import walk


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
