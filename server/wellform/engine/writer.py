"""Requests to the generator for one site, within the budgets that the settings give."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from threading import Event

from wellform.core.candidates import Candidate, Part
from wellform.core.comment_requests import Translator
from wellform.core.protocols import Constraint, Generator, Indexing, Request
from wellform.core.sites import CompletionSite, Site
from wellform.engine import merging
from wellform.engine.banned_prefixes import BannedPrefixes
from wellform.engine.tabs import in_spaces
from wellform.settings import Settings

_CHARACTERS_PER_TOKEN = 3
_AUTOMATIC_PREFILL_TOKENS = 128
"""With more uncached tokens than this, an automatic request uses a short context."""
_SHORT_CONTEXT = _AUTOMATIC_PREFILL_TOKENS * _CHARACTERS_PER_TOKEN


def context_size(settings: Settings) -> int:
    """The size of the context in characters."""
    return settings.context_tokens * _CHARACTERS_PER_TOKEN


def request_at(
    site: Site, settings: Settings, stop: Event, prefix: str, constraint: Constraint, count: int
) -> Request:
    """A request to continue `prefix` up to the text after `site`, within the settings' budgets."""
    budget, context = settings.max_tokens, settings.context_tokens
    suffix = site.snapshot.text[site.end : site.end + context]
    return Request(prefix, suffix, constraint, count, budget, context, stop)


@dataclass(frozen=True)
class Writer:
    generator: Callable[[], Generator]
    translator: Callable[[], Translator | None]
    site: CompletionSite
    settings: Settings
    stop: Event

    def continuations(
        self,
        count: int,
        *,
        insist: bool,
        confidence: float = 0,
        is_worth_showing: Callable[[Part], bool] | None = None,
    ) -> list[Candidate]:
        """Generate at the cursor. Without `insist`, speed counts for more than context."""
        request = self._at_cursor(self._context, count, insist=insist)
        comment = self.site.comment_request
        if comment and insist:
            answering = BannedPrefixes(request.constraint, comment.more_prose)
            request = replace(request, constraint=answering)
        is_requested = comment and (insist or comment.is_instruction)
        translations = self._translations if is_requested else []
        if translations and self.settings.generator == "tree":
            return translations
        generator = self.generator()
        if not insist and (unread := generator.unread(request)) > _AUTOMATIC_PREFILL_TOKENS:
            short = self._at_cursor(self.site.context(_SHORT_CONTEXT), count, insist=insist)
            request = short if generator.unread(short) < unread else request
        request = replace(request, sources=self.site.sources, is_described=bool(is_requested))
        if translations:
            return merging.merged(generator, request, translations)
        if not is_requested:
            request = replace(request, confidence=confidence, is_worth_showing=is_worth_showing)
        return generator.generate(request)

    def starting_with(self, opening: str) -> list[Candidate]:
        constraint = self.site.constraint(insist=True)
        request = self._request(self._context + opening, constraint, 1)
        return self.generator().generate(in_spaces(replace(request, lead=opening)))

    def from_openings(self) -> list[Candidate]:
        """Start the model on a missing header or a real member, where it found nothing itself."""
        openings = (*self.site.header_openings(), *self.site.member_openings())
        found = [each for opening in openings for each in self.starting_with(opening)]
        return [replace(each, index=index) for index, each in enumerate(found)]

    def retry_with_banned_prefixes(self) -> list[Candidate]:
        """Generate again after every candidate was dropped, banning the usual useless openings."""
        indent, openings = self.site.dead_ends()
        if not openings:
            return []
        banned = "|".join(re.escape(indent + opening) for opening in openings)
        constraint = BannedPrefixes(self.site.constraint(insist=True), banned)
        request = self._request(self._context + indent, constraint, self.settings.candidates)
        return self.generator().generate(in_spaces(replace(request, lead=indent)))

    def prefill(self) -> None:
        self.generator().prefill(self._at_cursor(self._context, 1, insist=False))

    def update_index(self) -> None:
        if isinstance(generator := self.generator(), Indexing) and (sources := self.site.sources):
            generator.update_index(sources, self.stop)

    @cached_property
    def _translations(self) -> list[Candidate]:
        """The tree model's answers to the comment above, if there is one."""
        description = self.site.comment_request if self.settings.uses_tree_model else None
        if not description or not (translator := self.translator()):
            return []
        statements = translator.translate(description.intent, self.stop)
        return list(filter(None, map(description.fitted, statements)))

    @cached_property
    def _context(self) -> str:
        site, size = self.site, context_size(self.settings)
        return site.imported_signatures(size) + site.context(size)

    def _at_cursor(self, prefix: str, count: int, *, insist: bool) -> Request:
        return in_spaces(self._request(prefix, self.site.constraint(insist=insist), count))

    def _request(self, prefix: str, constraint: Constraint, count: int) -> Request:
        return request_at(self.site, self.settings, self.stop, prefix, constraint, count)
