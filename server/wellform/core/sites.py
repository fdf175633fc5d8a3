"""What the engine asks of the place where a candidate goes, with one protocol for each stage.

A language that is only ranked implements `PromptSite`. One in an editor implements `EditorSite`.
"""

from collections.abc import Collection, Sequence
from typing import Protocol

from wellform.core.candidates import Candidate
from wellform.core.comment_requests import CommentRequest
from wellform.core.findings import Finding, Program
from wellform.core.protocols import Constraint, Sources
from wellform.core.text import Edit, Snapshot, Span


class Site(Protocol):
    """The place in a file where a candidate goes, replacing `start:end`."""

    @property
    def snapshot(self) -> Snapshot: ...

    @property
    def start(self) -> int: ...

    @property
    def end(self) -> int: ...


class RankingSite(Site, Protocol):
    """Cleans candidates and puts them into their file, so that they can be analysed."""

    @property
    def final(self) -> bool:
        """Nothing more will be written: the result must be a finished program."""

    def clean(self, candidate: Candidate, disabled: Collection[str]) -> Candidate | None:
        """Apply the cleaning rules. None if the result is useless or breaks the file."""

    def additions(self, candidate: Candidate) -> tuple[Edit, ...]:
        """The edits that bring in a candidate's imports and definitions."""

    def programs(self, candidates: Sequence[Candidate | None]) -> list[Program]:
        """The file with each cleaned candidate in it, or unchanged for None.

        They all leave out the same code, so their findings can be compared.
        """


class GenerationSite(Site, Protocol):
    """Supplies what any request to a model needs."""

    def context(self, size: int) -> str:
        """What a model should read of the text before `start`, in about `size` characters."""

    def constraint(self, *, insist: bool) -> Constraint:
        """The grammar constraint here. With `insist`, it does not allow an empty suggestion."""


class ModelRepairSite(GenerationSite, Protocol):
    """Judges the repairs that a model writes."""

    def preserves_behavior(
        self, old: Candidate | None, new: Candidate, findings: Sequence[Finding]
    ) -> bool:
        """Whether `new` does the job of `old`, rather than just silencing `findings`.

        None stands for the user's own text that the site selects.
        """


class RuleRepairSite(Protocol):
    """Turns a rule's fix to the whole file into a new candidate."""

    def program(self, candidate: Candidate) -> Program:
        """The file with a cleaned candidate in it."""

    def rewritten(self, candidate: Candidate, edits: Sequence[Edit]) -> Candidate | None:
        """`candidate` after `edits` to its `program`. None if they change the user's own code."""


class CompletionSite(GenerationSite, Protocol):
    """Guides a model that writes new code."""

    @property
    def comment_request(self) -> CommentRequest | None:
        """The comment right above, if it says what to write."""

    @property
    def sources(self) -> Sources | None:
        """The project's code, or None outside a project."""

    def prepare(self) -> None:
        """Do now what a request here would otherwise have to wait for."""

    def imported_signatures(self, size: int) -> str:
        """Comments that describe what the file imports, to go before a context of that size."""

    def opening_to_define(self, use: Span) -> str | None:
        """The start of an assignment here to the name at `use`; None if none fits."""

    def header_openings(self) -> Sequence[str]:
        """The keywords that could open a header here, if the lines below lack one."""

    def member_openings(self) -> Sequence[str]:
        """After a dot, the rest of each name that could follow, if there are only a few."""

    def dead_ends(self) -> tuple[str, Sequence[str]]:
        """The indentation that an empty line lacks, and the prefixes to ban there on a retry."""


class PartialSite(RankingSite, Protocol):
    """Supports suggestions that stop before the end of their statement."""

    @property
    def in_prose(self) -> bool:
        """Whether the site is inside a string or a comment."""

    def closed(self, text: str) -> str | None:
        """As much of an unfinished text as can be made a statement by closing what is open."""

    def pause(self, text: str, length: int) -> int:
        """The length of a start of `text`, with the space after it if only that can follow."""

    def partial(self, candidate: Candidate, length: int) -> Candidate | None:
        """The start of a cleaned candidate, with just its imports; None if that cannot be shown."""


class PromptSite(RankingSite, ModelRepairSite, Protocol):
    """A site where candidates that were written elsewhere are ranked, and repaired by a model."""


class EditorSite(PromptSite, RuleRepairSite, CompletionSite, PartialSite, Protocol):
    """A site that supports every stage, and can tell where no suggestion should be made."""

    @property
    def in_word(self) -> bool:
        """Whether any text here would split a word."""

    @property
    def in_short_string(self) -> bool:
        """Whether the site is inside a string that ends with its line."""

    @property
    def is_described(self) -> bool:
        """Whether a comment or a docstring just above says what is to be written here."""

    @property
    def under_note(self) -> bool:
        """Whether this is an empty line under a comment such as a TODO or a copyright."""

    def baseline(self) -> Program:
        """The file without any candidate. Raises `SourceError` if it is too broken to check."""
