"""A sentence that asks for code, and the models that answer one."""

from dataclasses import dataclass
from threading import Event
from typing import Protocol

from wellform.core.candidates import Candidate


@dataclass(frozen=True)
class Intent:
    sentence: str
    """The request, with backticks around the words that are code."""
    blocks: tuple[str, ...] = ()
    """The keywords of the blocks that the code will stand in, outermost first."""


class Translator(Protocol):
    def translate(self, intent: Intent, stop: Event) -> list[Candidate]:
        """Whole statements, not indented, best first. Raises `StoppedError` on request."""


class CommentRequest(Protocol):
    """A comment that says what is to be written at a site."""

    @property
    def intent(self) -> Intent: ...

    @property
    def is_instruction(self) -> bool:
        """Whether it asks for code so plainly that it may be answered unasked."""

    @property
    def more_prose(self) -> str:
        """A pattern for a text that goes on commenting where it should answer."""

    def fitted(self, candidate: Candidate) -> Candidate | None:
        """Adapt a translator's statements to the site; None if they contradict what is typed."""
