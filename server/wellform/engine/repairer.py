"""Which suggestions are repaired, by which methods, and where the results stand among the rest."""

from collections.abc import Sequence
from dataclasses import dataclass

from wellform.core.candidates import Suggestion
from wellform.core.findings import Factor, Finding
from wellform.core.protocols import Language, Site
from wellform.engine.quality import ranked
from wellform.engine.ranker import Ranker
from wellform.engine.repair import Repair
from wellform.engine.writer import Writer
from wellform.settings import Settings


@dataclass(frozen=True)
class Repairer:
    language: Language
    site: Site
    review: Ranker
    writer: Writer
    settings: Settings

    def with_rules(self, suggestions: Sequence[Suggestion]) -> list[Suggestion]:
        """Rules are quick, so they get every flagged suggestion."""
        flagged = suggestions if "rules" in self.settings.repair_methods else ()
        repairs = [new for old in flagged if (new := self._by_rule(old)) is not old]
        return _merged(suggestions, repairs)

    def with_model(self, suggestions: Sequence[Suggestion]) -> list[Suggestion]:
        """The model gets the best one, if even that is flagged."""
        findings = self._flaws(suggestions[0]) if suggestions else []
        return _merged(suggestions, self.ask_model(suggestions[0], findings) if findings else [])

    def ask_model(self, flawed: Suggestion | None, findings: Sequence[Finding]) -> list[Suggestion]:
        """The verified repairs of the first method with any. None stands for the site's text."""
        repair = self._repair(flawed, findings)
        methods = (method for method in self.settings.repair_methods if method != "rules")
        return next(filter(None, (repair.by_model(method, self.writer) for method in methods)), [])

    def _by_rule(self, suggestion: Suggestion) -> Suggestion:
        repairs = (self._repair(suggestion, [flaw]).by_rule() for flaw in self._flaws(suggestion))
        better = next(filter(None, repairs), None)
        return self._by_rule(better) if better else suggestion

    def _repair(self, flawed: Suggestion | None, findings: Sequence[Finding]) -> Repair:
        return Repair(self.language, self.site, self.review, flawed, findings)

    def _flaws(self, suggestion: Suggestion) -> list[Finding]:
        """What is worth a repair: not style, and a notice only if the paper's score counts."""
        if suggestion.quality >= self.settings.repair_threshold:
            return []
        return [
            finding
            for finding in suggestion.findings
            if finding.factor != Factor.STYLE
            and (not finding.notice or self.settings.profile == "paper")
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
