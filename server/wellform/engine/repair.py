"""Ask the model to repair flagged code, and verify what it answers."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from wellform.core.candidates import Candidate, Suggestion
from wellform.core.findings import Factor, Finding
from wellform.core.protocols import Constraint, Language, Site
from wellform.core.text import Point, Snapshot, line_end
from wellform.engine.quality import introduced
from wellform.engine.repair_prompts import PROMPTS, Flawed, RepairPrompt
from wellform.engine.review import Review
from wellform.settings import RepairMethod

Ask = Callable[[RepairPrompt, Constraint], list[Candidate]]


@dataclass(frozen=True)
class Repair:
    """One piece of flagged code: a suggestion, or the user's own text that `site` selects."""

    language: Language
    site: Site
    review: Review
    suggestion: Suggestion | None
    findings: Sequence[Finding]

    def attempt(self, method: RepairMethod, context_size: int, ask: Ask) -> list[Suggestion]:
        """The verified repairs that one prompt yields, best first."""
        prompt = PROMPTS[method](self._flawed(context_size))
        site = self.language.prompt_site(Snapshot("")) if prompt.restates else self.site
        index = self.suggestion.candidate.index if self.suggestion else 0
        candidates = [
            replace(candidate, index=index, repaired=True, restates=prompt.restates)
            for candidate in ask(prompt, site.constraint(insist=True))
        ]
        return list(filter(self._is_verified, self.review.suggestions(candidates)))

    @property
    def _old_text(self) -> str:
        if self.suggestion:
            return self.suggestion.candidate.text
        return self.site.snapshot.text[self.site.start : self.site.end]

    def _flawed(self, context_size: int) -> Flawed:
        site, text = self.site, self._old_text
        context = site.context(context_size)
        code = Snapshot(context + text)
        added = self.suggestion.additions if self.suggestion else ()
        cursor_line = site.snapshot.point(site.start).line + sum(e.text.count("\n") for e in added)
        shift = code.point(len(context)).line - cursor_line
        lines = list(self._shown_lines(shift, code.line_count))
        first = code.offset(Point(min(filter(None, lines), default=1), 1))
        return Flawed(
            context,
            text,
            site.snapshot.text[site.end : line_end(site.snapshot.text, site.end)],
            [(line, finding.message) for line, finding in zip(lines, self.findings, strict=True)],
            self.language.statement_start(code.text, max(first, len(context))),
            self.language.comment,
        )

    def _shown_lines(self, shift: int, count: int) -> Iterator[int | None]:
        for finding in self.findings:
            line = finding.span and finding.span.start.line + shift
            yield line if line and 1 <= line <= count else None

    def _is_verified(self, repair: Suggestion) -> bool:
        """The findings are gone, nothing as bad has appeared, and the code still does its job."""
        before, after = self.review.report(self.suggestion), self.review.report(repair)
        new = introduced(after, before, repair.lines)
        worst = max(finding.severity for finding in self.findings)
        codes = {finding.code for finding in self.findings}
        return (
            not new.gaps
            and not any(self._is_as_bad(finding, worst) for finding in new.findings)
            and _codes(self.findings) <= _codes(before.findings) - _codes(after.findings)
            and self.site.keeps_intent(self._old_text, repair.candidate.text, codes)
        )

    def _is_as_bad(self, finding: Finding, worst: int) -> bool:
        if finding.notice or finding.factor == Factor.STYLE:
            return False
        return finding.factor == Factor.BUGS or finding.severity >= worst


def _codes(findings: Sequence[Finding]) -> Counter[str]:
    return Counter(finding.code for finding in findings)
