"""Save the fixes of a run, or turn them into one patch.

Jobs run side by side, so each first fixes only its own file. The fixes that span files follow here,
one job at a time, each on what the others have left.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from os.path import realpath
from pathlib import Path

from wellform.checking.file_settings import shortest
from wellform.checking.job import Job, Mode
from wellform.checking.outcome import Outcome, Revision, Stage
from wellform.checking.patch import patch
from wellform.checking.pool import new_project
from wellform.checking.saving import CHANGED, NotSavedError, save_all
from wellform.core.errors import SourceError


@dataclass
class _Checked:
    job: Job
    outcome: Outcome
    seen: dict[Path, bytes] = field(default_factory=dict)
    """The fixed files as its outcome knows them."""


def delivered(jobs: Sequence[Job], outcomes: Iterable[Outcome], mode: Mode) -> Iterator[Outcome]:
    """`outcomes` are those of `jobs`. The result is about the files as all fixes leave them."""
    files = [_Checked(job, outcome) for job, outcome in zip(jobs, outcomes, strict=True)]
    delivery = _Delivery(mode)
    for file in files:
        delivery.take_own_fixes(file)
    for file in files:
        if file.outcome.has_deferred:
            delivery.make_spanning_fixes(file)
    output = delivery.patch() if mode is Mode.DIFF else b""
    for file in files:
        yield replace(delivery.current(file), output=output)
        output = b""


class _Delivery:
    def __init__(self, mode: Mode) -> None:
        self._mode, self._project = mode, new_project()
        self._revisions: dict[str, Revision] = {}
        """By the file's real path, since links may give it several names."""
        self._drafts: dict[Path, bytes] = {}

    def take_own_fixes(self, file: _Checked) -> None:
        if cause := self._refusal(file.job, file.outcome.revisions):
            file.outcome = replace(file.job, mode=Mode.REPORT).run(self._project).unfixed(cause)
        file.seen = {path: new for path, _, new in file.outcome.revisions}

    def make_spanning_fixes(self, file: _Checked) -> None:
        outcome = self._again(file, self._mode)
        if cause := self._refusal(file.job, outcome.revisions):
            file.outcome = file.outcome.unfixed(cause)
        else:
            file.outcome, file.seen = outcome, dict(self._drafts)

    def current(self, file: _Checked) -> Outcome:
        """Its outcome, made again if another job has changed a file that its findings rest on."""
        rested_on = (each.finding.rests_on | {file.job.file} for each in file.outcome.entries)
        paths = set[Path]().union(*rested_on)
        is_current = all(self._drafts.get(path) == file.seen.get(path) for path in paths)
        return file.outcome if is_current else self._again(file, Mode.REPORT)

    def patch(self) -> bytes:
        return b"".join(patch(*revision) for _, revision in sorted(self._revisions.items()))

    def _again(self, file: _Checked, mode: Mode) -> Outcome:
        """Run its job on the fixed files. The findings that it has lost to those are repaired."""
        old = file.outcome
        new = replace(file.job, mode=mode, drafts=self._drafts).run(self._project)
        gone = 0 if new.failures else len(old.entries) - len(new.entries)
        unfixed = (f for f in old.failures if f.stage is Stage.UNFIXED and f not in new.failures)
        repaired = old.repaired + max(new.repaired, gone)
        return replace(new, repaired=repaired, failures=(*new.failures, *unfixed))

    def _refusal(self, job: Job, revisions: Sequence[Revision]) -> str | None:
        """Take on all of the revisions, or none of them and say why."""
        try:
            for path, old, _ in revisions:
                if (earlier := self._revisions.get(realpath(path))) and earlier.new != old:
                    raise NotSavedError(path, SourceError(CHANGED))
            if self._mode is Mode.FIX:
                save_all(revisions)
        except NotSavedError as error:
            return str(error) if error.path == job.file else f"{shortest(error.path)}: {error}"
        for each in revisions:
            first = self._revisions.get(key := realpath(each.path), each)
            self._revisions[key], self._drafts[each.path] = first._replace(new=each.new), each.new
        return None
