"""Repair flagged suggestions, by rule or with the model, and rank the results among the rest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from wellform.core.candidates import Suggestion
from wellform.core.findings import Factor, Finding
from wellform.core.fixes import Safety, minimal
from wellform.core.protocols import Language
from wellform.core.text import Edit, Snapshot
from wellform.engine.banned_prefixes import BannedPrefixes, pattern_for
from wellform.engine.change import Change
from wellform.engine.quality import ranked
from wellform.engine.ranker import Ranker
from wellform.engine.repair_prompts import PROMPTS, Flawed
from wellform.engine.verifier import verify
from wellform.engine.writer import Writer, context_size
from wellform.settings import RepairMethod


@dataclass(frozen=True)
class SuggestionRepairer:
    """In place of a suggestion, None stands for the user's own text that the site selects."""

    language: Language
    ranker: Ranker
    writer: Writer

    def with_rules(self, suggestions: Sequence[Suggestion]) -> list[Suggestion]:
        """Rules are quick, so they get every flagged suggestion."""
        flagged = suggestions if "rules" in self.ranker.settings.repair_methods else ()
        repairs = [new for old in flagged if (new := self._after_rules(old)) is not old]
        return _merged(suggestions, repairs)

    def with_model(self, suggestions: Sequence[Suggestion]) -> list[Suggestion]:
        """The model gets the best one, if even that is flagged."""
        findings = self._flaws(suggestions[0]) if suggestions else []
        return _merged(suggestions, self.ask_model(suggestions[0], findings) if findings else [])

    def ask_model(self, old: Suggestion | None, findings: Sequence[Finding]) -> list[Suggestion]:
        """The verified repairs from the first method that yields any, best first."""
        methods = (method for method in self.ranker.settings.repair_methods if method != "rules")
        return next(filter(None, (self._by_model(each, old, findings) for each in methods)), [])

    def _after_rules(self, old: Suggestion) -> Suggestion:
        """Repair one finding after another, for as long as a rule can."""
        better = next((new for flaw in self._flaws(old) for new in self._by_rule(old, flaw)), None)
        return self._after_rules(better) if better else old

    def _by_rule(self, old: Suggestion, finding: Finding) -> Iterator[Suggestion]:
        """The verified fixes that stay within the suggestion, best first."""
        site, program = self.ranker.site, self.ranker.site.program(old.candidate)
        # A suggestion is a guess, so a fix for security may change what it does.
        allowed = {Safety.SAFE, *[Safety.UNSAFE] * (finding.factor == Factor.SECURITY)}
        for fix in self.ranker.checker.fixes(Snapshot(program.text, program.path), finding):
            if fix.safety in allowed and (candidate := site.rewritten(old.candidate, fix.edits)):
                for new in self.ranker.rank([replace(candidate, repaired=True)]):
                    if new.quality >= old.quality and self._is_verified(old, new, [finding]):
                        yield new

    def _by_model(
        self, method: RepairMethod, old: Suggestion | None, findings: Sequence[Finding]
    ) -> list[Suggestion]:
        site, size = self.ranker.site, context_size(self.ranker.settings)
        # Rewinding reads what the suggestion was written from, which the model still has cached.
        # The other prompts show their context up to twice, beside the code and the messages.
        context = site.context(size // (1 if method == "rewind" else 3))
        flawed = Flawed.of(self.language, site, context, old, findings)
        prompt = PROMPTS[method](flawed)
        place = self.language.prompt_site(Snapshot("")) if prompt.restates else site
        constraint = place.constraint(insist=True)
        if prompt.banned:
            constraint = BannedPrefixes(constraint, pattern_for(prompt.lead + prompt.banned))
        index = old.candidate.index if old else 0
        repairs = self.ranker.rank(
            replace(
                each,
                index=index,
                repaired=True,
                is_model_repair=True,
                restates=prompt.restates or each.restates,
            )
            for each in self.writer.repairs(prompt, constraint)
        )
        # A rule does the old job by design. A model may have found an easier way to pass.
        return [
            new
            for new in repairs
            if self._is_verified(old, new, findings)
            and site.preserves_behavior(flawed.text, new.candidate.text, findings)
        ]

    def _is_verified(
        self, old: Suggestion | None, new: Suggestion, targets: Sequence[Finding]
    ) -> bool:
        ranker = self.ranker
        programs = ranker.programs(old.candidate if old else None, new.candidate)
        before, after = (program.text for program in programs)
        change = Change(Snapshot(before), minimal(before, [Edit(0, len(before), after)]))
        was, now = ranker.reports(programs)
        return verify(ranker.checker, change, was, now, targets, leftovers=False) is not None

    def _flaws(self, suggestion: Suggestion) -> list[Finding]:
        """What is worth a repair: not style, and a notice only if the paper's score counts."""
        settings = self.ranker.settings
        if suggestion.quality >= settings.repair_threshold:
            return []
        return [
            finding
            for finding in suggestion.findings
            if finding.factor != Factor.STYLE
            and (not finding.notice or settings.profile == "paper")
        ]


def _merged(suggestions: Sequence[Suggestion], repairs: Sequence[Suggestion]) -> list[Suggestion]:
    """A repair has the place in the model's order of what it repairs, and is never a duplicate."""
    if not repairs:
        return list(suggestions)
    kept: list[Suggestion] = []
    for new in sorted([*suggestions, *repairs], key=lambda each: each.candidate.index):
        twins = [old for old in kept if old.candidate.text == new.candidate.text]
        if not twins or not any(each.candidate.repaired for each in (new, *twins)):
            kept.append(new)
    return ranked(kept)
