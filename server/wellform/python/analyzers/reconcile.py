"""Where analyzers overlap: one weakness is one finding, and what is shown harmless is a notice."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from wellform.core.findings import Finding, Proof, Report, in_order
from wellform.core.text import Span


def reconciled(earlier: Report, later: Report) -> Report:
    """Add up two analyzers' reports. Of two findings on a weakness, the earlier keeps its code."""
    if not later.proofs and not any(each.cwe for each in later.findings):
        return earlier + later
    findings = dict(enumerate(earlier.findings))
    by_line = defaultdict(list)
    for index, finding in findings.items():
        for line in finding.span.lines if finding.span and finding.cwe else ():
            by_line[line].append(index)

    def near(spans: Iterable[Span]) -> list[int]:
        indexes = (
            index for span in spans for line in span.lines for index in by_line.get(line, ())
        )
        return [index for index in dict.fromkeys(indexes) if index in findings]

    innermost = {
        index: proof.reason
        for proof in _outermost_first(later.proofs)
        for index in near([proof.span])
        if proof.covers(findings[index])
    }
    findings |= {i: findings[i].shown_harmless(why) for i, why in innermost.items() if why}
    added, taken = [], set()
    for new in later.findings:
        places = list(_places(new))
        same = [i for i in near(places) if _is_same(earlier.findings[i], new, places)]
        same.sort(key=lambda index: findings[index].code != new.code)
        if not (free := [index for index in same if index not in taken]):
            if not same or new.trace:
                added.append(new)
            continue
        taken.add(free[0])
        findings[free[0]] = _merged(earlier.findings[free[0]], new)
        for index in free[1:]:
            if findings[index].code == findings[free[0]].code:
                del findings[index]
    return replace(earlier + later, findings=in_order([*findings.values(), *added]))


def _outermost_first(proofs: Iterable[Proof]) -> list[Proof]:
    by_end = sorted(proofs, key=lambda proof: (proof.span.end, bool(proof.reason)), reverse=True)
    return sorted(by_end, key=lambda proof: proof.span.start)


def _places(finding: Finding) -> Iterator[Span]:
    """Bandit points at the string that is built, which may be some lines before the sink."""
    yield from filter(None, [finding.span])
    yield from (step.span for step in finding.trace[1:] if step.path is None)


def _is_same(old: Finding, new: Finding, places: Sequence[Span]) -> bool:
    assert old.span
    return not set(old.cwe).isdisjoint(new.cwe) and any(old.span.overlaps(each) for each in places)


def _merged(old: Finding, new: Finding) -> Finding:
    is_as_sure = new.severity > old.severity or new.confidence >= old.confidence
    is_news = (old.notice and not new.notice) or (is_as_sure and new.trace)
    return replace(
        old,
        message=new.message if is_news else old.message,
        severity=max(old.severity, new.severity),
        confidence=max(old.confidence, new.confidence),
        notice=old.notice and new.notice,
        advice=new.advice if new.trace else old.advice,
        cwe=tuple(dict.fromkeys(old.cwe + new.cwe)),
        trace=new.trace,
        flow=new.flow,
        sources=new.sources,
        sinks=new.sinks,
        rests_on=new.rests_on,
        cause=new.cause,
        culprits=new.culprits,
        synonyms=(*old.synonyms, new.code),
        exposure=old.exposure + new.exposure,
    )
