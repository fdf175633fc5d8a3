"""One run over many files: the survey of their projects, the cache, and the jobs that are left."""

from collections import defaultdict
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from pydantic import TypeAdapter

from wellform.checking.cache import Cache
from wellform.checking.file_settings import resolve_dotdot
from wellform.checking.job import Job, Mode
from wellform.checking.outcome import Outcome
from wellform.checking.pool import new_project, observing, run_all
from wellform.python.analyzers.bandit.config import BanditConfig
from wellform.python.analyzers.flow.analysis import Analysis
from wellform.python.analyzers.flow.effects import library
from wellform.python.analyzers.flow.relevance.cues import Cue
from wellform.python.analyzers.flow.relevance.survey import Carrier, survey
from wellform.python.files.file_tree import Observed
from wellform.python.files.walk import MODULE_SUFFIXES
from wellform.python.library_models.loading import table_for
from wellform.python.library_models.table import Table
from wellform.python.semantics.index.codebase import NOWHERE, Codebase
from wellform.python.semantics.project import Project

_FILES_PER_PROCESS = 4
"""With fewer files than this, starting a process costs more time than it saves."""
_SHARE_TO_SURVEY = 0.2
"""A survey reads all of a project, which does not pay for checking less of it than this."""

_CARRIERS = TypeAdapter(list[Carrier])


class Run:
    """`cache_name` tells this kind of run from others. Without one, no cache is used."""

    def __init__(self, jobs: Sequence[Job], cache_name: object = None) -> None:
        self._jobs, self._project = jobs, new_project()
        files = self._project.files
        files.folders = next((job.folders for job in jobs if job.folders), ())
        self._paths = [resolve_dotdot(job.path).absolute() for job in jobs]
        self._scope = cache(lambda folder: files.neighbours(folder / "-"))
        self._sources = cache(lambda scope: list(files.saved_sources(*scope)))
        self._tables: dict[Path, Table] = {}
        self._configurations: dict[Path, str] = {}
        scopes = sorted({self._scope(path.parent) for path in self._paths})
        self._cache = None
        if cache_name is not None and jobs:
            everything = partial(_all_of, self._sources, scopes)
            self._cache = Cache((cache_name, Path.cwd(), scopes), everything)

    def outcomes(self, processes: int) -> Generator[Outcome, None, None]:
        """In the order of the jobs. Closing the generator stops the workers."""
        cues = dict(self._cues())
        jobs = [
            replace(job, cues=cues.get(path))
            for job, path in zip(self._jobs, self._paths, strict=True)
        ]
        known = list(map(self._remembered, jobs, self._paths))
        left = [job for job, outcome in zip(jobs, known, strict=True) if outcome is None]
        processes = min(processes, len(left) // _FILES_PER_PROCESS)
        with closing(run_all(left, processes, self._project)) as computed:
            for job, path, outcome in zip(jobs, self._paths, known, strict=True):
                yield outcome or self._kept(job, path, next(computed))
        if self._cache:
            self._cache.save()

    def _cues(self) -> Iterator[tuple[Path, frozenset[Cue]]]:
        groups = defaultdict[tuple[tuple[Path, bool], Table], dict[Path, Job]](dict)
        for job, path in zip(self._jobs, self._paths, strict=True):
            if path.suffix in MODULE_SUFFIXES:
                groups[self._scope(path.parent), self._table(job, path)][path] = job
        for (scope, table), jobs in groups.items():
            if len(jobs) < _FILES_PER_PROCESS or len(jobs) < _SHARE_TO_SURVEY * len(
                self._sources(scope)
            ):
                continue
            first = min(jobs)
            project = self._project.excluding(cache(jobs[first].settings.excludes))
            codebase = Codebase(project, NOWHERE, "")
            modules = {p for p in (*self._sources(scope), *jobs) if p.suffix in MODULE_SUFFIXES}
            texts = {
                path: text for path in sorted(modules) if (text := codebase.text(path)) is not None
            }
            found = survey(
                texts.items(),
                table,
                partial(
                    self._carriers, project, table, texts, self._configuration(jobs[first], first)
                ),
            )
            yield from ((path, found[path]) for path in jobs if path in found)

    def _carriers(
        self,
        project: Project,
        table: Table,
        texts: dict[Path, str],
        configuration: str,
        path: Path,
        cues: frozenset[Cue],
    ) -> list[Carrier]:
        inputs = Carrier, configuration, sorted(cues)
        if self._cache and (known := self._cache.get(path, inputs)) is not None:
            return _CARRIERS.validate_json(known)
        with observing(project) as observed:
            found = list(Analysis(project, library(table), path, texts[path]).carriers(cues))
        if self._cache:
            self._cache.put(path, inputs, _CARRIERS.dump_json(found).decode(), observed)
        return found

    def _remembered(self, job: Job, path: Path) -> Outcome | None:
        known = (
            self._cache and _is_cacheable(job) and self._cache.get(path, self._inputs(job, path))
        )
        return _outcomes().validate_json(known) if known else None

    def _kept(self, job: Job, path: Path, result: tuple[Outcome, Observed]) -> Outcome:
        """A failure may be a passing one, so its file is checked again the next time."""
        outcome, observed = result
        if self._cache:
            self._cache.note(observed)
            with suppress(ValueError):  # a name or a text that JSON cannot hold
                if _is_cacheable(job) and not outcome.failures:
                    stored = _outcomes().dump_json(outcome, exclude_defaults=False).decode()
                    self._cache.put(path, self._inputs(job, path), stored, observed)
        return outcome

    def _inputs(self, job: Job, path: Path) -> object:
        ordered = sorted(job.cues) if job.cues is not None else None, sorted(job.through)
        own = job.path, job.unsafe, job.folders, job.identifies, *ordered
        return own, self._configuration(job, path)

    def _configuration(self, job: Job, path: Path) -> str:
        """All that the settings say for a file. It is the same for those beside it."""
        if (folder := path.parent) not in self._configurations:
            settings = job.settings.model_dump_json(), job.settings.__pydantic_private__
            parts = *settings, BanditConfig.of(path), self._table(job, path).digest
            self._configurations[folder] = repr(parts)
        return self._configurations[folder]

    def _table(self, job: Job, path: Path) -> Table:
        if path.parent not in self._tables:
            self._tables[path.parent] = table_for(path, job.settings, self._project.files)
        return self._tables[path.parent]


def _is_cacheable(job: Job) -> bool:
    """Ruff reads settings of its own, from places that are not known here."""
    return job.mode is Mode.REPORT and not job.settings.ruff_diagnostics and job.path.is_file()


def _all_of(
    sources: Callable[[tuple[Path, bool]], list[Path]], scopes: Sequence[tuple[Path, bool]]
) -> list[Path]:
    return [path for scope in scopes for path in sources(scope)]


@cache
def _outcomes() -> TypeAdapter[Outcome]:
    return TypeAdapter(Outcome)
