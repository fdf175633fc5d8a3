"""The order in which a person should read findings: by cause, and the gravest first."""

from collections.abc import Hashable, Iterable, Iterator
from pathlib import Path

from wellform.checking.outcome import Outcome, ReportedFinding
from wellform.core.findings import GRADES

Placed = tuple[Path, ReportedFinding]


def by_cause(outcomes: Iterable[Outcome]) -> list[list[Placed]]:
    """Group the flows that share a sink or a source with a group's first. One change ends all."""
    placed = [(outcome.path, entry) for outcome in outcomes for entry in outcome.entries]
    groups: list[list[Placed]] = []
    by_end: dict[Hashable, list[Placed]] = {}
    for each in sorted(placed, key=_gravity, reverse=True):
        ends = list(_ends(*each))
        if group := next(filter(None, map(by_end.get, ends)), None):
            group.append(each)
        else:
            groups.append([each])
            by_end |= dict.fromkeys(ends, groups[-1])
    return groups


def _gravity(placed: Placed) -> tuple[int, bool, int]:
    finding = placed[1].finding
    return GRADES.index(finding.grade), bool(finding.trace), finding.confidence


def _ends(path: Path, entry: ReportedFinding) -> Iterator[Hashable]:
    finding = entry.finding
    for step in (*finding.trace[-1:], *finding.trace[:1]):
        yield finding.code, finding.grade, (step.path or path).absolute(), step.cell, step.span
