"""Clean, filter, analyse and score the candidates for one site."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from wellform.core.candidates import Candidate, Suggestion
from wellform.core.findings import Factor, Program, Report
from wellform.core.protocols import Checker, Site
from wellform.core.text import Edit
from wellform.engine import quality
from wellform.settings import Settings


class Ranker:
    def __init__(self, checker: Checker, site: Site, settings: Settings) -> None:
        self.checker, self.site, self.settings = checker, site, settings
        self._paper = settings.profile == "paper"
        self._weights = {factor: getattr(settings.weights, factor) for factor in Factor}
        self._disabled = settings.rules_left_out
        self._factors = [Factor.SECURITY] if self._paper else list(Factor)
        self._reports: dict[Program, Report] = {}

    def rank(self, candidates: Iterable[Candidate]) -> list[Suggestion]:
        """The candidates that survive cleaning, as suggestions, best first."""
        cleaned = self._cleaned(candidates)
        programs = [self.site.program(candidate) for candidate in cleaned]
        self._analyze(programs)
        return quality.ranked(map(self._scored, cleaned, programs))

    def program(self, suggestion: Suggestion | None) -> Program:
        """The file with a suggestion in it, or as it is."""
        return self.site.program(suggestion.candidate) if suggestion else self._baseline

    def report(self, suggestion: Suggestion | None) -> Report:
        """Everything that is found in that file."""
        self._analyze([program := self.program(suggestion)])
        return self._reports[program]

    @cached_property
    def _baseline(self) -> Program:
        return self.site.baseline()

    def _cleaned(self, candidates: Iterable[Candidate]) -> list[Candidate]:
        kept, seen = [], set()
        for candidate in filter(None, (self.site.clean(c, self._disabled) for c in candidates)):
            lines = tuple(line.rstrip() for line in candidate.text.split("\n") if line.strip())
            if "duplicates" in self._disabled or lines not in seen:
                kept.append(candidate)
            seen.add(lines)
        return kept

    def _analyze(self, programs: Sequence[Program]) -> None:
        wanted = [self._baseline, *programs] if programs else []
        if new := [program for program in dict.fromkeys(wanted) if program not in self._reports]:
            self._reports.update(zip(new, self.checker.analyze(new, self._factors), strict=True))

    def _scored(self, candidate: Candidate, program: Program) -> Suggestion:
        site, report = self.site, self._reports[program]
        lines = program.own_lines
        if self._paper:
            score = styleless = quality.paper_quality(report)
        else:
            report = quality.introduced(report, self._reports[self._baseline], lines)
            if not site.final:
                report = Report(tuple(f for f in report.findings if not f.provisional), report.gaps)
            score = quality.weighted_quality(report, self._weights)
            styleless = quality.weighted_quality(quality.without_style(report), self._weights)
        edit = Edit(site.start, site.end, candidate.text)
        additions = site.additions(candidate)
        return Suggestion(
            candidate, edit, additions, lines, report.findings, report.gaps, score, styleless
        )
