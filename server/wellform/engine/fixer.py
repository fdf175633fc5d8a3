"""Fix the user's own file: try the fixes that the rules propose, singly or in bulk."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import starmap
from pathlib import Path
from typing import Self

from wellform.core.errors import SourceError
from wellform.core.findings import Factor, Finding, Report
from wellform.core.fixes import (
    AUTOMATIC,
    FileEdits,
    Fix,
    Fixed,
    Safety,
    composed,
    followed_by,
    united,
)
from wellform.core.languages import Checker, FixingChecker
from wellform.core.text import Edit, Snapshot
from wellform.engine.change import Change
from wellform.engine.selection import shown
from wellform.engine.verifier import verify
from wellform.settings import Settings

# Only two fixes that undo each other could get this far.
_MAX_ROUNDS = 100

_Proposal = tuple[Finding, Fix]


@dataclass(frozen=True)
class _State:
    """A file and its report, with the changes that fixes have made to other files."""

    snapshot: Snapshot
    report: Report
    elsewhere: tuple[FileEdits, ...] = ()


@dataclass(frozen=True)
class _Progress:
    """Verified edits, and the state after them."""

    edits: tuple[Edit, ...]
    state: _State
    predecessors: Mapping[Finding, Finding]
    """Maps each finding that survived the edits to its form before them."""
    applied: Sequence[_Proposal]


@dataclass(frozen=True)
class Fixer:
    checker: FixingChecker
    factors: Collection[Factor]
    shown: Callable[[Snapshot, Report], Report] = lambda _, report: report
    """Hides the findings that are to be left alone. A fix is still verified against all."""
    spans_files: bool = True
    """Whether a fix may change other files."""

    @classmethod
    def of(cls, checker: Checker, settings: Settings) -> Self:
        factors = list(Factor) if settings.ruff_diagnostics else [Factor.SECURITY]
        return cls(checker, factors, partial(shown, checker, settings))

    def diagnose(self, snapshot: Snapshot) -> Report:
        return self.shown(snapshot, self.checker.diagnose(snapshot, self.factors))

    def fixes(self, snapshot: Snapshot, finding: Finding, report: Report) -> list[Fix]:
        """The verified fixes for one of the findings in `report`, best first."""
        now = _State(snapshot, report.whole)
        proposals = self._proposals(now, [finding], list(Safety))
        return [each[1] for each in proposals if self._tried(now, [each], whole=False)]

    def preview(
        self, snapshot: Snapshot, report: Report, allowed: Collection[Safety] = AUTOMATIC
    ) -> dict[Finding, Fix]:
        """For each shown finding, the fix that `fix_all` would verify and apply to it, if any.

        That takes no scan if nothing is proposed, and one if all is sound and nothing overlaps.
        """
        now, named = _State(snapshot, report.whole), dict[Finding, Fix]()
        origins = {finding: finding for finding in report.findings}
        while origins:
            proposals = self._proposals(now, origins, allowed)
            if (step := self._round(now, proposals, goes_on=False)) is None:
                break
            applied, left = dict(step.applied), set(step.predecessors.values())
            named |= {origins[finding]: fix for finding, fix in applied.items()}
            waiting = {finding: fix for finding, fix in proposals if finding not in applied}
            for finding in waiting.keys() - left:  # a fix at the same place has repaired it too
                rivals = (p for p in step.applied if _overlap(p, (finding, waiting[finding])))
                if rival := next(rivals, None):
                    named[origins[finding]] = rival[1]
            now = step.state
            origins = {
                new: origins[old] for new, old in step.predecessors.items() if old in waiting
            }
        return named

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
        allowed = AUTOMATIC if unsafe else [Safety.SAFE]
        first = self.checker.diagnose(snapshot, self.factors)
        shown = self.shown(snapshot, first)
        if shown.gaps != first.gaps:  # it is not known which findings are to be left alone
            return Fixed((), (), first)
        chosen = set(filter(only, shown.findings))
        origins = {finding: finding for finding in first.findings}
        now = _State(snapshot, first)
        edits: tuple[Edit, ...] = ()
        for _ in range(_MAX_ROUNDS):
            wanted = [
                finding
                for finding in now.report.findings
                if (origins[finding] in chosen if finding in origins else only is None)
            ]
            step = self._round(now, self._proposals(now, wanted, allowed), goes_on=True)
            if step is None and tidy:
                step = self._tidied(snapshot, now)
            if step is None:
                break
            now, edits = step.state, composed(snapshot.text, edits, step.edits)
            origins = {
                new: origins[old] for new, old in step.predecessors.items() if old in origins
            }
        left = set(origins.values())
        repaired = tuple(f for f in first.findings if f not in left)
        return Fixed(edits, repaired, now.report, now.elsewhere)

    def _seeing(self, now: _State) -> FixingChecker:
        if not now.elsewhere:
            return self.checker
        return self.checker.assuming([now.snapshot, *(each.after for each in now.elsewhere)])

    def _proposals(
        self, now: _State, findings: Iterable[Finding], allowed: Collection[Safety]
    ) -> list[_Proposal]:
        """In the order of the findings. Of each one's fixes, the safe ones come first."""
        checker = self._seeing(now)
        return [
            (finding, fix)
            for finding in dict.fromkeys(findings)
            for fix in sorted(checker.fixes(now.snapshot, finding), key=_is_not_safe)
            if fix.safety in allowed and (self.spans_files or not fix.elsewhere)
        ]

    def _tidied(self, original: Snapshot, now: _State) -> _Progress | None:
        smells = Fixer(self._seeing(now), [Factor.SMELLS])
        own = smells._leftovers(original, now.snapshot)
        others = (
            FileEdits(each.after, smells._leftovers(each.before, each.after))
            for each in now.elsewhere
        )
        elsewhere = tuple(each for each in others if each.edits)
        if not (own or elsewhere):
            return None
        return self._verified(now, own, elsewhere, [], whole=True)

    def _leftovers(self, before: Snapshot, after: Snapshot) -> tuple[Edit, ...]:
        """The edits that remove what has come to be unused."""
        if before.text == after.text:
            return ()
        old = {f.message for f in self.checker.diagnose(before, self.factors).findings}
        tidied = self.fix_all(
            after, unsafe=False, only=lambda f: f.provisional and f.message not in old
        )
        # A name that was unused before may be there for other modules.
        return () if any(finding.message in old for finding in tidied.repaired) else tidied.edits

    def _round(
        self, now: _State, proposals: Sequence[_Proposal], *, goes_on: bool
    ) -> _Progress | None:
        """Apply as many proposals as fit together. That takes one scan, unless one fails.

        The scan is whole if the work `goes_on` from it, or if some finding is left waiting.
        """
        findings = len(dict(proposals))
        while batch := _compatible(proposals):
            if step := self._tried(now, batch, whole=goes_on or len(batch) < findings):
                return step
            sound = self._sound(now, [], batch)
            if sound and (step := self._tried(now, sound, whole=True)):
                return step
            proposals = [proposal for proposal in proposals if proposal not in batch]
        return None

    def _sound(self, now: _State, kept: list[_Proposal], batch: list[_Proposal]) -> list[_Proposal]:
        """Bisect a `batch` that fails as a whole, adding to `kept` the fixes that verify."""
        middle = len(batch) // 2
        for half in (batch[:middle], batch[middle:]) if middle else ():
            if self._tried(now, kept + half, whole=False):
                kept = kept + half
            else:
                kept = self._sound(now, kept, half)
        return kept

    def _tried(self, now: _State, batch: Sequence[_Proposal], *, whole: bool) -> _Progress | None:
        edits = tuple(sorted({edit for _, fix in batch for edit in fix.edits}))
        elsewhere = united(change for _, fix in batch for change in fix.elsewhere)
        return self._verified(now, edits, elsewhere, batch, whole=whole)

    def _verified(
        self,
        now: _State,
        edits: tuple[Edit, ...],
        elsewhere: Sequence[FileEdits],
        batch: Sequence[_Proposal],
        *,
        whole: bool,
    ) -> _Progress | None:
        """Make the edits and scan each changed file; None if the verifier rejects any.

        Without `whole`, the step's report may leave out the statements that did not change.
        """
        change, targets = Change(now.snapshot, edits), {finding for finding, _ in batch}
        then = _State(change.after, Report(), followed_by(now.elsewhere, elsewhere))
        before, after = self._seeing(now), self._seeing(then)
        judge = partial(verify, leftovers=True, undefined_names=after.undefined_names)
        try:
            lines = None if whole else change.lines_after(targets)
            found = after.diagnose(change.after, self.factors, lines)
            if (kept := judge(change, now.report, found, targets)) is None:
                return None
            for other in (Change(each.before, each.edits) for each in elsewhere):
                old = before.diagnose(other.before, self.factors)
                new = after.diagnose(other.after, self.factors, other.lines_after())
                if judge(other, old, new, ()) is None:
                    return None
        except SourceError:
            return None
        return _Progress(edits, replace(then, report=found), kept, batch)


