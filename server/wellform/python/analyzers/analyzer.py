"""What an analyzer is."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import ClassVar, Protocol

from wellform.core.findings import Factor, Finding, Program, Report, Rule
from wellform.core.fixes import Fix
from wellform.core.text import Snapshot
from wellform.python.semantics.project import Project
from wellform.settings import Settings


class Analyzer(Protocol):
    """Owns its codes, their advice and their suppression. If it raises, the code is unchecked."""

    name: ClassVar[str]
    factors: ClassVar[frozenset[Factor]]
    directive: ClassVar[str] = ""
    """What goes between `#` and a code to silence a finding; empty if nothing does."""
    project: Project
    settings: Settings

    def __init__(self, project: Project, settings: Settings) -> None:
        self.project, self.settings = project, settings

    @staticmethod
    def rules() -> Sequence[Rule]:
        """The codes that it may report in a user's file."""
        return ()

    def analyze(self, programs: Sequence[Program], *, as_user: bool) -> list[Report]:
        """A report for each program. Only `as_user` honours suppression comments and exclusions."""

    def begin(self, programs: Sequence[Program], *, as_user: bool) -> Callable[[], list[Report]]:
        """Return a function that finishes `analyze`.

        Override this to start another process, which then works beside the other analyzers.
        """
        return partial(self.analyze, programs, as_user=as_user)

    def rescan(self, snapshot: Snapshot) -> Report | None:
        """Analyze a user's file that was just edited; None if it does not compile.

        Override this to reuse the work on earlier versions.
        """
        recovered = self.project.recovered(snapshot.text)
        if recovered is None or recovered.patches:
            return None
        return self.analyze([Program(snapshot.text, snapshot.path)], as_user=True)[0]

    def fixes(self, snapshot: Snapshot, finding: Finding) -> Sequence[Fix]:
        """The fixes that it has of its own, beside those of the repair rules."""
        return ()
