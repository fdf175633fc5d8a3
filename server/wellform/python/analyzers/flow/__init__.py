"""Taint analysis: data from requests, and secrets, followed through the project to their sinks."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from wellform.core.findings import (
    Factor,
    Finding,
    Gap,
    Program,
    Proof,
    Report,
    Rule,
    StepKind,
    in_order,
)
from wellform.core.text import Snapshot, Span
from wellform.python import secrets
from wellform.python.analyzers.analyzer import Analyzer
from wellform.python.analyzers.bandit.config import BanditConfig
from wellform.python.analyzers.bandit.harmless import FIXTURE
from wellform.python.analyzers.bandit.nosec import BARE, codes_by_line
from wellform.python.analyzers.flow import rules
from wellform.python.analyzers.flow.analysis import Analysis
from wellform.python.analyzers.flow.effects import library
from wellform.python.analyzers.flow.findings import Places, findings, without_repeats
from wellform.python.analyzers.flow.relevance.survey import own_cues
from wellform.python.analyzers.flow.summaries import UNREAD, Hit
from wellform.python.analyzers.unread_files import unread_files
from wellform.python.files.conventions import is_template, is_test_file
from wellform.python.library_models.loading import table_for
from wellform.python.library_models.rows import Provenance
from wellform.python.library_models.weaknesses import WEAKNESSES
from wellform.python.semantics.index.codebase import NOWHERE

_IN_A_TEMPLATE = re.compile(r"\{#-?\s*nosec\b(.*?)#\}")


class Flow(Analyzer):
    name = "Data flow"
    factors = frozenset({Factor.SECURITY})
    directive = "nosec"

    @staticmethod
    def rules() -> Sequence[Rule]:
        return rules.documented()

    def analyze(self, programs: Sequence[Program], *, as_user: bool) -> list[Report]:
        configs = {path: BanditConfig.of(path) for path in {each.path for each in programs}}
        return [self._report(each, configs[each.path], as_user=as_user) for each in programs]

    def rescan(self, snapshot: Snapshot) -> Report | None:
        """Summaries are reused anyway, and Bandit's rescan has seen whether it compiles."""
        return self.analyze([Program(snapshot.text, snapshot.path)], as_user=True)[0]

    def _report(self, program: Program, config: BanditConfig, *, as_user: bool) -> Report:
        if program.is_for_paper or (as_user and config.excludes(program.path)):
            return Report()
        path = program.path.absolute() if program.path else NOWHERE
        table = table_for(program.path, self.settings, self.project.files)
        analysis = Analysis(self.project, library(table), path, program.unelided or program.text)
        if program.bystanders:
            analysis.run(own_cues(program.unelided, table), program.bystanders)
        else:
            analysis.run(*self.project.cues.get(path, ()))
        places = Places(analysis.codebase)
        found = [
            pair for pair in findings(analysis.hits, path, places) if config.runs(pair[0].code)
        ]
        if found and as_user and config.reads_nosec:
            hidden = codes_by_line(places.snapshot(path))
            found = [pair for pair in found if not _is_silenced(*pair, hidden)]
        if as_user:
            found = without_repeats(found)
        in_test = bool(found) and is_test_file(program.path)
        kept = (
            f.shown_harmless(FIXTURE) if in_test and secrets.CWES.intersection(f.cwe) else f
            for f, _ in found
        )
        gaps = tuple(_gaps(analysis, path, places, program.own_lines))
        unread = *unread_files(analysis.codebase), *_unread_templates(analysis, places)
        proofs = () if gaps or unread else tuple(_proofs(analysis, path, places))
        if as_user:  # a suggestion should not lose rank for a line half typed in another file
            gaps += unread
        read = analysis.codebase.files.union(self.settings.library_models_for(program.path))
        return Report(in_order(kept), gaps, proofs, read - {path})


def _is_silenced(finding: Finding, hit: Hit, hidden: dict[int, set[str]]) -> bool:
    """The comment may be where a string is built, since that is where Bandit points.

    A bare one may be older than the flow, so data from outside is hidden only by its code.
    """
    assert finding.span
    building = (s for s in finding.trace if s.path is None and s.kind is StepKind.INSERTED)
    spans = [finding.span, *(step.span for step in building)]
    listed = [hidden[line] for span in spans for line in span.lines if line in hidden]
    last = finding.trace[-1] if finding.trace else None
    if last and last.path and is_template(last.path):
        listed += ({*re.findall(r"\w+", each)} for each in _IN_A_TEMPLATE.findall(last.line))
    silencing = {finding.code, *WEAKNESSES[hit.weakness].synonyms}
    if not hit.taint or hit.taint.provenance in (Provenance.PROGRAM, Provenance.TERMINAL):
        silencing.add(BARE)
    return any(codes & silencing for codes in listed)


def _unread_templates(analysis: Analysis, places: Places) -> Iterable[Gap]:
    unread = (hit for hit in analysis.hits if hit.weakness.startswith(UNREAD))
    sites = ((hit.weakness, (*hit.calls, hit.site)[0]) for hit in unread)
    return {why: Gap(why, Flow.factors, places.span(site)) for why, site in sites}.values()


def _proofs(analysis: Analysis, path: Path, places: Places) -> Iterator[Proof]:
    for (name, site), is_harmless in analysis.proofs.items():
        if site.unit.path == path:
            weakness = WEAKNESSES[name]
            reason = weakness.harmless_because if is_harmless else None
            yield Proof((weakness.code, *weakness.synonyms), places.span(site), reason)


def _gaps(analysis: Analysis, path: Path, places: Places, own_lines: range) -> Iterator[Gap]:
    for unit in dict.fromkeys(analysis.unfinished):
        lines = analysis.codebase.index(path).lines
        span: Span | None = None
        if unit and not lines[unit] <= own_lines.start <= lines[unit] + unit.text.count("\n"):
            span = places.snapshot(path).line_span(lines[unit])
        what = f"`{unit.name}`" if unit else "the code outside functions"
        yield Gap(f"{what} is nested too deeply to follow its data", Flow.factors, span)
