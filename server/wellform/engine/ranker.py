"""Clean, filter, analyse and score the candidates for one site."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

from wellform.core.candidates import Candidate, Suggestion
from wellform.core.findings import Factor, Finding, Program, Report
from wellform.core.languages import ProgramChecker
from wellform.core.sites import RankingSite
from wellform.core.text import Edit
from wellform.engine import quality
from wellform.settings import Settings


class Ranker:
    def __init__(self, checker: ProgramChecker, site: RankingSite, settings: Settings) -> None:
        self.checker, self.site, self.settings = checker, site, settings
        self._paper = settings.profile == "paper"
        self._weights = {factor: getattr(settings.weights, factor) for factor in Factor}
        self._disabled = settings.rules_left_out
        self._factors = [Factor.SECURITY] if self._paper else list(Factor)
        self._reports: dict[Program, Report] = {}

    def rank(self, candidates: Iterable[Candidate]) -> list[Suggestion]:
        """The candidates that survive cleaning, as suggestions, best first."""
        cleaned = self._cleaned(candidates)
        pairs = [self.programs(None, candidate) for candidate in cleaned]
        self.reports([program for pair in pairs for program in pair])
        return quality.ranked(
            self._scored(c, *pair) for c, pair in zip(cleaned, pairs, strict=True)
        )

    def programs(self, *candidates: Candidate | None) -> list[Program]:
        """The file with each candidate in it, or unchanged for None, ready to be compared."""
        programs = self.site.programs(candidates)
        return [replace(each, is_for_paper=self._paper) for each in programs]

    def reports(self, programs: Sequence[Program]) -> list[Report]:
        """Everything that is found in each. Those that are new are analysed as one batch."""
        if new := [each for each in dict.fromkeys(programs) if each not in self._reports]:
            self._reports.update(zip(new, self.checker.analyze(new, self._factors), strict=True))
        return [self._reports[each] for each in programs]

    def rescored(self, suggestion: Suggestion, findings: tuple[Finding, ...]) -> Suggestion:
        """The suggestion with only these of its findings."""
        if findings == suggestion.findings:
            return suggestion
        score, styleless = self._scores(Report(findings, suggestion.gaps))
        return replace(suggestion, findings=findings, quality=score, score_without_style=styleless)

    def _scores(self, report: Report) -> tuple[float, float]:
        """Return the quality with and without the findings on style."""
        weighted = partial(quality.weighted_quality, weights=self._weights)
        return weighted(report), weighted(quality.without_style(report))

    def _cleaned(self, candidates: Iterable[Candidate]) -> list[Candidate]:
        kept, seen = [], set()
        for candidate in filter(None, (self.site.clean(c, self._disabled) for c in candidates)):
            lines = tuple(line.rstrip() for line in candidate.text.split("\n") if line.strip())
            if "duplicates" in self._disabled or lines not in seen:
                kept.append(candidate)
            seen.add(lines)
        return kept

    def _scored(self, candidate: Candidate, baseline: Program, program: Program) -> Suggestion:
        site, (old, report), lines = self.site, self.reports([baseline, program]), program.own_lines
        if self._paper:
            score = styleless = quality.paper_quality(report)
        else:
            report = quality.introduced(report, lines, old, baseline.own_lines)
            if not site.final:
                report = Report(tuple(f for f in report.findings if not f.provisional), report.gaps)
            score, styleless = self._scores(report)
        edit = Edit(site.start, site.end, candidate.text)
        additions = site.additions(candidate)
        return Suggestion(
            candidate, edit, additions, lines, report.findings, report.gaps, score, styleless
        )
