"""What a language learns from the user's edits, and the edits that it then proposes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from wellform.core.findings import Program
from wellform.core.history import History
from wellform.core.text import Edit, Snapshot


@dataclass(frozen=True)
class Proposal:
    title: str
    snapshot: Snapshot
    edit: Edit
    followers: tuple[Edit, ...] = ()
    """The edits that complete it, as the uses complete an import. They are verified together."""

    @property
    def edits(self) -> list[Edit]:
        return sorted({self.edit, *self.followers})


class Lesson(Protocol):
    """A change of the user's, in a form that can be carried on elsewhere."""

    def proposals(self, snapshot: Snapshot, cursor: int) -> Iterator[Proposal]:
        """Those in one file, from the cursor on and then from the top. They are not verified."""

    def other_files(self, snapshot: Snapshot) -> Iterable[Snapshot]:
        """The files that may need it too."""


class Learner(Protocol):
    def lessons(
        self, history: History, snapshot: Snapshot, *, is_asked_for: bool
    ) -> Iterator[Lesson]:
        """Those of the last changes, surest first. `snapshot` is the file that the user is in.

        Unasked, they propose only what is likely to be wanted.
        """

    def programs(self, snapshot: Snapshot, edits: Sequence[Edit]) -> tuple[Program, Program] | None:
        """The file before and after, to be analysed. None if the edits break its syntax.

        Code that they cannot affect may be left out. What is left keeps its lines and columns.
        """
