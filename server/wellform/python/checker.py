"""Python's analyzers and repair rules, behind the engine's `Checker` protocol."""

import platform
import subprocess
from collections.abc import Callable, Collection, Iterable, Sequence, Set
from contextlib import suppress
from dataclasses import replace
from functools import partial, reduce

from wellform.core.errors import SourceError, WellformError
from wellform.core.findings import Factor, Finding, Gap, Program, Report
from wellform.core.fixes import Fix, Safety
from wellform.core.text import Snapshot, apply_edits
from wellform.python.analyzers.analyzer import Analyzer
from wellform.python.analyzers.bandit import Bandit
from wellform.python.analyzers.bandit.config import BanditConfig
from wellform.python.analyzers.flow import Flow
from wellform.python.analyzers.hygiene import worth_acting_on
from wellform.python.analyzers.identities import identified
from wellform.python.analyzers.invented_names import InventedNames
from wellform.python.analyzers.reconcile import reconciled
from wellform.python.analyzers.ruff import Ruff, newer_syntax
from wellform.python.analyzers.web import Web
from wellform.python.files.source_file import SourceFile
from wellform.python.semantics.drafts import with_drafts
from wellform.python.semantics.project import Project
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.scopes import undefined_names
from wellform.python.syntax.directives import directives
from wellform.python.syntax.grammar import syntax_error
from wellform.settings import Settings

ANALYZERS: list[type[Analyzer]] = [Bandit, Flow, Web, Ruff, InventedNames]


class PythonChecker:
    def __init__(self, project: Project, settings: Settings) -> None:
        self._project, self._settings = project, settings
        self._analyzers = {each.name: each(project, settings) for each in ANALYZERS}

    def analyze(self, programs: Sequence[Program], factors: Collection[Factor]) -> list[Report]:
        return self._analyze(programs, factors, as_user=False)

    def diagnose(
        self, snapshot: Snapshot, factors: Collection[Factor], lines: frozenset[int] | None = None
    ) -> Report:
        def scan(whole: Snapshot) -> Report:
            program = Program(whole.text, whole.path, only_lines=lines)
            if lines is not None and Factor.SECURITY in factors:
                return self._partly(program, lines, factors)
            return self._analyze([program], factors, as_user=True)[0]

        return self._after_recovery(snapshot, scan)

    def rediagnose(self, snapshot: Snapshot, factors: Collection[Factor]) -> Report:
        # Error recovery starts by compiling all of the file, which takes as long as a rescan.
        rescan = partial(self._rescan, factors)
        return rescan(snapshot) or self._after_recovery(snapshot, rescan)

    def fixes(self, snapshot: Snapshot, finding: Finding) -> Sequence[Fix]:
        recovered = self._project.recovered(snapshot.text)
        if finding.span is None or recovered is None or recovered.patches:
            return []
        # Imported here, so that a plain diagnosis never pays for the rules.
        from wellform.python.repairs.catalog import propose

        own = self._analyzers[finding.analyzer].fixes(snapshot, finding)
        by_rules = propose(self._project, snapshot, finding)
        return [*own, *(fix for fix in by_rules if self._may_apply(fix))]

    def _may_apply(self, fix: Fix) -> bool:
        """Other files are also read if they are excluded, or cannot quite be decoded."""
        try:
            for path in (change.path for change in fix.elsewhere):
                if self._project.excludes(path):
                    return False
                if isinstance(content := self._project.files.content(path), bytes):
                    SourceFile.of(content)
        except (OSError, SourceError):
            return False
        return True

    def assuming(self, snapshots: Iterable[Snapshot]) -> "PythonChecker":
        return PythonChecker(with_drafts(self._project, snapshots), self._settings)

    def suppression(self, snapshot: Snapshot, finding: Finding) -> Fix | None:
        word = self._analyzers[finding.analyzer].directive
        if finding.span is None or not word:
            return None
        lines = frozenset({finding.span.start.line})
        for edit in directives(snapshot, finding.span, word, finding.code):
            silenced = replace(snapshot, text=apply_edits(snapshot.text, [edit]))
            left = self.diagnose(silenced, [finding.factor], lines).findings
            starts = (f.span.start for f in left if f.span and f.code == finding.code)
            if finding.span.start not in starts:
                title = f"Suppress {finding.code} with `# {word.rstrip(':')}`"
                return Fix(title, (edit,), Safety.MANUAL)
        return None

    def identified(self, snapshot: Snapshot, report: Report) -> Report:
        return identified(self._project, snapshot, report)

    def worth_acting_on(self, snapshot: Snapshot, findings: Sequence[Finding]) -> list[Finding]:
        """A code that Bandit's `tests` names was asked for."""
        path, read = snapshot.path, partial(self._parsed, snapshot)
        named = BanditConfig.of(path).options.get("tests", ()) if findings else ()
        telling = set(map(id, worth_acting_on(findings, path, read)))
        return [each for each in findings if each.code in named or id(each) in telling]

    def _parsed(self, snapshot: Snapshot) -> ProjectFile:
        """Recovery keeps the place of each finding. There are none if it fails."""
        with suppress(SyntaxError):  # recovery would compile the file first
            return ProjectFile.of(self._project, snapshot)
        recovered = self._project.recovered(snapshot.text)
        assert recovered
        return ProjectFile.of(self._project, replace(snapshot, text=recovered.text))

    def undefined_names(self, text: str) -> Set[str]:
        return self._project.facts.recent(undefined_names, text)

    def _analyze(
        self, programs: Sequence[Program], factors: Collection[Factor], *, as_user: bool
    ) -> list[Report]:
        reports = [Report()] * len(programs)
        for finish in [_begun(each, programs, as_user) for each in self._for(factors)]:
            reports = list(map(reconciled, reports, finish()))
        return reports

    def _partly(
        self, program: Program, lines: frozenset[int], factors: Collection[Factor]
    ) -> Report:
        """The other analyzers also read the lines of each flow, or it would merge differently."""
        flow = self._analyzers[Flow.name]
        [flows] = _begun(flow, [program], as_user=True)()
        steps = (step for each in flows.findings for step in each.trace if step.path is None)
        spans = [*(each.span for each in flows.findings), *(step.span for step in steps)]
        wider = replace(program, only_lines=lines.union(*(span.lines for span in spans if span)))
        begun = [
            partial(list, [flows]) if each is flow else _begun(each, [wider], as_user=True)
            for each in self._for(factors)
        ]
        return reduce(reconciled, (finish()[0] for finish in begun), Report())

    def _for(self, factors: Collection[Factor]) -> Iterable[Analyzer]:
        return (each for each in self._analyzers.values() if not each.factors.isdisjoint(factors))

    def _rescan(self, factors: Collection[Factor], snapshot: Snapshot) -> Report | None:
        report = Report()
        for analyzer in self._for(factors):
            try:
                found = analyzer.rescan(snapshot)
            except Exception:  # a full scan tells the analyzer's failure from the file's
                return self.diagnose(snapshot, factors)
            if found is None:
                return None
            report = reconciled(report, _signed(analyzer, found))
        return report

    def _after_recovery(
        self, snapshot: Snapshot, scan: Callable[[Snapshot], Report | None]
    ) -> Report:
        """The findings in the healthy lines, and a gap if any line is broken."""
        recovered = self._project.recovered(snapshot.text)
        report = recovered and scan(replace(snapshot, text=recovered.text))
        if not (recovered and report):
            return Report(gaps=(_syntax_gap(snapshot),))
        patched = {patch.line for patch in recovered.patches}
        real = (f for f in report.findings if not (f.span and f.span.start.line in patched))
        broken = (replace(_syntax_gap(snapshot), provisional=len(patched) == 1),) if patched else ()
        return replace(report, findings=tuple(real), gaps=broken + report.gaps)


