"""Chooses the next edit: the first that the last changes propose and the verifier accepts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from wellform.core.errors import SourceError
from wellform.core.findings import Factor, Finding
from wellform.core.fixes import FileEdits
from wellform.core.history import History
from wellform.core.languages import Checker
from wellform.core.lessons import Learner, Lesson, Proposal
from wellform.core.text import Edit, Snapshot
from wellform.engine.change import Change
from wellform.engine.verifier import verify

_MOST_FILES = 30
_MOST_TRIES = 4
"""So many proposals are verified for one answer."""


@dataclass(frozen=True)
class NextEdits:
    learner: Learner
    checker: Checker
    history: History

    def best(self, snapshot: Snapshot, cursor: int) -> Proposal | None:
        """One in this file, or else one in the project."""
        lessons = list(self.learner.lessons(self.history, snapshot, is_asked_for=False))
        here = (p for each in lessons for p in self._wanted(each, snapshot, cursor))
        elsewhere = (
            proposal
            for lesson in lessons
            for file in islice(lesson.other_files(snapshot), _MOST_FILES)
            for proposal in self._wanted(lesson, file, 0)
        )
        tried = islice(chain(here, elsewhere), _MOST_TRIES)
        return next((each for each in tried if self._verifies(each.snapshot, each.edits)), None)

    def spreadable(self, snapshot: Snapshot) -> Lesson | None:
        """The first lesson that has a place to apply, by a quick look that verifies nothing."""
        for lesson in self.learner.lessons(self.history, snapshot, is_asked_for=True):
            files = islice(_files(lesson, snapshot), _MOST_FILES)
            if any(True for file in files for _ in self._wanted(lesson, file, 0)):
                return lesson
        return None

    def everywhere(self, snapshot: Snapshot) -> list[FileEdits]:
        """All the verified edits of that lesson, in the whole project."""
        if not (lesson := self.spreadable(snapshot)):
            return []
        batches = ((each, list(self._wanted(lesson, each, 0))) for each in _files(lesson, snapshot))
        changes = (FileEdits(file, tuple(self._sound(file, [], batch))) for file, batch in batches)
        return [each for each in changes if each.edits]

    def _wanted(self, lesson: Lesson, snapshot: Snapshot, cursor: int) -> Iterator[Proposal]:
        proposals = lesson.proposals(snapshot, cursor)
        return (p for p in proposals if not any(self.history.refuses(snapshot, e) for e in p.edits))

    def _sound(self, file: Snapshot, kept: list[Edit], batch: Sequence[Proposal]) -> list[Edit]:
        """`kept` with the edits of the batch. If they fail together, it is bisected."""
        edits = sorted({*kept, *(edit for each in batch for edit in each.edits)})
        if not batch or self._verifies(file, edits):
            return edits
        middle = len(batch) // 2
        if not middle:
            return kept
        return self._sound(file, self._sound(file, kept, batch[:middle]), batch[middle:])

    def _verifies(self, snapshot: Snapshot, edits: Sequence[Edit]) -> bool:
        try:
            if not (programs := self.learner.programs(snapshot, edits)):
                return False
            old, new = self.checker.analyze(programs, list(Factor))
        except SourceError:
            return False
        change = Change(snapshot, edits)
        kept = verify(change, old, new, (), leftovers=True, undefined_names=None)
        if kept is None or not all(each in kept or _is_harmless(each) for each in new.findings):
            return False
        before, after = (self.checker.undefined_names(each.text) for each in programs)
        return after <= before


def _files(lesson: Lesson, snapshot: Snapshot) -> Iterator[Snapshot]:
    yield snapshot
    yield from lesson.other_files(snapshot)


def _is_harmless(finding: Finding) -> bool:
    """The verifier lets a repair add a smell. An edit that repairs nothing may not."""
    return bool(finding.notice) or finding.provisional or finding.factor == Factor.STYLE
