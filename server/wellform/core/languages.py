"""What the engine asks of a programming language: places in a file, findings and fixes.

Ranking needs only a `PromptLanguage` and a `ProgramChecker`. An editor needs all of them.
"""

from collections.abc import Collection, Iterable, Sequence, Set
from typing import Protocol

from wellform.core.findings import Factor, Finding, Program, Report
from wellform.core.fixes import Fix
from wellform.core.sites import EditorSite, PromptSite
from wellform.core.text import Edit, Snapshot


class PromptLanguage(Protocol):
    """A language whose prompts can have their continuations ranked and repaired."""

    @property
    def comment(self) -> str:
        """What starts a line comment."""

    def prompt_site(self, snapshot: Snapshot) -> PromptSite:
        """The site at the end of a prompt, where the program is to be finished."""

    def repair_examples(self, findings: Sequence[Finding]) -> Sequence[tuple[str, str]]:
        """Statements with such findings, each with its repair."""

    def statement_start(self, text: str, offset: int) -> int:
        """The start of the line on which the statement at `offset` begins."""


class EditorLanguage(PromptLanguage, Protocol):
    """A language that can also be completed and repaired anywhere in a file."""

    def prompt_site(self, snapshot: Snapshot) -> EditorSite: ...

    def cursor_site(self, snapshot: Snapshot, offset: int, reach: int | None = None) -> EditorSite:
        """The site at a cursor in a file that is being edited.

        Code over `reach` characters away may be elided. What is left keeps its lines and columns.
        """

    def statement_site(self, snapshot: Snapshot, offset: int) -> EditorSite:
        """The site that covers the statement at `offset`, for rewriting it."""

    def line_under_comment(self, snapshot: Snapshot, offset: int) -> Edit | None:
        """The edit that opens a line under the comment at `offset`; None if it asks for no code."""

    def line_after(self, snapshot: Snapshot, offset: int) -> Edit:
        """What Enter types at the end of the line that `offset` is in."""


class ProgramChecker(Protocol):
    """Analyses programs that hold a candidate."""

    def analyze(self, programs: Sequence[Program], factors: Collection[Factor]) -> list[Report]:
        """A report for each program. Suppression comments hide nothing here."""


class FixingChecker(Protocol):
    """Proposes fixes, and supplies what is needed to verify them."""

    def diagnose(
        self, snapshot: Snapshot, factors: Collection[Factor], lines: frozenset[int] | None = None
    ) -> Report:
        """The findings in a user's file, less those that the user has silenced.

        Given `lines`, it may leave out the statements that touch none of them.
        """

    def fixes(self, snapshot: Snapshot, finding: Finding) -> Sequence[Fix]:
        """The proposed fixes, best first and not yet verified. A broken file has none."""

    def assuming(self, snapshots: Iterable[Snapshot]) -> "FixingChecker":
        """The same checker, for a project in which some files have these texts."""

    def undefined_names(self, text: str) -> Set[str]:
        """The names that a text which compiles uses, but never defines."""


class Checker(ProgramChecker, FixingChecker, Protocol):
    """Everything that an editor and `wellform check` ask of a language's analyzers."""

    def rediagnose(self, snapshot: Snapshot, factors: Collection[Factor]) -> Report:
        """The same findings as `diagnose`, reusing those in code that was seen before."""

    def suppression(self, snapshot: Snapshot, finding: Finding) -> Fix | None:
        """The comment that silences `finding`, if there is a place where it would be honoured."""

    def identified(self, snapshot: Snapshot, report: Report) -> Report:
        """The same report, with each finding's `identity`."""

    def worth_acting_on(self, snapshot: Snapshot, findings: Sequence[Finding]) -> list[Finding]:
        """Those that are shown unasked: neither notices nor hygiene."""
