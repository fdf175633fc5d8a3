"""How the engine sees languages and generators."""

from collections.abc import Collection, Sequence, Set
from dataclasses import dataclass
from enum import Enum, auto
from threading import Event
from typing import Protocol, runtime_checkable

from wellform.core.candidates import Candidate
from wellform.core.comment_requests import CommentRequest
from wellform.core.findings import Factor, Finding, Program, Report
from wellform.core.fixes import Fix
from wellform.core.text import Edit, Snapshot, Span


class Verdict(Enum):
    DEAD = auto()
    OPEN = auto()


@dataclass(frozen=True)
class Done:
    text: str


class Constraint(Protocol):
    """Decides what may be written at one place, and where the writing ends."""

    def judge(self, text: str) -> Verdict | Done:
        """Whether `text` cannot go on, can go on, or holds a finished suggestion."""

    def finish(self, text: str) -> Verdict | Done:
        """The same, when the model wants to stop after `text`."""

    def cut_back(self, text: str) -> str:
        """`text` up to its last complete statement, for when the budget has run out."""


@dataclass(frozen=True)
class Request:
    prefix: str
    suffix: str
    constraint: Constraint
    count: int
    max_tokens: int
    context_tokens: int
    stop: Event
    lead: str = ""
    """The end of `prefix` that is already part of every candidate."""
    confidence: float = 0.0
    """A text goes back to its last complete statement once it is less probable than this."""


class Generator(Protocol):
    @property
    def description(self) -> str:
        """How it runs, in a few words."""

    def generate(self, request: Request) -> list[Candidate]:
        """Up to `request.count` candidates, likeliest first. Raises `StoppedError` on request."""

    def log_likelihoods(self, request: Request, texts: Sequence[str]) -> list[float]:
        """Of each text, and then the end of its line, after `request.prefix`."""

    def unread(self, request: Request) -> int:
        """How many tokens it would have to read before it could write."""

    def prefill(self, request: Request) -> None:
        """Reads them now. What it has read when it is stopped stays read."""


@runtime_checkable
class Remote(Protocol):
    """A generator on another machine."""

    @property
    def failure(self) -> str | None:
        """What went wrong the last time that it was asked, if anything did."""


class Site(Protocol):
    """The place in a file where a candidate goes, replacing `start:end`."""

    @property
    def snapshot(self) -> Snapshot: ...

    @property
    def start(self) -> int: ...

    @property
    def end(self) -> int: ...

    @property
    def final(self) -> bool:
        """Nothing more will be written: the result must be a finished program."""

    @property
    def in_prose(self) -> bool:
        """Inside a string or a comment."""

    @property
    def comment_request(self) -> CommentRequest | None:
        """The comment right above, if it says what to write."""

    def context(self, size: int) -> str:
        """What a model should read of the text before `start`, in about `size` characters."""

    def imported_signatures(self, size: int) -> str:
        """Comments that describe what the file imports, to go before a context of that size."""

    def opening_to_define(self, use: Span) -> str | None:
        """How a statement here would start that sets the name at `use`, if one could."""

    def header_openings(self) -> Sequence[str]:
        """How a statement here could start that has the lines below for its body."""

    def dead_ends(self) -> tuple[str, Sequence[str]]:
        """The indentation that an empty line lacks, and the openings there that lead nowhere."""

    def constraint(self, *, insist: bool) -> Constraint:
        """With `insist`, writing nothing is not an answer."""

    def clean(self, candidate: Candidate, disabled: Collection[str]) -> Candidate | None:
        """Apply the cleaning rules. None if the result is useless or breaks the file."""

    def additions(self, candidate: Candidate) -> tuple[Edit, ...]:
        """The edits that bring in a candidate's imports and definitions."""

    def program(self, candidate: Candidate) -> Program:
        """The file with a cleaned candidate in it."""

    def baseline(self) -> Program:
        """The file without any candidate."""

    def rewritten(self, candidate: Candidate, edits: Sequence[Edit]) -> Candidate | None:
        """`candidate` after `edits` to its `program`. None if they change the user's own code."""

    def preserves_behavior(self, old: str, new: str, findings: Sequence[Finding]) -> bool:
        """Whether `new` does the job of `old`, rather than just silencing `findings`."""


class Language(Protocol):
    @property
    def comment(self) -> str:
        """What starts a line comment."""

    def cursor_site(self, snapshot: Snapshot, offset: int, reach: int | None = None) -> Site:
        """For completing a file that is being edited.

        Code over `reach` characters away may be elided. What is left keeps its lines and columns.
        """

    def prompt_site(self, snapshot: Snapshot) -> Site:
        """For finishing the program that `snapshot` begins."""

    def statement_site(self, snapshot: Snapshot, offset: int) -> Site:
        """For rewriting the statement at `offset`."""

    def line_under_comment(self, snapshot: Snapshot, offset: int) -> Edit | None:
        """Opens a line for the code that the comment at `offset` describes, if it does."""

    def line_after(self, snapshot: Snapshot, offset: int) -> Edit:
        """What Enter types at the end of the line that `offset` is in."""

    def statement_start(self, text: str, offset: int) -> int:
        """The start of the line on which the statement at `offset` begins."""


class Checker(Protocol):
    """A language's analyzers, and the fixes for their findings."""

    def analyze(self, programs: Sequence[Program], factors: Collection[Factor]) -> list[Report]:
        """A report for each program. Suppression comments hide nothing here."""

    def diagnose(
        self, snapshot: Snapshot, factors: Collection[Factor], lines: frozenset[int] | None = None
    ) -> Report:
        """The findings in a user's file, less those that the user has silenced.

        Given `lines`, it may leave out the statements that touch none of them.
        """

    def rediagnose(self, snapshot: Snapshot, factors: Collection[Factor]) -> Report:
        """The same findings as `diagnose`, reusing those in code that was seen before."""

    def fixes(self, snapshot: Snapshot, finding: Finding) -> Sequence[Fix]:
        """What the rules propose, best first and not yet verified. None in a broken file."""

    def suppression(self, snapshot: Snapshot, finding: Finding) -> Fix | None:
        """The comment that silences `finding`, if there is a place where it would be honoured."""

    def undefined_names(self, text: str) -> Set[str]:
        """The names that a text which compiles uses, but never defines."""
