"""Fix the user's own file: try the fixes that the rules propose, singly or in bulk."""

from bisect import bisect_left, insort
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from wellform.core.errors import SourceError
from wellform.core.findings import Factor, Finding, Report
from wellform.core.fixes import Fix, Fixed, Safety, composed
from wellform.core.languages import FixingChecker
from wellform.core.text import Edit, Snapshot
from wellform.engine.change import Change
from wellform.engine.verifier import verify

# Only two fixes that undo each other could get this far.
_MAX_ROUNDS = 100

_Proposal = tuple[Finding, Fix]


@dataclass(frozen=True)
class _Progress:
    """Verified edits, and the file after them."""

    edits: tuple[Edit, ...]
    snapshot: Snapshot
    report: Report
    predecessors: Mapping[Finding, Finding]
    """Maps each finding that survived the edits to its form before them."""


@dataclass(frozen=True)
class Fixer:
    checker: FixingChecker
    factors: Collection[Factor]
    shown: Callable[[Snapshot, Report], Report] = lambda _, report: report
    """Hides the findings that are to be left alone. A fix is still verified against all."""

    def fixes(self, snapshot: Snapshot, finding: Finding, report: Report) -> list[Fix]:
        """The verified fixes for one of the findings in `report`, best first."""
        return [
            fix
            for fix in self.checker.fixes(snapshot, finding)
            if self._tried(snapshot, report.whole, fix.edits, [finding], whole=False)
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
        first = self.checker.diagnose(snapshot, self.factors)
        shown = self.shown(snapshot, first)
        if shown.gaps != first.gaps:  # it is not known which findings are to be left alone
            return Fixed((), (), first)
        chosen = set(filter(only, shown.findings))
        origins = {finding: finding for finding in first.findings}
        now = _Progress((), snapshot, first, {})
        edits: tuple[Edit, ...] = ()
        for _ in range(_MAX_ROUNDS):
            proposals = [
                (finding, fix)
                for finding in dict.fromkeys(now.report.findings)
                if (origins[finding] in chosen if finding in origins else only is None)
                for fix in self.checker.fixes(now.snapshot, finding)
                if fix.safety in allowed
            ]
            step = self._round(now.snapshot, now.report, proposals)
            if step is None and tidy and edits:
                step = self._tidied(snapshot, now)
            if step is None:
                break
            now, edits = step, composed(snapshot.text, edits, step.edits)
            origins = {
                new: origins[old] for new, old in step.predecessors.items() if old in origins
            }
        left = set(origins.values())
        return Fixed(edits, tuple(f for f in first.findings if f not in left), now.report)

    def _tidied(self, original: Snapshot, now: _Progress) -> _Progress | None:
        smells = Fixer(self.checker, [Factor.SMELLS])
        old = {f.message for f in self.checker.diagnose(original, smells.factors).findings}
        tidied = smells.fix_all(
            now.snapshot, unsafe=False, only=lambda f: f.provisional and f.message not in old
        )
        # A name that was unused before may be there for other modules.
        if not tidied.edits or any(finding.message in old for finding in tidied.repaired):
            return None
        return self._tried(now.snapshot, now.report, tidied.edits, (), whole=True)

    def _round(
        self, snapshot: Snapshot, report: Report, proposals: Sequence[_Proposal]
    ) -> _Progress | None:
        """Apply as many proposals as fit together. That takes one scan, unless one fails."""
        while batch := _compatible(proposals):
            if step := self._tried(snapshot, report, *_merged(batch), whole=True):
                return step
            sound = self._sound(snapshot, report, [], batch)
            if sound and (step := self._tried(snapshot, report, *_merged(sound), whole=True)):
                return step
            proposals = [proposal for proposal in proposals if proposal not in batch]
        return None

    def _sound(
        self, snapshot: Snapshot, report: Report, kept: list[_Proposal], batch: list[_Proposal]
    ) -> list[_Proposal]:
        """Bisect a `batch` that fails as a whole, adding to `kept` the fixes that verify."""
        middle = len(batch) // 2
        for half in (batch[:middle], batch[middle:]) if middle else ():
            if self._tried(snapshot, report, *_merged(kept + half), whole=False):
                kept = kept + half
            else:
                kept = self._sound(snapshot, report, kept, half)
        return kept

    def _tried(
        self,
        before: Snapshot,
        report: Report,
        edits: tuple[Edit, ...],
        targets: Collection[Finding],
        *,
        whole: bool,
    ) -> _Progress | None:
        """Make `edits` and scan the result; None if the verifier rejects it.

        Without `whole`, the step's report may leave out the statements that did not change.
        """
        change = Change(before, edits)
        try:
            lines = None if whole else change.lines_after(targets)
            found = self.checker.diagnose(change.after, self.factors, lines)
        except SourceError:
            return None
        names = self.checker.undefined_names
        kept = verify(change, report, found, targets, leftovers=True, undefined_names=names)
        return None if kept is None else _Progress(edits, change.after, found, kept)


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
