"""Verify the fixes that a language's rules propose, and apply them in bulk."""

from bisect import bisect_left, bisect_right, insort
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from wellform.core.errors import SourceError
from wellform.core.findings import Factor, Finding, Report
from wellform.core.fixes import Fix, Fixed, Safety, composed, growth
from wellform.core.protocols import Language
from wellform.core.text import Edit, Snapshot, apply_edits

# Only two fixes that undo each other could get this far.
_MAX_ROUNDS = 100

_Proposal = tuple[Finding, Fix]


@dataclass(frozen=True)
class _Step:
    """Verified edits, and the file after them."""

    edits: tuple[Edit, ...]
    snapshot: Snapshot
    report: Report
    forerunners: Mapping[Finding, Finding]
    """For each finding that was there before, what it was then."""


@dataclass(frozen=True)
class Fixer:
    language: Language
    factors: Collection[Factor]

    def fixes(self, snapshot: Snapshot, finding: Finding, report: Report) -> list[Fix]:
        """The verified fixes for one of the findings in `report`, best first."""
        return [
            fix
            for fix in self.language.fixes(snapshot, finding)
            if self._verified(snapshot, report, fix.edits, [finding], whole=False)
        ]

    def fix_all(
        self,
        snapshot: Snapshot,
        *,
        unsafe: bool,
        only: Callable[[Finding], bool] | None = None,
        tidy: bool = False,
    ) -> Fixed:
        """Fix until nothing more can be fixed. `only` picks among the findings in `snapshot`.

        With `tidy`, the imports that the fixes leave unused go too.
        """
        allowed = {Safety.SAFE, Safety.UNSAFE} if unsafe else {Safety.SAFE}
        first = self.language.diagnose(snapshot, self.factors)
        chosen = {f for f in first.findings if only is None or only(f)}
        origins = {finding: finding for finding in first.findings}
        now = _Step((), snapshot, first, {})
        edits: tuple[Edit, ...] = ()
        for _ in range(_MAX_ROUNDS):
            proposals = [
                (finding, fix)
                for finding in dict.fromkeys(now.report.findings)
                if only is None or origins.get(finding) in chosen
                for fix in self.language.fixes(now.snapshot, finding)
                if fix.safety in allowed
            ]
            step = self._round(now.snapshot, now.report, proposals)
            if step is None and tidy and edits:
                step = self._tidied(snapshot, now)
            if step is None:
                break
            now, edits = step, composed(snapshot.text, edits, step.edits)
            origins = {new: origins[old] for new, old in step.forerunners.items() if old in origins}
        left = set(origins.values())
        return Fixed(edits, tuple(f for f in first.findings if f not in left), now.report)

    def _tidied(self, original: Snapshot, now: _Step) -> _Step | None:
        smells = replace(self, factors=[Factor.SMELLS])
        old = {f.message for f in self.language.diagnose(original, smells.factors).findings}
        tidied = smells.fix_all(
            now.snapshot, unsafe=False, only=lambda f: f.provisional and f.message not in old
        )
        # A name that was unused before may be there for other modules.
        if not tidied.edits or any(finding.message in old for finding in tidied.repaired):
            return None
        return self._verified(now.snapshot, now.report, tidied.edits, (), whole=True)

    def _round(
        self, snapshot: Snapshot, report: Report, proposals: Sequence[_Proposal]
    ) -> _Step | None:
        """Apply as many as go together, in one scan unless one of them is at fault."""
        while batch := _compatible(proposals):
            if step := self._verified(snapshot, report, *_merged(batch), whole=True):
                return step
            sound = self._sound(snapshot, report, [], batch)
            if sound and (step := self._verified(snapshot, report, *_merged(sound), whole=True)):
                return step
            proposals = [proposal for proposal in proposals if proposal not in batch]
        return None

    def _sound(
        self, snapshot: Snapshot, report: Report, kept: list[_Proposal], batch: list[_Proposal]
    ) -> list[_Proposal]:
        """`kept` and what can be added to it of `batch`, which cannot be added whole."""
        middle = len(batch) // 2
        for half in (batch[:middle], batch[middle:]) if middle else ():
            if self._verified(snapshot, report, *_merged(kept + half), whole=False):
                kept = kept + half
            else:
                kept = self._sound(snapshot, report, kept, half)
        return kept

    def _verified(
        self,
        before: Snapshot,
        report: Report,
        edits: tuple[Edit, ...],
        targets: Collection[Finding],
        *,
        whole: bool,
    ) -> _Step | None:
        """None unless the result compiles, `targets` are gone and nothing as bad has come.

        Without `whole`, the step's report may leave out the statements that did not change.
        """
        after = replace(before, text=apply_edits(before.text, edits))
        change = _Change(before, edits, after)
        try:
            found = self.language.diagnose(
                after, self.factors, None if whole else change.lines_after(targets)
            )
        except SourceError:
            return None
        forerunners = change.forerunners(report.findings, found.findings, targets)
        new = [finding for finding in found.findings if finding not in forerunners]
        undefined = self.language.undefined_names
        is_sound = (
            {gap.reason for gap in found.gaps} <= {gap.reason for gap in report.gaps}
            and not any(old in targets for old in forerunners.values())
            and not any(_is_as_bad(finding, targets) for finding in new)
            and all(name in undefined(before.text) for name in undefined(after.text))
        )
        return _Step(edits, after, found, forerunners) if is_sound else None


