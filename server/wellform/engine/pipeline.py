"""The one pipeline behind the editor, the commands and the measurements."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from threading import Event

from wellform.core.candidates import Candidate, Suggestion
from wellform.core.findings import Factor, Finding, Level, Report
from wellform.core.intents import Translator
from wellform.core.protocols import Generator, Language, Site
from wellform.core.text import Edit, Snapshot, apply_edits
from wellform.engine.fixing import Fixer
from wellform.engine.repairer import Repairer
from wellform.engine.review import Review
from wellform.engine.writer import Writer
from wellform.settings import Settings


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
    translator: Callable[[], Translator | None] = lambda: None
    """Called only under a comment. With none, the generator answers alone."""

    def complete(
        self, snapshot: Snapshot, offset: int, stop: Event, wanted: int | None = None
    ) -> list[Suggestion]:
        """What someone who asked for suggestions gets: several, best first, repaired if need be."""
        wanted = wanted or self.settings.candidates
        repairer = self._repairer(self.language.cursor_site(snapshot, offset), stop)
        suggestions = self._suggest(repairer, wanted, insist=True)
        is_tree_only = self.settings.generator == "tree" and repairer.site.description
        return (suggestions if is_tree_only else repairer.with_model(suggestions))[:wanted]

    def implement(self, snapshot: Snapshot, offset: int, stop: Event) -> Suggestion | None:
        """The code that the comment at `offset` describes, on a new line under it."""
        if not (line := self.language.line_under_comment(snapshot, offset)):
            return None
        opened = replace(snapshot, text=apply_edits(snapshot.text, [line]))
        for best in self.complete(opened, line.start + len(line.text), stop):
            return replace(best, edit=Edit(line.start, line.end, line.text + best.edit.text))
        return None

    def volunteer(self, snapshot: Snapshot, offset: int, stop: Event) -> list[Suggestion] | Silence:
        """The one suggestion that may be shown unasked. Never waits for a model's repair."""
        site = self.language.cursor_site(snapshot, offset)
        if site.in_prose:
            return Silence.PROSE
        suggestions = self._suggest(self._repairer(site, stop), 1, insist=False)
        withheld = Silence.FLAGGED if suggestions else Silence.NOTHING_FITS
        return list(filter(_may_show_unasked, suggestions))[:1] or withheld

    def in_prose(self, snapshot: Snapshot, offset: int) -> bool:
        return self.language.cursor_site(snapshot, offset).in_prose

    def rank(self, prompt: Snapshot, texts: Sequence[str], *, repair: bool) -> list[Suggestion]:
        """Any model's continuations of `prompt`, cleaned, filtered and best first."""
        repairer = self._repairer(self.language.prompt_site(prompt), Event())
        ranked = repairer.review.suggestions(Candidate(text, at) for at, text in enumerate(texts))
        return repairer.with_model(repairer.with_rules(ranked)) if repair else ranked

    def diagnose(self, snapshot: Snapshot) -> Report:
        return self.language.diagnose(snapshot, self._reported_factors)

    @property
    def fixer(self) -> Fixer:
        return Fixer(self.language, self._reported_factors)

    def repair(self, snapshot: Snapshot, finding: Finding, stop: Event) -> Suggestion | None:
        """The model's verified rewrite of the user's own statement that `finding` is in."""
        assert finding.span
        site = self.language.statement_site(snapshot, snapshot.offset(finding.span.start))
        # The paper's profile has no eye for a repair that brings in an undefined name.
        strict = replace(self, settings=self.settings.model_copy(update={"profile": "default"}))
        return next(iter(strict._repairer(site, stop).ask_model(None, [finding])), None)

    @property
    def _reported_factors(self) -> list[Factor]:
        return list(Factor) if self.settings.ruff_diagnostics else [Factor.SECURITY]

    def _repairer(self, site: Site, stop: Event) -> Repairer:
        review = Review(self.language, site, self.settings)
        writer = Writer(self.generator, self.translator, site, self.settings, stop)
        return Repairer(self.language, site, review, writer, self.settings)

    def _suggest(self, repairer: Repairer, wanted: int, *, insist: bool) -> list[Suggestion]:
        """If the few that are wanted start with a flawless one, no more are written."""
        repairer.site.baseline()  # refuses a file that cannot be checked before the model starts
        for count in sorted({wanted, max(wanted, self.settings.candidates)}):
            candidates = repairer.writer.continuations(count, insist=insist)
            suggestions = repairer.with_rules(repairer.review.suggestions(candidates))
            declined = not insist and not any(candidate.text for candidate in candidates)
            if declined or (suggestions and suggestions[0].substance == 1):
                break
        return suggestions


def _may_show_unasked(suggestion: Suggestion) -> bool:
    unchecked = any(Factor.SECURITY in gap.factors for gap in suggestion.gaps)
    return not unchecked and all(f.severity < Level.HIGH for f in suggestion.findings)
