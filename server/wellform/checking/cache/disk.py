"""The files as one run finds them."""

import os
import time
from collections.abc import Iterable
from functools import cache
from hashlib import file_digest, sha256
from os.path import isfile, lexists
from pathlib import Path
from stat import S_ISDIR

_CLOCK_NANOSECONDS = 20_000_000
"""A file's times may be that far behind the clock."""
_NOTHING = ""
"""The state of a path that does not exist."""
_UNKNOWN = "unknown"
"""That of a broken link, or of a path in a folder that may not be searched."""

States = dict[str, str]
"""For each path, the digest of its file or the kind of thing that is there."""


class Disk:
    """Each file is digested once."""

    def __init__(self) -> None:
        self._started = time.time_ns() - _CLOCK_NANOSECONDS
        self.state = cache(self._read_state)
        self._watched: set[str] = set()

    def states(self, names: Iterable[str]) -> States:
        return {name: self.state(name) for name in names}

    def has(self, states: States) -> bool:
        return all(self.state(name) == state for name, state in states.items())

    def kind_after_lookup(self, name: str, was_there: bool) -> str:
        kind = kind_at(name)
        if kind != _UNKNOWN and was_there != (kind != _NOTHING):
            self._watched.add(name)
        return kind

    def may_have_changed(self) -> bool:
        """Whether a file changed during the run, so that its state may not be what the work saw."""
        try:
            times = [max(s.st_ctime_ns, s.st_mtime_ns) for s in map(os.stat, self._watched)]
        except (OSError, ValueError):
            return True
        now = time.time_ns()
        return any(self._started < each <= now for each in times)

    def _read_state(self, name: str) -> str:
        if not isfile(name):  # noqa: PTH113
            return kind_at(name)
        self._watched.add(name)
        try:
            with Path(name).open("rb") as file:
                return file_digest(file, sha256).hexdigest()[:32]
        except OSError as error:
            return type(error).__name__


def kind_at(name: str) -> str:
    try:
        return "folder" if S_ISDIR(os.stat(name).st_mode) else "file"  # noqa: PTH116
    except (OSError, ValueError) as error:
        return _UNKNOWN if isinstance(error, PermissionError) or lexists(name) else _NOTHING