def _is_as_bad(new: Finding, targets: Iterable[Finding]) -> bool:
    # An import that a fix leaves unused is provisional: it has a fix of its own.
    if new.notice or new.provisional or new.factor == Factor.STYLE:
        return False
    return new.factor == Factor.BUGS or any(new.severity >= old.severity for old in targets)


def _merged(batch: Sequence[_Proposal]) -> tuple[tuple[Edit, ...], set[Finding]]:
    edits = {edit for _, fix in batch for edit in fix.edits}
    return tuple(sorted(edits)), {finding for finding, _ in batch}


def _compatible(proposals: Iterable[_Proposal]) -> list[_Proposal]:
    """Each finding's best fix, if it keeps clear of the others. Equal edits are shared."""
    batch, seen = [], set()
    taken: list[Edit] = []

    def is_clear(edit: Edit) -> bool:
        at = bisect_left(taken, edit)
        return edit in taken[at : at + 1] or not any(
            other.start <= edit.end and edit.start <= other.end
            for other in taken[max(at - 1, 0) : at + 1]
        )

    for finding, fix in proposals:
        if finding not in seen and all(map(is_clear, fix.edits)):
            batch.append((finding, fix))
            for edit in fix.edits:
                insort(taken, edit)
        seen.add(finding)
    return batch


class _Change:
    """Follows findings through a set of edits."""

    def __init__(self, before: Snapshot, edits: Sequence[Edit], after: Snapshot) -> None:
        self._before, self._edits, self._after = before, edits, after
        self._shifts = [0, *accumulate(map(growth, edits))]

    def lines_after(self, targets: Iterable[Finding]) -> frozenset[int]:
        """The lines that changed, and those where `targets` would now stand."""
        lines: set[int] = set()
        for edit, shift in zip(self._edits, self._shifts, strict=False):
            start = edit.start + shift
            lines.update(_lines(self._after, start, start + len(edit.text)))
        places = filter(None, map(self._place, targets))
        return frozenset({*lines, *(self._after.point(place).line for place in places)})

    def forerunners(
        self, old: Iterable[Finding], new: Iterable[Finding], targets: Collection[Finding]
    ) -> dict[Finding, Finding]:
        """Pair new findings with old ones: by place, then by kind among those the edits upset."""
        unpaired, pairs = dict.fromkeys(old), {}
        by_place = defaultdict(list)
        for finding in unpaired:
            by_place[_kind(finding), self._place(finding)].append(finding)
        strays = []
        for finding in dict.fromkeys(new):
            place = self._after.offset(finding.span.start) if finding.span else None
            if alike := by_place.get((_kind(finding), place)):
                pairs[finding] = alike.pop(0)
                del unpaired[pairs[finding]]
            else:
                strays.append(finding)
        edited = {line for e in self._edits for line in _lines(self._before, e.start, e.end)}
        upset = defaultdict(list)
        for finding in sorted(unpaired, key=targets.__contains__):
            lines = (
                range(finding.span.start.line, finding.span.end.line + 1) if finding.span else ()
            )
            if finding in targets or not edited.isdisjoint(lines):
                upset[_kind(finding)].append(finding)
        for finding in strays:
            if alike := upset.get(_kind(finding)):
                pairs[finding] = alike.pop(0)
        return pairs

    def _place(self, finding: Finding) -> int | None:
        """Where the start of an old finding is now, unless it was overwritten."""
        if finding.span is None:
            return None
        offset = self._before.offset(finding.span.start)
        done = bisect_right(self._edits, offset, key=lambda edit: edit.end)
        overwritten = done < len(self._edits) and self._edits[done].start <= offset
        return None if overwritten else offset + self._shifts[done]


def _kind(finding: Finding) -> tuple[str, bool]:
    return finding.code, finding.notice


def _lines(snapshot: Snapshot, start: int, end: int) -> range:
    return range(snapshot.point(start).line, snapshot.point(end).line + 1)
