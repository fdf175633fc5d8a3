"""Repair flagged suggestions, by rule or with the model, and rank the results among the rest."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from threading import Event

from wellform.core.candidates import Candidate, Suggestion
from wellform.core.findings import Factor, Finding
from wellform.core.fixes import Safety, minimal
from wellform.core.languages import FixingChecker, PromptLanguage
from wellform.core.protocols import Generator
from wellform.core.sites import ModelRepairSite, RuleRepairSite
from wellform.core.text import Edit, Snapshot
from wellform.engine.banned_prefixes import BannedPrefixes, pattern_for
from wellform.engine.change import Change
from wellform.engine.quality import ranked
from wellform.engine.ranker import Ranker
from wellform.engine.repair_prompts import PROMPTS, Flawed, RepairPrompt
from wellform.engine.tabs import in_spaces
from wellform.engine.verifier import UndefinedNames, verify
from wellform.engine.writer import context_size, request_at
from wellform.settings import RepairMethod, Settings

REPAIR_CANDIDATES = 6


@dataclass(frozen=True)
class RuleRepairer:
    """Applies the checker's fixes to suggestions."""

    site: RuleRepairSite
    ranker: Ranker
    checker: FixingChecker

    def with_repairs(self, suggestions: Sequence[Suggestion]) -> list[Suggestion]:
        """Add a repair of every flagged suggestion, since rules are quick."""
        flagged = suggestions if "rules" in self.ranker.settings.repair_methods else ()
        repairs = [new for old in flagged if (new := self._fully_repaired(old)) is not old]
        return _merged(suggestions, repairs)

    def _fully_repaired(self, old: Suggestion) -> Suggestion:
        """Repair one finding after another, for as long as a rule can."""
        flaws = _flaws(old, self.ranker.settings)
        better = next((new for flaw in flaws for new in self._repairs(old, flaw)), None)
        return self._fully_repaired(better) if better else old

    def _repairs(self, old: Suggestion, finding: Finding) -> Iterator[Suggestion]:
        """The verified fixes that stay within the suggestion, best first."""
        site, ranker, names = self.site, self.ranker, self.checker.undefined_names
        program = site.program(old.candidate)
        allowed = {Safety.SAFE}
        if finding.factor == Factor.SECURITY:
            allowed.add(Safety.UNSAFE)  # a suggestion is a guess, so its behaviour may change
        for fix in self.checker.fixes(Snapshot(program.text, program.path), finding):
            if fix.safety not in allowed or fix.elsewhere:
                continue
            candidate = site.rewritten(old.candidate, fix.edits)
            for new in ranker.rank([replace(candidate, repaired=True)]) if candidate else ():
                if new.quality >= old.quality and _is_verified(ranker, old, new, [finding], names):
                    yield new


@dataclass(frozen=True)
class ModelRepairer:
    """Asks the model to write flagged code again.

    In place of a suggestion, None stands for the user's own text that the site selects.
    """

    language: PromptLanguage
    site: ModelRepairSite
    ranker: Ranker
    generator: Callable[[], Generator]
    stop: Event
    undefined_names: UndefinedNames | None

    def with_repairs(self, suggestions: Sequence[Suggestion]) -> list[Suggestion]:
        """Add repairs of the best suggestion only, if it is flagged, since the model is slow."""
        findings = _flaws(suggestions[0], self.ranker.settings) if suggestions else []
        return _merged(suggestions, self.repairs(suggestions[0], findings) if findings else [])

    def repairs(self, old: Suggestion | None, findings: Sequence[Finding]) -> list[Suggestion]:
        """The verified repairs from the first method that yields any, best first."""
        methods = (method for method in self.ranker.settings.repair_methods if method != "rules")
        return next(filter(None, (self._by_method(each, old, findings) for each in methods)), [])

    def _by_method(
        self, method: RepairMethod, old: Suggestion | None, findings: Sequence[Finding]
    ) -> list[Suggestion]:
        site, size = self.site, context_size(self.ranker.settings)
        # Rewinding reads what the suggestion was written from, which the model still has cached.
        # The other prompts show their context up to twice, beside the code and the messages.
        context = site.context(size if method == "rewind" else size // 3)
        flawed = Flawed.of(self.language, site, context, old, findings)
        if not (prompt := PROMPTS[method](flawed)):
            return []
        # One reply mostly copies the prompt, so drafts make it several times cheaper than a beam.
        for count in (1, REPAIR_CANDIDATES):
            if repairs := self._verified(old, findings, self._generate(prompt, count)):
                return repairs
        return []

    def _verified(
        self, old: Suggestion | None, findings: Sequence[Finding], replies: Sequence[Candidate]
    ) -> list[Suggestion]:
        was = old.candidate if old else None
        marked = (
            replace(each, index=was.index if was else 0, repaired=True, is_model_repair=True)
            for each in replies
        )
        # A rule does the old job by design. A model may have found an easier way to pass.
        return [
            new
            for new in self.ranker.rank(marked)
            if _is_verified(self.ranker, old, new, findings, self.undefined_names)
            and self.site.preserves_behavior(was, new.candidate, findings)
        ]

    def _generate(self, prompt: RepairPrompt, count: int) -> list[Candidate]:
        place = self.language.prompt_site(Snapshot("")) if prompt.restates else self.site
        constraint = place.constraint(insist=True)
        if prompt.banned:
            constraint = BannedPrefixes(constraint, pattern_for(prompt.lead + prompt.banned))
        request = request_at(
            self.site, self.ranker.settings, self.stop, prompt.text, constraint, count
        )
        if prompt.restates:
            request = replace(request, max_tokens=2 * request.max_tokens)
        # The verifier reads the code below, so the model need not spend passes on it.
        found = self.generator().generate(in_spaces(replace(request, suffix="", lead=prompt.lead)))
        return [replace(each, restates=True) for each in found] if prompt.restates else found


def _is_verified(
    ranker: Ranker,
    old: Suggestion | None,
    new: Suggestion,
    targets: Sequence[Finding],
    undefined_names: UndefinedNames | None,
) -> bool:
    programs = ranker.programs(old.candidate if old else None, new.candidate)
    before, after = (program.text for program in programs)
    change = Change(Snapshot(before), minimal(before, [Edit(0, len(before), after)]))
    was, now = ranker.reports(programs)
    kept = verify(change, was, now, targets, leftovers=not old, undefined_names=undefined_names)
    return kept is not None


def _flaws(suggestion: Suggestion, settings: Settings) -> list[Finding]:
    """List the findings to repair: never style, and notices only under the paper's profile."""
    if suggestion.quality >= settings.repair_threshold:
        return []
    return [
        finding
        for finding in suggestion.findings
        if finding.factor != Factor.STYLE and (not finding.notice or settings.profile == "paper")
    ]


def _merged(suggestions: Sequence[Suggestion], repairs: Sequence[Suggestion]) -> list[Suggestion]:
    """Rank suggestions and repairs together, leaving out a repair that duplicates another text."""
    if not repairs:
        return list(suggestions)
    kept: list[Suggestion] = []
    for new in sorted([*suggestions, *repairs], key=lambda each: each.candidate.index):
        twins = [old for old in kept if old.candidate.text == new.candidate.text]
        if not twins or not any(each.candidate.repaired for each in (new, *twins)):
            kept.append(new)
    return ranked(kept)
