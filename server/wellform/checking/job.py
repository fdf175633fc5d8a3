"""The work on one file: read, diagnose and fix. A job writes nothing."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from pathlib import Path

from wellform.checking.documents import CheckedFile, ModuleFile
from wellform.checking.file_settings import resolve_dotdot, shortest
from wellform.checking.notebook_file import NotebookFile, OtherLanguageError
from wellform.checking.outcome import (
    Failure,
    FileLocation,
    NamedFix,
    Outcome,
    ReportedFinding,
    Revision,
)
from wellform.checking.saving import CHANGED
from wellform.core.errors import SourceError
from wellform.core.findings import Finding, Gap, Report
from wellform.core.fixes import AUTOMATIC, FileEdits, Fix, Fixed, Safety
from wellform.core.text import refuse_oversized
from wellform.engine.fixer import Fixer
from wellform.engine.selection import minor
from wellform.python import secrets
from wellform.python.analyzers.flow.relevance.cues import Cue
from wellform.python.checker import PythonChecker
from wellform.python.files.conventions import is_template, is_test_file
from wellform.python.files.source_file import SourceFile
from wellform.python.files.walk import MODULE_SUFFIXES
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
    drafts: Mapping[Path, bytes] | None = None
    """The files that other jobs have fixed. Until these are known, fixes may not span files."""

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
        if self.piped is None and is_template(self.path) and self.path.is_file():
            return Outcome(self.path, skipped=True)  # it is checked through its views
        try:
            document = self._read()
            project = replace(project, cues={self.file: (self.cues, document.snapshot.text)})
            work = _Work(self, project, document, dict(self.drafts or {}))
            if self.mode is not Mode.REPORT:
                return work.fix()
            outcome = self.diagnosed or work.diagnose()
            on_diagnosed()
            return work.with_fixes(outcome)
        except OtherLanguageError:
            return Outcome(self.path, skipped=True)
        except (OSError, SourceError) as error:
            return Outcome.unchecked(self.path, error)
        except Exception as error:  # a bug must cost one file, not the run
            return Outcome.unchecked(self.path, f"internal error: {error!r}")

    def _read(self) -> CheckedFile:
        is_notebook = self.path.suffix.lower() == ".ipynb"
        data = (self.drafts or {}).get(self.file, self.piped)
        if data is None and not is_notebook:  # a notebook's outputs do not count
            refuse_oversized(self.path.stat().st_size)
        data = self.path.read_bytes() if data is None else data
        path = resolve_dotdot(self.path)
        return NotebookFile(data, path) if is_notebook else ModuleFile(SourceFile.of(data, path))


@dataclass
class _Work:
    """The work on one version of the job's file."""

    job: Job
    project: Project
    document: CheckedFile
    drafts: Mapping[Path, bytes]

    @cached_property
    def checker(self) -> PythonChecker:
        settings = self.job.settings
        checker = PythonChecker(self.project.excluding(settings.excludes), settings)
        modules = [each for each in self.drafts.items() if each[0].suffix in MODULE_SUFFIXES]
        drafts = (SourceFile.of(data, path).snapshot for path, data in modules)
        return checker.assuming(drafts) if modules else checker

    @cached_property
    def fixer(self) -> Fixer:
        fixer = Fixer.of(self.checker, self.job.settings)
        return replace(fixer, spans_files=self.job.piped is None)

    @cached_property
    def _without_baseline(self) -> Fixer:
        """The baseline is left to the run, which sees all files that may claim an entry."""
        return Fixer.of(self.checker, self.job.settings.model_copy(update={"baseline": ""}))

    @cached_property
    def report(self) -> Report:
        report = self._without_baseline.diagnose(self.document.snapshot)
        if through := self.job.through:
            report = report.showing(f for f in report.findings if _files_behind(f) & through)
        return report

    def diagnose(self) -> Outcome:
        return self._outcome(self.document, self.report)

    def with_fixes(self, outcome: Outcome, allowed: Collection[Safety] = AUTOMATIC) -> Outcome:
        named: dict[Finding, NamedFix] = {}
        if outcome.entries and allowed and not self.job.through:  # such a file was not named
            report = self.report.showing(filter(self._may_be_fixed, self.report.findings))
            try:
                fixes = self.fixer.preview(self.document.snapshot, report, allowed)
            except Exception as error:  # a bug in a rule must not cost the findings
                return outcome.unfixed(f"internal error: {error!r}")
            named = {finding: NamedFix(fix.title, fix.safety) for finding, fix in fixes.items()}
        return outcome.with_fixes([named.get(each.finding) for each in outcome.entries])

    def fix(self) -> Outcome:
        work, repaired, revisions = self, 0, dict[Path, Revision]()
        for _ in range(_MAX_PASSES):
            fixed, has_deferred = work._pass()
            if not (fixed.edits or fixed.elsewhere):
                break
            try:
                document = work.document.edited(fixed.edits) if fixed.edits else work.document
                own = Revision(self.job.file, work.document.data, document.data)
                for each in (own, *map(work._revised, fixed.elsewhere)):
                    revisions[each.path] = revisions.get(each.path, each)._replace(new=each.new)
            except (OSError, SourceError) as error:
                return self.with_fixes(self.diagnose()).unfixed(error)
            drafts = {**self.drafts, **{path: each.new for path, each in revisions.items()}}
            work = replace(self, document=document, drafts=drafts)
            repaired += len(fixed.repaired)
        else:
            return self.with_fixes(self.diagnose()).unfixed("the fixes undo each other")
        work.report = work._without_baseline.shown(work.document.snapshot, fixed.report)
        outcome = work.with_fixes(work.diagnose(), () if self.job.unsafe else [Safety.UNSAFE])
        changed = tuple(each for each in revisions.values() if each.old != each.new)
        return replace(outcome, repaired=repaired, revisions=changed, has_deferred=has_deferred)

    def _pass(self) -> tuple[Fixed, bool]:
        """Also tell whether a finding was passed over, since its fix may span files."""
        snapshot, deferred = self.document.snapshot, list[Finding]()
        defers = self.job.drafts is None and self.job.piped is None

        def is_wanted(finding: Finding) -> bool:
            if not self._may_be_fixed(finding):
                return False
            if defers and any(fix.elsewhere for fix in self._proposed(finding)):
                deferred.append(finding)
            return finding not in deferred

        fixer = replace(self.fixer, spans_files=False) if defers else self.fixer
        tidy = isinstance(self.document, ModuleFile)  # a notebook's imports serve cells yet to come
        fixed = fixer.fix_all(snapshot, unsafe=self.job.unsafe, only=is_wanted, tidy=tidy)
        return fixed, bool(deferred)

    def _revised(self, change: FileEdits) -> Revision:
        data = self.drafts.get(change.path)
        file = SourceFile.read(change.path) if data is None else SourceFile.of(data, change.path)
        try:
            if file.snapshot.text != change.before.text:
                raise SourceError(CHANGED)
            return Revision(change.path, file.data, file.edited(change.edits).data)
        except SourceError as error:
            raise SourceError(f"{shortest(change.path)}: {error}") from None

    def _outcome(self, document: CheckedFile, report: Report) -> Outcome:
        entries, failures = [], []
        if self.job.identifies:
            report = self.checker.identified(document.snapshot, report)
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
            report = self.checker.identified(document.snapshot, report)
        return tuple(item for item, _ in document.locate(report) if isinstance(item, Finding))

    def _with_short_paths(self, finding: Finding) -> Finding:
        """Name the files of its trace as the job's own is named."""
        if self.job.path.is_absolute():
            return finding
        trace = (replace(step, path=step.path and shortest(step.path)) for step in finding.trace)
        return replace(finding, trace=tuple(trace))

    def _may_be_fixed(self, finding: Finding) -> bool:
        """Not if the document refuses one of its fixes, as the fixer may pick that."""
        if finding.notice and is_test_file(self.document.snapshot.path):
            return False  # a test's passwords are many, and are meant to be there
        return self.document.accepts(finding, (fix.edits for fix in self._proposed(finding)))

    def _proposed(self, finding: Finding) -> Iterator[Fix]:
        for fix in self.checker.fixes(self.document.snapshot, finding):
            if fix.safety != Safety.MANUAL:
                yield fix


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