def _is_not_safe(fix: Fix) -> bool:
    return fix.safety != Safety.SAFE


def _overlap(first: _Proposal, second: _Proposal) -> bool:
    return len(_compatible([first, second])) == 1


def _compatible(proposals: Iterable[_Proposal]) -> list[_Proposal]:
    """Each finding's best fix, if it keeps clear of the others. Equal edits are shared."""
    batch, seen = [], set()
    claimed: dict[Hashable, object] = {}
    by_file = defaultdict[Path | None, list[Edit]](list)

    def is_clear(taken: list[Edit], edit: Edit) -> bool:
        at = bisect_left(taken, edit)
        return edit in taken[at : at + 1] or not any(
            other.start <= edit.end and edit.start <= other.end
            for other in taken[max(at - 1, 0) : at + 1]
        )

    for finding, fix in proposals:
        edits = [(by_file[None], edit) for edit in fix.edits]
        edits += [(by_file[each.path], edit) for each in fix.elsewhere for edit in each.edits]
        is_own = all(claimed.get(claim, edits) == edits for claim in fix.claims)
        if finding not in seen and is_own and all(starmap(is_clear, edits)):
            batch.append((finding, fix))
            claimed |= dict.fromkeys(fix.claims, edits)
            for taken, edit in edits:
                insort(taken, edit)
        seen.add(finding)
    return batch
