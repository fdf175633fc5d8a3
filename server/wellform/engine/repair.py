"""Repair flagged code, by rule or with the model, and verify the result."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from wellform.core.candidates import Suggestion
from wellform.core.findings import Factor, Finding
from wellform.core.fixes import Safety
from wellform.core.protocols import Constraint, Language, Site
from wellform.core.text import Point, Snapshot, line_end
from wellform.engine.banned_prefixes import BannedPrefixes, choice
from wellform.engine.quality import introduced
from wellform.engine.ranker import Ranker
from wellform.engine.repair_prompts import PROMPTS, Flawed
from wellform.engine.writer import Writer
from wellform.settings import RepairMethod


@dataclass(frozen=True)
class Repair:
    """One piece of flagged code: a suggestion, or the user's own text that `site` selects."""

    language: Language
    site: Site
    review: Ranker
    suggestion: Suggestion | None
    findings: Sequence[Finding]

    def by_rule(self) -> Suggestion | None:
        """The best verified fix that stays within the suggestion."""
        assert self.suggestion
        [finding], old = self.findings, self.suggestion.candidate
        program = self.site.program(old)
        # A suggestion is a guess, so a fix for security may change what it does.
        allowed = {Safety.SAFE, *[Safety.UNSAFE] * (finding.factor == Factor.SECURITY)}
        fixes = self.language.fixes(Snapshot(program.text, program.path), finding)
        fixed = (self.site.rewritten(old, fix.edits) for fix in fixes if fix.safety in allowed)
        candidates = (replace(candidate, repaired=True) for candidate in fixed if candidate)
        repairs = (new for one in candidates for new in self.review.suggestions([one]))
        return next((new for new in repairs if self._is_better(new)), None)

    def by_model(self, method: RepairMethod, writer: Writer) -> list[Suggestion]:
        """The verified repairs that one prompt yields, best first."""
        # Rewinding reads what the suggestion was written from, which the model still has cached.
        # The other prompts show their context up to twice, beside the code and the messages.
        size = writer.context_size // (1 if method == "rewind" else 3)
        prompt = PROMPTS[method](self._flawed(size))
        site = self.language.prompt_site(Snapshot("")) if prompt.restates else self.site
        constraint: Constraint = site.constraint(insist=True)
        if prompt.barred:
            constraint = BannedPrefixes(constraint, choice(prompt.lead + prompt.barred))
        index = self.suggestion.candidate.index if self.suggestion else 0
        candidates = [
            replace(
                candidate,
                index=index,
                repaired=True,
                is_model_repair=True,
                restates=prompt.restates or candidate.restates,
            )
            for candidate in writer.repairs(prompt, constraint)
        ]
        repairs = self.review.suggestions(candidates)
        return [each for each in repairs if self._is_verified(each) and self._does_the_job(each)]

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
            self._first_flawed_part(code, shift, len(context)),
            self.language.comment,
        )

    def _first_flawed_part(self, code: Snapshot, shift: int, text_start: int) -> range:
        """In offsets from `text_start`, which may be negative. All of the text if none is known."""
        spans = sorted(f.span for f in self.findings if f.span)
        for span in spans:
            ends = [replace(end, line=end.line + shift) for end in (span.start, span.end)]
            if all(1 <= end.line <= code.line_count for end in ends):
                return range(*(code.offset(end) - text_start for end in ends))
        return range(len(self._old_text))

    def _shown_lines(self, shift: int, count: int) -> Iterator[int | None]:
        for finding in self.findings:
            line = finding.span and finding.span.start.line + shift
            yield line if line and 1 <= line <= count else None

    def _is_better(self, repair: Suggestion) -> bool:
        assert self.suggestion
        return self._is_verified(repair) and repair.quality >= self.suggestion.quality

    def _is_verified(self, repair: Suggestion) -> bool:
        """The findings are gone, and nothing as bad has appeared."""
        before, after = self.review.report(self.suggestion), self.review.report(repair)
        new = introduced(after, before, repair.lines)
        worst = max(finding.severity for finding in self.findings)
        return (
            not new.gaps
            and not any(self._is_as_bad(finding, worst) for finding in new.findings)
            and _codes(self.findings) <= _codes(before.findings) - _codes(after.findings)
        )

    def _does_the_job(self, repair: Suggestion) -> bool:
        """A rule does by design. A model may have found an easier way to quiet the analyzer."""
        site, codes = self.site, {finding.code for finding in self.findings}
        old = site.program(self.suggestion.candidate) if self.suggestion else site.baseline()
        # An analyzer may excuse an undefined name, as Ruff does under `except NameError`.
        was, now = (
            self.language.undefined_names(p.text) for p in (old, site.program(repair.candidate))
        )
        return now <= was and site.preserves_behavior(self._old_text, repair.candidate.text, codes)

    def _is_as_bad(self, finding: Finding, worst: int) -> bool:
        """One hole or bug for another is no repair, however small the new one is."""
        if finding.notice or finding.factor == Factor.STYLE:
            return False
        return finding.factor != Factor.SMELLS or finding.severity >= worst


def _codes(findings: Sequence[Finding]) -> Counter[str]:
    return Counter(finding.code for finding in findings)
