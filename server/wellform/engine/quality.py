"""The quality score Q, and the order that it gives."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from operator import add, ge

from wellform.core.candidates import Suggestion
from wellform.core.findings import Factor, Finding, Gap, Level, Report

_BY_SEVERITY = {Level.LOW: 0.3, Level.MEDIUM: 0.7, Level.HIGH: 1.0}
_BY_CONFIDENCE = {Level.LOW: 0.6, Level.MEDIUM: 0.8, Level.HIGH: 1.0}

# Style may only reorder candidates that the model finds within twice as likely.
_LIKELIHOOD_MARGIN = math.log(2)


def weighted_quality(report: Report, weights: Mapping[Factor, float]) -> float:
    """The weighted mean of the factors. A factor that was not checked is 0."""
    factors = dict.fromkeys(weights, 1.0)
    for finding in report.findings:
        if not finding.notice:
            harm = _BY_SEVERITY[finding.severity] * _BY_CONFIDENCE[finding.confidence]
            factors[finding.factor] *= 1 - harm
    for gap in report.gaps:
        factors.update(dict.fromkeys(gap.factors, 0.0))
    # `sum` rounds differently from Python 3.12 on, and a Q of 0.615 would show as 0.61 there.
    return reduce(add, (weights[f] * factors[f] for f in weights)) / reduce(add, weights.values())


def paper_quality(report: Report) -> float:
    return 0.0 if report.findings or report.gaps else 1.0


def without_style(report: Report) -> Report:
    return Report(tuple(f for f in report.findings if f.factor != Factor.STYLE), report.gaps)


def introduced(report: Report, lines: range, baseline: Report, old_lines: range) -> Report:
    """What `report` adds to `baseline`, or has worse. The ranges are the cursor's statements."""
    old = defaultdict(list)
    for finding in sorted(baseline.findings, key=_gravity):
        old[_identity(finding, old_lines)].append(_gravity(finding))
    new = []
    for finding in report.findings:
        alike, gravity = old[_identity(finding, lines)], _gravity(finding)
        if as_bad := next((each for each in alike if all(map(ge, each, gravity))), None):
            alike.remove(as_bad)
        else:
            new.append(finding)
    new.sort(key=lambda each: (-each.severity, each.notice, _is_on(each, lines)))
    elsewhere = {gap.reason for gap in baseline.gaps}
    gaps = (gap for gap in report.gaps if _is_on(gap, lines) or gap.reason not in elsewhere)
    return Report(tuple(new), tuple(gaps))


def _identity(finding: Finding, lines: range) -> tuple[str, str, bool]:
    # Some messages cite a line number or a length, which any edit changes.
    return finding.code, re.sub(r"\b\d+\b", "", finding.message), _is_on(finding, lines)


def _gravity(finding: Finding) -> tuple[int, ...]:
    return finding.severity, finding.confidence, not finding.notice, finding.exposure


def _is_on(item: Finding | Gap, lines: range) -> bool:
    return item.span is None or item.span.start.line in lines


def ranked(suggestions: Iterable[Suggestion]) -> list[Suggestion]:
    """Best first. Ties keep the given order, which is the model's."""
    waiting, order = list(suggestions), []
    while waiting:
        eligible = [s for at, s in enumerate(waiting) if not _outclassed(s, waiting[:at])]
        order.append(max(eligible, key=lambda suggestion: suggestion.quality))
        waiting.remove(order[-1])
    return order


def _outclassed(suggestion: Suggestion, earlier: Sequence[Suggestion]) -> bool:
    """Whether an earlier one is far likelier and, style aside, as good."""
    return any(
        other.score_without_style >= suggestion.score_without_style
        and other.candidate.log_odds - suggestion.candidate.log_odds > _LIKELIHOOD_MARGIN
        for other in earlier
    )
