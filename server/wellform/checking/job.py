"""The work on one file: read, diagnose, fix, and save or describe the change."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property, partial
from pathlib import Path

from wellform.app import engine
from wellform.checking.documents import CheckedFile, ModuleFile
from wellform.checking.file_settings import resolve_dotdot, shortest
from wellform.checking.notebook_file import NotebookFile, OtherLanguageError
from wellform.checking.outcome import (
    Failure,
    FileLocation,
    Outcome,
    ReportedFinding,
    Stage,
    explain,
)
from wellform.checking.patch import patch
from wellform.checking.saving import save
from wellform.core.errors import SourceError
from wellform.core.findings import Finding, Gap, Report
from wellform.core.fixes import Fix, Safety
from wellform.core.text import refuse_oversized
from wellform.engine.pipeline import Engine
from wellform.engine.selection import minor
from wellform.python import secrets
from wellform.python.analyzers.flow.relevance.cues import Cue
from wellform.python.files.conventions import is_test_file
from wellform.python.files.source_file import SourceFile
from wellform.python.semantics.masking import starred
from wellform.python.semantics.project import Project
from wellform.settings import Settings

# A pass fixes what the last one brought to light, such as an import that it left unused.
_MAX_PASSES = 5


class Mode(Enum):
    REPORT = auto()
    FIX = auto()
    DIFF = auto()


@dataclass(frozen=True)
class Job:
    path: Path
    settings: Settings
    mode: Mode = Mode.REPORT
    unsafe: bool = False
    piped: bytes | None = None
    """The content, if it came from standard input rather than from `path`."""
    folders: tuple[Path, ...] = ()
    """Those that the run was given. Each is a project, even if nothing marks it as one."""
    identifies: bool = False
    """Whether its findings are to have their `identity`."""
    through: frozenset[Path] = frozenset()
    """If any are given, only the flows that rest on these files are wanted."""
    cues: frozenset[Cue] | None = None
    """If a survey has covered the file, the words that make a function worth analysing."""
    diagnosed: Outcome | None = None
    """The outcome of an earlier report whose findings still hold, though its fixes may not."""

    @cached_property
    def file(self) -> Path:
        """The absolute path, by which the project knows it."""
        return resolve_dotdot(self.path).absolute()

    def run(self, project: Project, on_diagnosed: Callable[[], None] = lambda: None) -> Outcome:
        """A report calls `on_diagnosed` once it has its findings, before it looks for fixes."""
        outcome = self._attempt(project, on_diagnosed)
        return replace(outcome, skipped=True, minor=()) if self.through else outcome

    def _attempt(self, project: Project, on_diagnosed: Callable[[], None]) -> Outcome:
        project.files.folders = self.folders
        try:
            document = self._read()
            project = replace(project, cues={document.snapshot.text: self.cues})
            work = _Work(self, engine(self.settings, project=project))
            if self.mode is not Mode.REPORT:
                return work.fix(document)
            outcome = self.diagnosed or work.diagnose(document)
            on_diagnosed()
            return work.with_fixes(document, outcome)
        except OtherLanguageError:
            return Outcome(self.path, skipped=True)
        except (OSError, SourceError) as error:
            return Outcome.unchecked(self.path, error)
        except Exception as error:  # a bug must cost one file, not the run
            return Outcome.unchecked(self.path, f"internal error: {error!r}")

    def _read(self) -> CheckedFile:
        is_notebook = self.path.suffix.lower() == ".ipynb"
        if self.piped is None and not is_notebook:  # a notebook's outputs do not count
            refuse_oversized(self.path.stat().st_size)
        data = self.path.read_bytes() if self.piped is None else self.piped
        path = resolve_dotdot(self.path)
        return NotebookFile(data, path) if is_notebook else ModuleFile(SourceFile.of(data, path))

    def deliver(self, old: bytes, new: bytes) -> bytes:
        """Save the fixed file, or return what is to be printed instead."""
        if self.mode is Mode.DIFF:
            return patch(self.path, old, new)
        if self.piped is not None:
            return new
        save(self.path, old, new)
        return b""


@dataclass(frozen=True)
class _Work:
    job: Job
    engine: Engine

    def diagnose(self, document: CheckedFile) -> Outcome:
        """The baseline is left to the run, which sees all files that may claim an entry."""
        report = self.engine.configured(baseline="").diagnose(document.snapshot)
        if through := self.job.through:
            report = report.showing(f for f in report.findings if _files_behind(f) & through)
        return self._outcome(document, report)

    def with_fixes(self, document: CheckedFile, outcome: Outcome, tried: bool = False) -> Outcome:
        """Once fixes were `tried`, those that a rule still proposes have failed verification."""

        def first(finding: Finding) -> Fix | None:
            fixes = (f for f in self._fixes(document, finding) if not (tried and self._allows(f)))
            return min(fixes, key=lambda fix: fix.safety != Safety.SAFE, default=None)

        return outcome.with_fixes([first(each.finding) for each in outcome.entries])

    def fix(self, original: CheckedFile) -> Outcome:
        document, repaired = original, 0
        for _ in range(_MAX_PASSES):
            only = partial(self._is_wanted, document)
            tidy = isinstance(document, ModuleFile)  # a notebook's imports serve cells yet to come
            fixed = self.engine.fixer.fix_all(
                document.snapshot, unsafe=self.job.unsafe, only=only, tidy=tidy
            )
            if not fixed.edits:
                break
            try:
                document = document.edited(fixed.edits)
            except SourceError as error:
                return self._unfixed(original, error)
            repaired += len(fixed.repaired)
        else:
            return self._unfixed(original, "the fixes undo each other")
        left = self.engine.configured(baseline="").fixer.shown(document.snapshot, fixed.report)
        outcome = self.with_fixes(document, self._outcome(document, left), tried=True)
        try:
            output = b"" if document is original else self.job.deliver(original.data, document.data)
        except (OSError, SourceError) as error:
            return self._unfixed(original, error)
        return replace(outcome, repaired=repaired, output=output)

    def _unfixed(self, original: CheckedFile, cause: object) -> Outcome:
        outcome = self.with_fixes(original, self.diagnose(original))
        failure = Failure(explain(cause), stage=Stage.UNFIXED)
        return replace(outcome, failures=(*outcome.failures, failure))

    def _outcome(self, document: CheckedFile, report: Report) -> Outcome:
        entries, failures = [], []
        if self.job.identifies:
            report = self.engine.checker.identified(document.snapshot, report)
        with_secrets = _lines_with_secrets(document, report)
        for item, place in sorted(document.locate(report), key=_reading_order):
            if place:
                has_secret = (place.cell, place.span.start.line) in with_secrets
                place = replace(place, source=starred(place.source, has_secret=has_secret))
            if isinstance(item, Gap):
                failures.append(Failure(item.reason, place))
            else:
                entries.append(ReportedFinding(self._with_short_paths(item), place))
        left_out = self._minor(document, report)
        return Outcome(self.job.path, tuple(entries), tuple(failures), minor=left_out)

    def _minor(self, document: CheckedFile, report: Report) -> tuple[Finding, ...]:
        """A baseline needs their identities, to tell the entries for them from stale ones."""
        report = report.whole.showing(minor(self.job.settings, document.snapshot.path, report))
        if self.job.settings.baseline and report.findings:
            report = self.engine.checker.identified(document.snapshot, report)
        return tuple(item for item, _ in document.locate(report) if isinstance(item, Finding))

    def _with_short_paths(self, finding: Finding) -> Finding:
        """Name the files of its trace as the job's own is named."""
        if self.job.path.is_absolute():
            return finding
        trace = (replace(step, path=step.path and shortest(step.path)) for step in finding.trace)
        return replace(finding, trace=tuple(trace))

    def _is_wanted(self, document: CheckedFile, finding: Finding) -> bool:
        return any(map(self._allows, self._fixes(document, finding)))

    def _allows(self, fix: Fix) -> bool:
        return self.job.unsafe or fix.safety == Safety.SAFE

    def _fixes(self, document: CheckedFile, finding: Finding) -> list[Fix]:
        """List the automatic fixes; none if the document refuses one, as the fixer may pick it."""
        if self.job.through:
            return []  # the file was not named
        if finding.notice and is_test_file(document.snapshot.path):
            return []  # a test's passwords are many, and are meant to be there
        proposed = self.engine.checker.fixes(document.snapshot, finding)
        fixes = [fix for fix in proposed if fix.safety != Safety.MANUAL]
        return fixes if all(document.accepts(finding, fix.edits) for fix in fixes) else []


def _files_behind(finding: Finding) -> set[Path | None]:
    """Those that its data passes through, and those that may hold a guard."""
    return {*finding.rests_on, *(step.path for step in (*finding.trace, *finding.sources))}


def _lines_with_secrets(document: CheckedFile, report: Report) -> set[tuple[int | None, int]]:
    """The cell and the number of each line that has a finding about a written secret."""
    found = Report(tuple(f for f in report.whole.findings if secrets.CWES.intersection(f.cwe)))
    places = (place for _, place in document.locate(found) if place)
    return {(place.cell, line) for place in places for line in place.span.lines}


def _reading_order(placed: tuple[Finding | Gap, FileLocation | None]) -> tuple[object, ...]:
    item, place = placed
    where = (place.cell or 0, place.span.start) if place else ()
    return where, item.code if isinstance(item, Finding) else ""
