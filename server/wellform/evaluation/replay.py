"""Replays the changes between two releases edit by edit, and asks for the next edit after each.

The replayed author goes through the files in order, from the top. They take an offer that is
exactly an edit which they have still to make, and go on from there. They dismiss any other.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.resources import files
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from wellform.app import next_edits
from wellform.core.history import Change, History
from wellform.core.lessons import Proposal
from wellform.core.text import Snapshot
from wellform.evaluation.release_edits import AuthorsEdit, Revision
from wellform.evaluation.releases import Release
from wellform.python.files.source_file import SourceFile
from wellform.python.semantics.project import Project
from wellform.settings import Settings

HALVES = ("tuning", "reporting")
_MOST_EDITS = 3000
"""A release with more is left out, so that one sweeping change does not decide the figures."""


def packages(half: str) -> dict[str, list[Release]]:
    pins = yaml.safe_load(files(__package__).joinpath("replayed_releases.yaml").read_text("utf-8"))
    return {
        name: [Release(name, *each.split("=")) for each in releases.split()]
        for name, releases in pins[half].items()
    }


@dataclass
class Tally:
    offers: list[tuple[Proposal, bool]] = field(default_factory=list)
    """Each with whether it was right."""
    later: int = 0
    """The in-place changes, except for the first of each release."""
    foreseen: int = 0


def of_package(releases: list[Release]) -> Tally:
    tally = Tally()
    for old, new in pairwise(releases):
        with TemporaryDirectory(prefix="wellform-") as folder:
            old.unpack(before := Path(folder, "old"))
            new.unpack(after := Path(folder, "new"))
            Replay(before, after, tally).run()
    return tally


class Replay:
    """Files that only one of the folders has are left as they are."""

    def __init__(self, old: Path, new: Path, tally: Tally) -> None:
        self._project, self._history, self._tally = Project(), History(), tally
        self._settings = Settings()
        self._revisions = {each.snapshot.path: each for each in _revisions(old, new)}

    def run(self) -> None:
        pending = [edit for each in self._revisions.values() for edit in each.pending]
        if len(pending) > _MOST_EDITS:
            return
        self._tally.later += max(sum(each.is_in_place for each in pending) - 1, 0)
        for revision in self._revisions.values():
            while revision.pending:
                self._make(revision, revision.pending[:1])

    def _make(self, revision: Revision, run: list[AuthorsEdit]) -> None:
        """Make some edits, and then those that are rightly offered."""
        while run:
            before = revision.snapshot
            revision.make(run)
            after = revision.snapshot
            assert after.path
            self._project.files.set_buffer(after.path, after.text)
            self._history = self._history.after(Change(after.path, before.text, after.text))
            engine = next_edits(self._settings, self._project, self._history)
            if not (offer := engine.best(after, run[0].edit.start)):
                return
            revision = self._revisions.get(offer.snapshot.path) or revision
            is_changed = revision.snapshot.path == offer.snapshot.path
            run = revision.foreseen_by(offer.edit) if is_changed else []
            self._tally.offers.append((offer, bool(run)))
            self._tally.foreseen += sum(each.is_in_place for each in run)
            if not run:
                self._history = self._history.dismissing(offer.snapshot, offer.edit)


def _revisions(old: Path, new: Path) -> Iterator[Revision]:
    for path in sorted(old.rglob("*.py")):
        if (successor := new / path.relative_to(old)).is_file():
            before, after = (Snapshot.of(SourceFile.read(each).text) for each in (path, successor))
            if before.text != after.text:
                yield Revision(Snapshot(before.text, path), after.text)
