"""The interfaces between the engine and the languages, analyzers and models."""

from collections.abc import Callable, Collection, Hashable, Iterator, Sequence, Set
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from threading import Event
from typing import Protocol, runtime_checkable

from wellform.core.candidates import Candidate, Part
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
        """Like `judge`, for a model that wants to stop after `text`."""

    def cut_back(self, text: str) -> str:
        """`text` up to its last complete statement, for when the budget has run out."""


class Sources(Protocol):
    """The project's code, as a request in one of its files may use it. Secrets are masked."""

    def own(self) -> Sequence[str]:
        """The file less the statement from the cursor's line on, in pieces that typing leaves."""

    def others(self) -> Iterator[Path]:
        """The other files. Going through them all may take a while."""

    def distance(self, path: Path) -> int:
        """How many folders apart a file is."""

    def version(self, path: Path) -> tuple[int, Hashable] | None:
        """A file's size, and what changes with its text. None if it must not be used now."""

    def text(self, path: Path) -> str: ...

    @property
    def revision(self) -> Hashable:
        """It changes when `others` or their versions may have."""


MASK = "\0"
"""Stands in `Sources` for a secret."""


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
    """A candidate is cut back to its last complete statement once its probability is below this."""
    sources: Sources | None = None
    is_worth_showing: Callable[[Part], bool] | None = None
    """With this, a candidate that has such a part is not cut back, and may be left unfinished."""


class Generator(Protocol):
    @property
    def description(self) -> str:
        """The runtime or the endpoint, in a few words."""

    def generate(self, request: Request) -> list[Candidate]:
        """Up to `request.count` candidates, likeliest first. Raises `StoppedError` on request."""

    def log_likelihoods(self, request: Request, texts: Sequence[str]) -> list[float]:
        """The log-likelihood of each text and a line end, given `request.prefix`."""

    def unread(self, request: Request) -> int:
        """How many of the prompt's tokens are not in the KV cache."""

    def prefill(self, request: Request) -> None:
        """Fill the KV cache with the prompt. If stopped, it keeps what it has done."""


@runtime_checkable
class Remote(Protocol):
    """A generator on another machine."""

    @property
    def failure(self) -> str | None:
        """What went wrong the last time that it was asked, if anything did."""


@runtime_checkable
class Indexing(Protocol):
    """A generator that learns the project's phrasing."""

    def update_index(self, sources: Sources, stop: Event) -> None:
        """If stopped, it goes on from there the next time."""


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
        """Whether the site is inside a string or a comment."""

    @property
    def in_word(self) -> bool:
        """Whether any text here would split a word."""

    @property
    def under_note(self) -> bool:
        """Whether this is an empty line under a comment such as a TODO or a copyright."""

    @property
    def comment_request(self) -> CommentRequest | None:
        """The comment right above, if it says what to write."""

    @property
    def in_short_string(self) -> bool:
        """Whether the site is inside a string that ends with its line."""

    @property
    def sources(self) -> Sources | None:
        """None outside a project."""

    def prepare(self) -> None:
        """Do now what a request here would otherwise have to wait for."""

    def closed(self, text: str) -> str | None:
        """As much of an unfinished text as can be made a statement by closing what is open."""

    def partial(self, candidate: Candidate, length: int) -> Candidate | None:
        """The start of a cleaned candidate, with just its imports; None if that cannot be shown."""

    def context(self, size: int) -> str:
        """What a model should read of the text before `start`, in about `size` characters."""

    def imported_signatures(self, size: int) -> str:
        """Comments that describe what the file imports, to go before a context of that size."""

    def opening_to_define(self, use: Span) -> str | None:
        """The start of an assignment here to the name at `use`; None if none fits."""

    def header_openings(self) -> Sequence[str]:
        """The keywords that could open a header here, if the lines below lack one."""

    def dead_ends(self) -> tuple[str, Sequence[str]]:
        """The indentation that an empty line lacks, and the prefixes to ban there on a retry."""

    def constraint(self, *, insist: bool) -> Constraint:
        """The grammar constraint here. With `insist`, it does not allow an empty suggestion."""

    def clean(self, candidate: Candidate, disabled: Collection[str]) -> Candidate | None:
        """Apply the cleaning rules. None if the result is useless or breaks the file."""

    def additions(self, candidate: Candidate) -> tuple[Edit, ...]:
        """The edits that bring in a candidate's imports and definitions."""

    def covering(self, candidates: Sequence[Candidate]) -> "Site":
        """The same place, with programs that leave out nothing which `candidates` can affect."""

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
        """The site at a cursor in a file that is being edited.

        Code over `reach` characters away may be elided. What is left keeps its lines and columns.
        """

    def prompt_site(self, snapshot: Snapshot) -> Site:
        """The site at the end of a prompt, where the program is to be finished."""

    def statement_site(self, snapshot: Snapshot, offset: int) -> Site:
        """The site that covers the statement at `offset`, for rewriting it."""

    def line_under_comment(self, snapshot: Snapshot, offset: int) -> Edit | None:
        """The edit that opens a line under the comment at `offset`; None if it asks for no code."""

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
        """The proposed fixes, best first and not yet verified. A broken file has none."""

    def suppression(self, snapshot: Snapshot, finding: Finding) -> Fix | None:
        """The comment that silences `finding`, if there is a place where it would be honoured."""

    def identified(self, snapshot: Snapshot, report: Report) -> Report:
        """The same report, with each finding's `identity`."""

    def undefined_names(self, text: str) -> Set[str]:
        """The names that a text which compiles uses, but never defines."""
