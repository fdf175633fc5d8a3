"""Which settings hold for a file, and whether they leave it out."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

from wellform.checking import codes
from wellform.core.errors import WellformError
from wellform.core.findings import Grade
from wellform.core.roots import within_repository
from wellform.engine.selection import Selection
from wellform.python.analyzers.bandit.config import BanditConfig
from wellform.python.files.file_tree import FileTree
from wellform.python.library_models.loading import table_for
from wellform.settings import Settings
from wellform.settings.layers import Layer, for_file


class FileSettings:
    def __init__(
        self,
        flags: Layer,
        warn: Callable[[str], object],
        *,
        writes: bool = False,
        start: Path | None = None,
    ) -> None:
        """Unless the run `writes`, bad settings of Bandit's only leave their files unchecked.

        Paths among the flags begin at `start`, or else at the working folder.
        """
        self._flags, self._writes, self._start = flags, writes, start or Path.cwd()
        self._warn_once = cache(warn)
        self._project = lru_cache(maxsize=64)(self._read_project)

    def settings(self, path: Path) -> Settings:
        return self._usable(resolve_dotdot(path))[0]

    def excludes(self, path: Path) -> bool:
        path = resolve_dotdot(path)
        settings, bandit = self._usable(path)
        # Bandit's exclusions do not bind Ruff.
        return settings.excludes(path) or (bandit.excludes(path) and not settings.ruff_diagnostics)

    def reports(self, path: Path, code: str, grade: Grade) -> bool:
        """Whether such a finding would be looked for in the file, and shown."""
        settings, bandit = self._project(resolve_dotdot(path).parent)
        runs = bandit.runs(code) if codes.is_about_security(code) else settings.ruff_diagnostics
        return runs and Selection(settings, path).allows(code, grade)

    def _usable(self, path: Path) -> tuple[Settings, BanditConfig]:
        """To go on without a setting might pass the wrong run, or rewrite an excluded file."""
        settings, bandit = self._project(path.parent)
        faults = [bandit.refusal] if self._writes and bandit.refusal else []
        if (faults := settings.faults or faults) and not settings.excludes(path):
            raise WellformError("; ".join(faults))
        return settings, bandit

    def _read_project(self, folder: Path) -> tuple[Settings, BanditConfig]:
        inside, settings, bandit = folder / "-", Settings(), BanditConfig()
        with suppress(OSError):  # it is raised again when the file is checked, and reported then
            settings, problems = for_file(inside, self._flags)
            bandit = BanditConfig.of(inside)
            for problem in (*problems, *bandit.warnings):
                if problem not in settings.faults:
                    self._warn_once(problem)
        for problem in codes.problems(settings):  # to go on might pass a run that checks nothing
            raise WellformError(problem)
        table_for(inside, settings, FileTree())  # a bad row must stop the run too
        _, given = self._flags
        return settings.anchored(given, self._start), bandit


def resolve_dotdot(path: Path) -> Path:
    """Resolve any `..`, so that the path's parents are the folders above it."""
    return Path(os.path.realpath(path.parent), path.name) if ".." in path.parts else path


def shortest(path: Path) -> Path:
    """The path from the working folder if it is inside that, and otherwise the whole path."""
    path, here = resolve_dotdot(path).absolute(), Path.cwd()
    return path.relative_to(here) if path.is_relative_to(here) else path


def in_repository(path: Path) -> Path:
    """As a code host names it. Outside a repository, the shortest."""
    return within_repository(resolve_dotdot(path)) or shortest(path)