def _begun(
    analyzer: Analyzer, programs: Sequence[Program], as_user: bool
) -> Callable[[], list[Report]]:
    """Start an analyzer, and return a function that waits for it. Any failure becomes a gap."""

    def finish() -> list[Report]:
        try:
            return [_signed(analyzer, report) for report in rest()]
        except Exception as error:
            return [_failure(analyzer, error)] * len(programs)

    try:
        rest = analyzer.begin(programs, as_user=as_user)
    except Exception as error:
        return partial(list, [_failure(analyzer, error)] * len(programs))
    return finish


def _signed(analyzer: Analyzer, report: Report) -> Report:
    signed = (replace(finding, analyzer=analyzer.name) for finding in report.findings)
    return replace(report, findings=tuple(signed))


def _failure(analyzer: Analyzer, error: Exception) -> Report:
    is_readable = isinstance(error, WellformError | OSError | subprocess.SubprocessError)
    reason = f"{analyzer.name} failed: {error if is_readable else repr(error)}"
    return Report(gaps=(Gap(reason, analyzer.factors),))


def _syntax_gap(snapshot: Snapshot) -> Gap:
    if newer := newer_syntax(snapshot.text):
        advice = f"Wellform runs on Python {platform.python_version()}; install it on a newer one"
        return Gap(f"{newer.reason}. {advice}", span=newer.span)
    error = syntax_error(snapshot.text)
    assert error
    line = min(error.lineno or 1, snapshot.line_count)
    cause = error.msg.partition(" (detected at")[0]
    return Gap(f"syntax error on line {line}: {cause}", span=snapshot.line_span(line))
