"""One run over many files: the survey of their projects, the cache, and the jobs that are left."""

from collections import defaultdict
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache
from os.path import isfile
from pathlib import Path
from typing import TypeVar

from wellform.checking.cache import Cache, configuration
from wellform.checking.job import Job, Mode
from wellform.checking.outcome import NamedFix, Outcome
from wellform.checking.pool import Result, new_project, observing, run_all
from wellform.python.analyzers.flow.analysis import Analysis
from wellform.python.analyzers.flow.effects import library
from wellform.python.analyzers.flow.relevance.cues import Cue
from wellform.python.analyzers.flow.relevance.survey import Carrier, survey
from wellform.python.analyzers.flow.relevance.words import ModuleWords
from wellform.python.analyzers.hygiene.places import is_unpacked_wheel
from wellform.python.files.walk import MODULE_SUFFIXES
from wellform.python.library_models.loading import table_for
from wellform.python.library_models.table import Table
from wellform.python.semantics.index.codebase import NOWHERE, Codebase

T = TypeVar("T")

_FILES_PER_PROCESS = 4
"""With fewer files than this, starting a process costs more time than it saves."""
_FEWEST_TO_SURVEY = 4
_SHARE_TO_SURVEY = 0.2
"""A survey reads all of a project, which does not pay for checking less of it than this."""

_Fixes = list[NamedFix | None]
_Scope = tuple[Path, bool]
"""The folder whose code may use a file, and whether it is a project's root."""


