"""Requests to the generator for one site, within the budgets that the settings give."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from threading import Event

from wellform.core.candidates import Candidate
from wellform.core.intents import Translator
from wellform.core.protocols import Constraint, Generator, Request, Site
from wellform.engine import describing
from wellform.engine.repair_prompts import RepairPrompt
from wellform.engine.tabs import in_spaces
from wellform.settings import Settings

_CHARACTERS_PER_TOKEN = 3
_REPAIR_CANDIDATES = 6


@dataclass(frozen=True)
class Writer:
    generator: Callable[[], Generator]
    translator: Callable[[], Translator | None]
    site: Site
    settings: Settings
    stop: Event

    @property
    def context_size(self) -> int:
        """In characters."""
        return self.settings.context_tokens * _CHARACTERS_PER_TOKEN

    def continuations(self, count: int, *, insist: bool) -> list[Candidate]:
        prefix = self.site.context(self.context_size)
        request = self._request(prefix, self.site.constraint(insist=insist), count)
        if not self._translations:
            return self.generator().generate(in_spaces(request))
        if self.settings.generator == "tree":
            return self._translations
        return describing.merged(self.generator(), in_spaces(request), self._translations)

    def repairs(self, prompt: RepairPrompt, constraint: Constraint) -> list[Candidate]:
        request = self._request(prompt.text, constraint, _REPAIR_CANDIDATES)
        if prompt.restates:
            request = replace(request, suffix="", max_tokens=2 * request.max_tokens)
        return self.generator().generate(in_spaces(replace(request, lead=prompt.lead)))

    @cached_property
    def _translations(self) -> list[Candidate]:
        """The tree model's answers to the comment above, if there is one."""
        description = self.site.description if self.settings.generator != "lm" else None
        if not description or not (translator := self.translator()):
            return []
        statements = translator.translate(description.intent, self.stop)
        return list(filter(None, map(description.fitted, statements)))

    def _request(self, prefix: str, constraint: Constraint, count: int) -> Request:
        site, budget, context = self.site, self.settings.max_tokens, self.settings.context_tokens
        suffix = site.snapshot.text[site.end : site.end + context]
        return Request(prefix, suffix, constraint, count, budget, context, self.stop)
