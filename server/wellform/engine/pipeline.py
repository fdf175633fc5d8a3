"""The one pipeline behind the editor, the commands and the measurements."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from threading import Event

from wellform.core.candidates import Candidate, Suggestion
from wellform.core.findings import Factor, Finding, Level, Report
from wellform.core.protocols import Constraint, Generator, Language, Request, Site
from wellform.core.text import Snapshot
from wellform.engine.quality import ranked
from wellform.engine.repair import Repair
from wellform.engine.repair_prompts import RepairPrompt
from wellform.engine.review import Review
from wellform.settings import Settings

_CHARACTERS_PER_TOKEN = 3
_REPAIR_CANDIDATES = 6


class Silence(StrEnum):
    """Why nothing is suggested."""

    PROSE = "the cursor is in a string or a comment"
    NOTHING_FITS = "the model had nothing to add that fits here"
    FLAGGED = "every candidate was unchecked or had a finding of high severity"


@dataclass(frozen=True)
class Engine:
    language: Language
    generator: Callable[[], Generator]
    """Called only when a model is needed, so that it can be loaded then."""
    settings: Settings

    def complete(
        self, snapshot: Snapshot, offset: int, stop: Event, wanted: int | None = None
    ) -> list[Suggestion]:
        """What someone who asked for suggestions gets: several, best first, repaired if need be."""
        wanted = wanted or self.settings.candidates
        site = self.language.cursor_site(snapshot, offset)
        review = Review(self.language, site, self.settings)
        suggestions = self._suggest(site, review, wanted, stop, insist=True)
        return self._with_repairs(site, review, suggestions, stop)[:wanted]

    def volunteer(self, snapshot: Snapshot, offset: int, stop: Event) -> Suggestion | Silence:
        """The one suggestion that may be shown unasked. Never waits for a repair."""
        site = self.language.cursor_site(snapshot, offset)
        if site.in_prose:
            return Silence.PROSE
        review = Review(self.language, site, self.settings)
        suggestions = self._suggest(site, review, 1, stop, insist=False)
        withheld = Silence.FLAGGED if suggestions else Silence.NOTHING_FITS
        return next(filter(_may_show_unasked, suggestions), withheld)

    def in_prose(self, snapshot: Snapshot, offset: int) -> bool:
        return self.language.cursor_site(snapshot, offset).in_prose

    def rank(self, prompt: Snapshot, texts: Sequence[str], *, repair: bool) -> list[Suggestion]:
        """Any model's continuations of `prompt`, cleaned, filtered and best first."""
        site = self.language.prompt_site(prompt)
        review = Review(self.language, site, self.settings)
        suggestions = review.suggestions(Candidate(text, index) for index, text in enumerate(texts))
        return self._with_repairs(site, review, suggestions, Event()) if repair else suggestions

    def diagnose(self, snapshot: Snapshot) -> Report:
        factors = list(Factor) if self.settings.ruff_diagnostics else [Factor.SECURITY]
        return self.language.diagnose(snapshot, factors)

    def repair(self, snapshot: Snapshot, finding: Finding, stop: Event) -> Suggestion | None:
        """A verified rewrite of the statement in the user's own code that `finding` is in."""
        assert finding.span
        site = self.language.statement_site(snapshot, snapshot.offset(finding.span.start))
        # The paper's profile has no eye for a repair that brings in an undefined name.
        review = Review(
            self.language, site, self.settings.model_copy(update={"profile": "default"})
        )
        repairs = self._repairs(Repair(self.language, site, review, None, [finding]), stop)
        return repairs[0] if repairs else None

    def _suggest(
        self, site: Site, review: Review, wanted: int, stop: Event, *, insist: bool
    ) -> list[Suggestion]:
        site.baseline()  # refuses a file that cannot be checked before the model spends time on it
        prefix = site.context(self.settings.context_tokens * _CHARACTERS_PER_TOKEN)
        request = self._request(site, prefix, site.constraint(insist=insist), wanted, stop)
        candidates = self.generator().generate(request)
        suggestions = review.suggestions(candidates)
        declined = not insist and not any(candidate.text for candidate in candidates)
        is_flawless = suggestions and suggestions[0].substance == 1
        if wanted < self.settings.candidates and not (declined or is_flawless):
            request = replace(request, count=self.settings.candidates)
            suggestions = review.suggestions(self.generator().generate(request))
        return suggestions

    def _request(
        self, site: Site, prefix: str, constraint: Constraint, count: int, stop: Event
    ) -> Request:
        settings = self.settings
        suffix = site.snapshot.text[site.end : site.end + settings.context_tokens]
        return Request(
            prefix, suffix, constraint, count, settings.max_tokens, settings.context_tokens, stop
        )

    def _with_repairs(
        self, site: Site, review: Review, suggestions: list[Suggestion], stop: Event
    ) -> list[Suggestion]:
        if not suggestions or suggestions[0].quality >= self.settings.repair_threshold:
            return suggestions
        best = suggestions[0]
        # Neither style nor a notice is worth the wait, unless it is the paper's score that counts.
        findings = [
            finding
            for finding in best.findings
            if finding.factor != Factor.STYLE
            and (not finding.notice or self.settings.profile == "paper")
        ]
        if not findings:
            return suggestions
        repairs = self._repairs(Repair(self.language, site, review, best, findings), stop)
        known = {suggestion.candidate.text for suggestion in suggestions}
        return ranked([*suggestions, *(r for r in repairs if r.candidate.text not in known)])

    def _repairs(self, repair: Repair, stop: Event) -> list[Suggestion]:
        def ask(prompt: RepairPrompt, constraint: Constraint) -> list[Candidate]:
            request = self._request(repair.site, prompt.text, constraint, _REPAIR_CANDIDATES, stop)
            budget = request.max_tokens * (2 if prompt.restates else 1)
            suffix = "" if prompt.restates else request.suffix
            request = replace(request, lead=prompt.lead, max_tokens=budget, suffix=suffix)
            return self.generator().generate(request)

        # A repair prompt shows the context up to twice, beside the code and the messages.
        size = self.settings.context_tokens * _CHARACTERS_PER_TOKEN // 3
        attempts = (repair.attempt(method, size, ask) for method in self.settings.repair_methods)
        return next(filter(None, attempts), [])


def _may_show_unasked(suggestion: Suggestion) -> bool:
    unchecked = any(Factor.SECURITY in gap.factors for gap in suggestion.gaps)
    return not unchecked and all(f.severity < Level.HIGH for f in suggestion.findings)
