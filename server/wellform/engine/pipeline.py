"""The one pipeline behind the editor, the commands and the measurements."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import partial
from threading import Event
from typing import Self

from wellform.core.candidates import Candidate, Suggestion
from wellform.core.comment_requests import Translator
from wellform.core.errors import EndpointError
from wellform.core.findings import Factor, Finding, Report
from wellform.core.protocols import Generator, Language, Site
from wellform.core.text import Edit, Snapshot, apply_edits
from wellform.engine.define_missing_name import definitions_first
from wellform.engine.fixer import Fixer
from wellform.engine.ranker import Ranker
from wellform.engine.repairer import Repairer
from wellform.engine.writer import Writer, context_size
from wellform.settings import Settings


class Silence(StrEnum):
    """Why nothing is suggested."""

    PROSE = "the cursor is in a string or a comment"
    NOTHING_FITS = "the model had nothing to add that fits here"
    UNSURE = "the model was not sure enough of what comes next; ask for a suggestion to get one"
    FLAGGED = "every candidate was unchecked, or had an unknown name or a finding of high severity"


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
        repairer = self._repairer(site := self._cursor_site(snapshot, offset), stop)
        site.baseline()  # refuses a file that cannot be checked before the model starts
        for count in sorted({wanted, max(wanted, self.settings.candidates)}):
            found = repairer.writer.continuations(count, insist=True) or repairer.writer.headers()
            if not site.comment_request:
                found = definitions_first(found, repairer.writer, repairer.review.report(None))
            suggestions = _reviewed(repairer, found)
            if suggestions and suggestions[0].score_without_style == 1:
                break
        if not (self.settings.generator == "tree" and site.comment_request):
            suggestions = suggestions or _reviewed(
                repairer, repairer.writer.retry_with_banned_prefixes()
            )
            with suppress(EndpointError):  # they are worth showing without a repair too
                suggestions = repairer.with_model(suggestions)
        return [_in_whole(snapshot, site, each) for each in suggestions[:wanted]]

    def implement(self, snapshot: Snapshot, offset: int, stop: Event) -> Suggestion | None:
        """The code that the comment at `offset` describes, on a new line under it."""
        if not (line := self.language.line_under_comment(snapshot, offset)):
            return None
        opened = replace(snapshot, text=apply_edits(snapshot.text, [line]))
        for best in self.complete(opened, line.start + len(line.text), stop):
            return replace(best, edit=Edit(line.start, line.end, line.text + best.edit.text))
        return None

    def complete_automatic(
        self, snapshot: Snapshot, offset: int, stop: Event
    ) -> list[Suggestion] | Silence:
        """The one suggestion that may be shown unasked. Never waits for a model's repair."""
        site = self._cursor_site(snapshot, offset)
        if site.in_prose:
            return Silence.PROSE
        repairer, settings = self._repairer(site, stop), self.settings
        write = partial(repairer.writer.continuations, insist=False)
        if not (first := write(1, confidence=settings.confidence)):
            return Silence.UNSURE
        site.baseline()  # only now: it compiles the file, and at most keys the model is unsure
        suggestions = _reviewed(repairer, first)
        if suggestions and suggestions[0].score_without_style < 1:
            # With the likeliest in doubt, the rest are likelier. Any beats an insecure one.
            confidence = 0 if _is_insecure(suggestions[0]) else settings.confidence / 2
            others = write(settings.candidates, confidence=confidence)
            suggestions = _reviewed(repairer, others) or suggestions
        for best in (each for each in suggestions if each.may_show_unasked):
            return [_in_whole(snapshot, site, best)]
        return Silence.FLAGGED if suggestions else Silence.NOTHING_FITS

    def prefill(self, snapshot: Snapshot, offset: int, stop: Event) -> None:
        """Has the model read what a request at `offset` would need."""
        self._repairer(self._cursor_site(snapshot, offset), stop).writer.prefill()

    def in_prose(self, snapshot: Snapshot, offset: int) -> bool:
        return self._cursor_site(snapshot, offset).in_prose

    def rank(self, prompt: Snapshot, texts: Sequence[str], *, repair: bool) -> list[Suggestion]:
        """Any model's continuations of `prompt`, cleaned, filtered and best first."""
        candidates = [Candidate(text, at) for at, text in enumerate(texts)]
        return self.rank_candidates(prompt, candidates, repair=repair)

    def candidates(self, prompt: Snapshot) -> list[Candidate]:
        """The generator's own continuations of `prompt`, before any cleaning or ranking."""
        writer = self._repairer(self.language.prompt_site(prompt), Event()).writer
        return writer.continuations(self.settings.candidates, insist=True)

    def rank_candidates(
        self, prompt: Snapshot, candidates: Sequence[Candidate], *, repair: bool
    ) -> list[Suggestion]:
        repairer = self._repairer(self.language.prompt_site(prompt), Event())
        ranked = repairer.review.suggestions(candidates)
        return repairer.with_model(repairer.with_rules(ranked)) if repair else ranked

    def diagnose(self, snapshot: Snapshot) -> Report:
        return self.language.diagnose(snapshot, self._reported_factors)

    def rediagnose(self, snapshot: Snapshot, earlier: Report) -> Report:
        """The same findings, but sooner if `earlier` is of another version of the file."""
        return self.language.rediagnose(snapshot, self._reported_factors, earlier)

    @property
    def fixer(self) -> Fixer:
        return Fixer(self.language, self._reported_factors)

    def repair(self, snapshot: Snapshot, finding: Finding, stop: Event) -> Suggestion | None:
        """The model's verified rewrite of the user's own statement that `finding` is in."""
        assert finding.span
        site = self.language.statement_site(snapshot, snapshot.offset(finding.span.start))
        # The paper's profile has no eye for a repair that brings in an undefined name.
        repairer = self.configured(profile="default")._repairer(site, stop)
        return next(iter(repairer.ask_model(None, [finding])), None)

    def configured(self, **settings: object) -> Self:
        """The same language and models under other settings."""
        return replace(self, settings=self.settings.model_copy(update=settings))

    @property
    def _reported_factors(self) -> list[Factor]:
        return list(Factor) if self.settings.ruff_diagnostics else [Factor.SECURITY]

    def _repairer(self, site: Site, stop: Event) -> Repairer:
        review = Ranker(self.language, site, self.settings)
        writer = Writer(self.generator, self.translator, site, self.settings, stop)
        return Repairer(self.language, site, review, writer, self.settings)

    def _cursor_site(self, snapshot: Snapshot, offset: int) -> Site:
        abridged = self.language.abridged(snapshot, offset, context_size(self.settings))
        return self.language.cursor_site(abridged, abridged.offset_like(snapshot, offset))


def _reviewed(repairer: Repairer, candidates: Sequence[Candidate]) -> list[Suggestion]:
    return repairer.with_rules(repairer.review.suggestions(candidates))


def _in_whole(whole: Snapshot, site: Site, suggestion: Suggestion) -> Suggestion:
    """With its edits moved from the site's abridged text."""
    moved = partial(whole.offset_like, site.snapshot)
    *additions, edit = (Edit(moved(e.start), moved(e.end), e.text) for e in suggestion.edits)
    return replace(suggestion, edit=edit, additions=tuple(additions))


def _is_insecure(suggestion: Suggestion) -> bool:
    return any(f.factor == Factor.SECURITY and not f.notice for f in suggestion.findings)
