"""The interfaces between the engine and the models that generate code."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from threading import Event
from typing import Protocol, runtime_checkable

from wellform.core.candidates import Candidate, Part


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
    is_described: bool = False
    """A comment says what to write, so the project's habits must not overrule the model."""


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
