"""The one pipeline behind the editor, the commands and the measurements."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import partial
from threading import Event
from typing import NamedTuple, Self, TypeVar

from wellform.core.candidates import Candidate, Suggestion
from wellform.core.comment_requests import Translator
from wellform.core.errors import EndpointError
from wellform.core.findings import Factor, Finding, Report
from wellform.core.languages import Checker, EditorLanguage, ProgramChecker, PromptLanguage
from wellform.core.protocols import Generator
from wellform.core.sites import EditorSite, Site
from wellform.core.text import Edit, Snapshot, apply_edits
from wellform.engine.define_missing_name import definitions_first
from wellform.engine.fixer import Fixer
from wellform.engine.ranker import Ranker
from wellform.engine.repairer import ModelRepairer, RuleRepairer
from wellform.engine.selection import shown
from wellform.engine.sure_parts import SureParts
from wellform.engine.writer import Writer, context_size
from wellform.settings import Settings

T = TypeVar("T")


class Silence(StrEnum):
    """Why nothing is suggested."""

    PROSE = "the cursor is in a string or a comment"
    WORD = "the cursor is in the middle of a word"
    NOTE = "the comment above is a note; ask for a suggestion to get one"
    NOTHING_FITS = "the model had nothing to add that fits here"
    UNSURE = "the model was not sure enough of what comes next; ask for a suggestion to get one"
    FLAGGED = "every candidate was unchecked, or had an unknown name or a finding of high severity"


class Stages(NamedTuple):
    """The pipeline for one request."""

    writer: Writer
    ranker: Ranker
    rules: RuleRepairer
    model: ModelRepairer


@dataclass(frozen=True)
class RankingEngine:
    """Ranks and repairs the continuations of a prompt, in a language that has a compiler."""

    language: PromptLanguage
    checker: ProgramChecker
    generator: Callable[[], Generator]
    """Called only when a model is needed, so that it can be loaded then."""
    settings: Settings
    instruct_model: Callable[[], Generator | None] = field(default=lambda: None, kw_only=True)
    """For work that the user has described or asked for. With none, the generator does it."""

    def rank(
        self, prompt: Snapshot, texts: Sequence[str | Candidate], *, repair: bool
    ) -> list[Suggestion]:
        """Any model's continuations of `prompt`, cleaned, filtered and best first."""
        site = self.language.prompt_site(prompt)
        ranker = Ranker(self.checker, site, self.settings)
        model = ModelRepairer(
            self.language, site, ranker, self._repair_model, Event(), undefined_names=None
        )
        ranked = ranker.rank(_numbered(texts))
        return model.with_repairs(ranked) if repair else ranked

    def configured(self, **settings: object) -> Self:
        """The same language and models under other settings."""
        return replace(self, settings=self.settings.model_copy(update=settings))

    def _repair_model(self) -> Generator:
        return self.instruct_model() or self.generator()


