"""Follow findings from one version of a file to the next."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import accumulate

from wellform.core.findings import Finding
from wellform.core.text import Edit, Snapshot


class Change:
    def __init__(self, before: Snapshot, edits: Sequence[Edit]) -> None:
        self.before, self._edits = before, edits
        self.after = before.edited(edits)
        self._shifts = [0, *accumulate(edit.growth for edit in edits)]

    def lines_after(self, targets: Iterable[Finding] = ()) -> frozenset[int]:
        """The lines that changed, and those where `targets` would now stand."""
        lines: set[int] = set()
        for edit, shift in zip(self._edits, self._shifts, strict=False):
            start = edit.start + shift
            lines.update(self.after.span(start, start + len(edit.text)).lines)
        places = filter(None, map(self._place, targets))
        return frozenset({*lines, *(self.after.point(place).line for place in places)})

    def predecessors(
        self, old: Iterable[Finding], new: Iterable[Finding], targets: Collection[Finding]
    ) -> dict[Finding, Finding]:
        """Pair new findings with old ones: by place, and then by kind among the edited ones."""
        unpaired, pairs = dict.fromkeys(old), {}
        by_place = defaultdict(list)
        for finding in unpaired:
            by_place[_kind(finding), self._place(finding)].append(finding)
        strays = []
        for finding in dict.fromkeys(new):
            place = self.after.offset(finding.span.start) if finding.span else None
            if alike := by_place.get((_kind(finding), place)):
                pairs[finding] = alike.pop(0)
                del unpaired[pairs[finding]]
            else:
                strays.append(finding)
        edited = {line for e in self._edits for line in self.before.span(e.start, e.end).lines}
        touched = defaultdict(list)
        for finding in sorted(unpaired, key=targets.__contains__):
            if finding in targets or (finding.span and not edited.isdisjoint(finding.span.lines)):
                touched[_kind(finding)].append(finding)
        for finding in strays:
            if alike := touched.get(_kind(finding)):
                pairs[finding] = alike.pop(0)
        return pairs

    def _place(self, finding: Finding) -> int | None:
        """Where the start of an old finding is now, unless it was overwritten."""
        if finding.span is None:
            return None
        offset = self.before.offset(finding.span.start)
        done = bisect_right(self._edits, offset, key=lambda edit: edit.end)
        overwritten = done < len(self._edits) and self._edits[done].start <= offset
        return None if overwritten else offset + self._shifts[done]


def _kind(finding: Finding) -> tuple[str, bool]:
    return finding.code, finding.notice