class Run:
    """`cache_name` tells this kind of run from others. Without one, no cache is used."""

    def __init__(self, jobs: Sequence[Job], cache_name: object = None) -> None:
        self._jobs, self._project = jobs, new_project()
        files = self._project.files
        files.folders = jobs[0].folders if jobs else ()
        self._scope_in = cache(lambda folder: files.neighbours(folder / "-"))
        self._sources = cache(lambda scope: list(files.saved_sources(*scope)))
        self._tables: dict[Path, Table] = {}
        self._configurations: dict[Path, str] = {}
        self._cache = self._opened(cache_name) if jobs and cache_name is not None else None

    def outcomes(self, processes: int) -> Generator[Outcome, None, None]:
        """In the order of the jobs. Closing the generator stops the workers."""
        cues = dict(self._cues())
        jobs = [
            self._with_old_findings(replace(job, cues=cues.get(job.file))) for job in self._jobs
        ]
        known = [self._with_old_fixes(job) for job in jobs]
        left = [job for job, outcome in zip(jobs, known, strict=True) if outcome is None]
        processes = min(processes, len(left) // _FILES_PER_PROCESS)
        with closing(run_all(left, processes, self._project)) as computed:
            for job, outcome in zip(jobs, known, strict=True):
                yield outcome or self._kept(job, next(computed))
        if self._cache:
            self._cache.save()

    def _cues(self) -> Iterator[tuple[Path, frozenset[Cue]]]:
        """Survey each project of which enough is checked, once for each table of library models."""
        groups = defaultdict[tuple[_Scope, Table], list[Job]](list)
        for job in self._jobs:
            if job.file.suffix in MODULE_SUFFIXES:
                groups[self._scope(job), self._table(job)].append(job)
        for (scope, _), jobs in groups.items():
            is_several = len(jobs) >= _FEWEST_TO_SURVEY
            if is_several and len(jobs) >= _SHARE_TO_SURVEY * len(self._sources(scope)):
                found = self._survey(jobs)
                yield from ((job.file, found[job.file]) for job in jobs if job.file in found)

    def _survey(self, jobs: Sequence[Job]) -> Mapping[Path, frozenset[Cue]]:
        first = min(jobs, key=lambda job: job.file)
        table, project = self._table(first), self._project.excluding(cache(first.settings.excludes))
        paths = {*self._sources(self._scope(first)), *(job.file for job in jobs)}
        modules = sorted(path for path in paths if path.suffix in MODULE_SUFFIXES)
        codebase = Codebase(project, NOWHERE, "")

        def words(path: Path) -> ModuleWords:
            return self._cached(path, "words", ModuleWords, lambda: ModuleWords.of(text(path)))

        def text(path: Path) -> str:
            return codebase.text(path) or ""

        def carriers(path: Path, cues: frozenset[Cue]) -> list[Carrier]:
            def find() -> list[Carrier]:
                return list(Analysis(project, library(table), path, text(path)).carriers(cues))

            inputs = "carriers", self._configuration(first), sorted(cues)
            return self._cached(path, inputs, list[Carrier], find)

        read = {path: words(path) for path in modules if not project.excludes(path)}
        return survey({path: own for path, own in read.items() if own.every}, table, carriers)

    def _cached(self, path: Path, inputs: object, kind: type[T], compute: Callable[[], T]) -> T:
        found = self._cache.get(path, inputs, kind) if self._cache else None
        if found is None:
            with observing(self._project) as observed:
                found = compute()
            if self._cache:
                self._cache.put(path, inputs, kind, found, observed)
        return found

    def _opened(self, name: object) -> Cache:
        scopes = sorted(set(map(self._scope, self._jobs)))
        return Cache(
            (name, Path.cwd(), scopes),
            self._project,
            lambda: (path for scope in scopes for path in self._sources(scope)),
        )

    def _with_old_findings(self, job: Job) -> Job:
        if self._cache and _is_cacheable(job):
            return replace(job, diagnosed=self._cache.get(job.file, self._inputs(job), Outcome))
        return job

    def _with_old_fixes(self, job: Job) -> Outcome | None:
        """The job's outcome, if nothing is left to do for it."""
        if not (self._cache and job.diagnosed and job.diagnosed.entries):
            return job.diagnosed
        fixes = self._cache.get(job.file, ("fixes", self._inputs(job)), _Fixes)
        return None if fixes is None else job.diagnosed.with_fixes(fixes)

    def _kept(self, job: Job, result: Result) -> Outcome:
        """A failure may be a passing one, so its file is checked again the next time."""
        outcome, for_findings, for_fixes = result
        if self._cache is None:
            return outcome
        self._cache.note(for_findings)
        self._cache.note(for_fixes)
        if _is_cacheable(job) and not outcome.failures:
            inputs = self._inputs(job)
            if not job.diagnosed:
                self._cache.put(job.file, inputs, Outcome, outcome, for_findings)
            if fixes := [each.fix for each in outcome.entries]:
                self._cache.put(job.file, ("fixes", inputs), _Fixes, fixes, for_fixes)
        return outcome

    def _inputs(self, job: Job) -> object:
        """All that an outcome rests on besides files, in a form whose `repr` is stable."""
        cues = None if job.cues is None else sorted(job.cues)
        own = job.path, job.unsafe, job.identifies, sorted(job.through), cues
        return own, self._configuration(job)

    def _configuration(self, job: Job) -> str:
        """The settings and the project of a file. They are the same for those beside it."""
        if (folder := job.file.parent) not in self._configurations:
            own = configuration(job.file, job.settings, self._table(job))
            scope = self._scope(job)
            place = job.folders, scope, is_unpacked_wheel(scope[0])
            self._configurations[folder] = repr((own, place))
        return self._configurations[folder]

    def _table(self, job: Job) -> Table:
        if (folder := job.file.parent) not in self._tables:
            self._tables[folder] = table_for(job.file, job.settings, self._project.files)
        return self._tables[folder]

    def _scope(self, job: Job) -> _Scope:
        return self._scope_in(job.file.parent)


def _is_cacheable(job: Job) -> bool:
    """Ruff reads settings of its own, from places that are not known here."""
    return job.mode is Mode.REPORT and not job.settings.ruff_diagnostics and isfile(job.path)  # noqa: PTH113