@dataclass(frozen=True)
class Engine(RankingEngine):
    """Also completes, diagnoses and fixes code anywhere in a file."""

    language: EditorLanguage
    checker: Checker
    translator: Callable[[], Translator | None] = lambda: None
    """Called only under a comment. With none, the generator answers alone."""

    def complete(
        self, snapshot: Snapshot, offset: int, stop: Event, wanted: int | None = None
    ) -> list[Suggestion]:
        """Answer an invoked request: several suggestions, best first, repaired if need be."""
        wanted = wanted or self.settings.candidates
        site = self.language.cursor_site(snapshot, offset, context_size(self.settings))
        if site.in_word:
            return []
        site.baseline()  # refuses a file that cannot be checked before a model starts
        found = self._by_best_model(site, lambda engine: engine._complete(site, stop, wanted))
        return [_in_whole(snapshot, site, each) for each in found[:wanted]]

    def _by_best_model(self, site: EditorSite, work: Callable[[Self], T]) -> T:
        is_for_tree = self.settings.generator == "tree" and site.comment_request
        return self._instructed(work) if site.is_described and not is_for_tree else work(self)

    def _instructed(self, work: Callable[[Self], T]) -> T:
        """Have the instruct model do `work` alone, or the others if it is missing or down."""
        if model := self.instruct_model():
            with suppress(EndpointError):
                return work(replace(self, generator=lambda: model, translator=lambda: None))
        return work(replace(self, instruct_model=lambda: None))

    def _complete(self, site: EditorSite, stop: Event, wanted: int) -> list[Suggestion]:
        writer, ranker, rules, model = self.stages(site, stop)
        for count in sorted({wanted, max(wanted, self.settings.candidates)}):
            found = writer.continuations(count, insist=True) or writer.from_openings()
            if not site.comment_request:
                found = definitions_first(found, writer, *ranker.reports([site.baseline()]))
            suggestions = rules.with_repairs(ranker.rank(found))
            if suggestions and suggestions[0].score_without_style == 1:
                break
        if not (self.settings.generator == "tree" and site.comment_request):
            if not suggestions:
                suggestions = rules.with_repairs(ranker.rank(writer.retry_with_banned_prefixes()))
            with suppress(EndpointError):  # they are worth showing without a repair too
                suggestions = model.with_repairs(suggestions)
        return suggestions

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
        settings = self.settings
        site = self.language.cursor_site(snapshot, offset, context_size(settings))
        if site.in_prose and not (settings.partial_suggestions and site.in_short_string):
            return Silence.PROSE
        if site.in_word or site.under_note:
            return Silence.WORD if site.in_word else Silence.NOTE
        writer, ranker, rules, _ = self.stages(site, stop)
        parts = SureParts(site, ranker)
        wanted = parts.is_worth_showing if settings.partial_suggestions else None
        first = writer.continuations(
            1, insist=False, confidence=settings.confidence, is_worth_showing=wanted
        )
        if not first or (first[0].parts and not any(map(parts.is_worth_showing, first[0].parts))):
            return Silence.UNSURE
        site.baseline()  # only now: it compiles the file, and at most keys the model is unsure
        suggestions = rules.with_repairs(ranker.rank(map(parts.closed, first)))
        if suggestions and (parts.stop_early(first[0]) or site.in_prose):
            part = parts.first(suggestions[0], first[0].text)
            return [_in_whole(snapshot, site, part)] if part else Silence.FLAGGED
        if suggestions and suggestions[0].score_without_style < 1:
            # The first is flawed, so accept less likely ones: any at all, if it is insecure.
            is_insecure = any(each.is_vulnerability for each in suggestions[0].findings)
            confidence = 0 if is_insecure else settings.confidence / 2
            others = writer.continuations(settings.candidates, insist=False, confidence=confidence)
            suggestions = rules.with_repairs(ranker.rank(others)) or suggestions
        elif suggestions and (part := parts.first(suggestions[0], first[0].text)):
            return [_in_whole(snapshot, site, part)]
        for best in (each for each in suggestions if each.may_show_unasked):
            return [_in_whole(snapshot, site, best)]
        return Silence.FLAGGED if suggestions else Silence.NOTHING_FITS

    def complete_in_code(
        self, snapshot: Snapshot, offset: int, stop: Event
    ) -> list[Suggestion] | Silence:
        """As `complete`, but silent in a string or a comment."""
        site = self.language.cursor_site(snapshot, offset, context_size(self.settings))
        return Silence.PROSE if site.in_prose else self.complete(snapshot, offset, stop)

    def prefill(self, snapshot: Snapshot, offset: int, stop: Event) -> None:
        """Fill the model's KV cache with the prompt for a request at `offset`."""
        site = self.language.cursor_site(snapshot, offset, context_size(self.settings))
        self.stages(site, stop).writer.prefill()
        site.prepare()

    def update_index(self, snapshot: Snapshot, offset: int, stop: Event) -> None:
        """Have the model learn the phrasing of the project that `snapshot` is in."""
        site = self.language.cursor_site(snapshot, offset, context_size(self.settings))
        self.stages(site, stop).writer.update_index()

    def candidates(self, prompt: Snapshot) -> list[Candidate]:
        """The generator's own continuations of `prompt`, before any cleaning or ranking."""
        site, count = self.language.prompt_site(prompt), self.settings.candidates
        return self._by_best_model(
            site,
            lambda engine: engine.stages(site, Event()).writer.continuations(count, insist=True),
        )

    def rank(
        self, prompt: Snapshot, texts: Sequence[str | Candidate], *, repair: bool
    ) -> list[Suggestion]:
        """As in `RankingEngine`, but the rules get to repair before the model does."""
        _, ranker, rules, model = self.stages(self.language.prompt_site(prompt), Event())
        ranked = ranker.rank(_numbered(texts))
        return model.with_repairs(rules.with_repairs(ranked)) if repair else ranked

    def diagnose(self, snapshot: Snapshot, *, incremental: bool = False) -> Report:
        """The findings that the settings ask for. `incremental` is quicker during editing."""
        scan = self.checker.rediagnose if incremental else self.checker.diagnose
        return self._shown(snapshot, scan(snapshot, self.fixer.factors))

    @property
    def fixer(self) -> Fixer:
        factors = list(Factor) if self.settings.ruff_diagnostics else [Factor.SECURITY]
        return Fixer(self.checker, factors, self._shown)

    def _shown(self, snapshot: Snapshot, report: Report) -> Report:
        return shown(self.checker, self.settings, snapshot, report)

    def has_model_repair(self, finding: Finding) -> bool:
        """Whether one of the `repair-methods` would put this finding to the model."""
        methods = set(self.settings.repair_methods) - {"rules"}
        return bool(
            methods - {"examples"} or (methods and self.language.repair_examples([finding]))
        )

    def repair(self, snapshot: Snapshot, finding: Finding, stop: Event) -> Suggestion | None:
        """The model's verified rewrite of the user's own statement that `finding` is in."""
        assert finding.span
        site = self.language.statement_site(snapshot, snapshot.offset(finding.span.start))
        # The paper's profile checks only security, so it would miss a repair that adds a bug.
        found = self.configured(profile="default")._instructed(
            lambda engine: engine.stages(site, stop).model.repairs(None, [finding])
        )
        return next(iter(found), None)

    def stages(self, site: EditorSite, stop: Event) -> Stages:
        ranker, names = Ranker(self.checker, site, self.settings), self.checker.undefined_names
        return Stages(
            Writer(self.generator, self.translator, site, self.settings, stop),
            ranker,
            RuleRepairer(site, ranker, self.checker),
            ModelRepairer(self.language, site, ranker, self._repair_model, stop, names),
        )


def _numbered(texts: Sequence[str | Candidate]) -> list[Candidate]:
    return [Candidate(each, at) if isinstance(each, str) else each for at, each in enumerate(texts)]


def _in_whole(whole: Snapshot, site: Site, suggestion: Suggestion) -> Suggestion:
    """Move a suggestion's edits from the site's elided text to the whole file."""
    moved = partial(whole.offset_like, site.snapshot)
    additions = tuple(Edit(moved(e.start), moved(e.end), e.text) for e in suggestion.additions)
    own, shift = suggestion.edit, moved(site.start) - site.start
    edit = Edit(own.start + shift, own.end + shift, own.text)
    following = suggestion.next_part and _in_whole(whole, site, suggestion.next_part)
    return replace(suggestion, edit=edit, additions=additions, next_part=following)
