"""What a decoder writes: one symbol at each step, at a place that it is told.

A symbol is text. `<Call>` and `<close>` are actions, and anything else is a leaf as Python spells
it, such as `rows`, `'utf-8'` or `0`. Checkpoints hold these spellings, so they must not change.
"""

import ast
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from wellform.transitions.positions import Permit
from wellform.transitions.substitution import Sentence

CLOSE = "<close>"


class DecodingStep(NamedTuple):
    place: str
    symbol: str


class PartialCode(Protocol):
    """Partly decoded code."""

    @property
    def place(self) -> str | None:
        """Where the next symbol goes. None once the code is finished."""

    @property
    def code(self) -> str: ...

    def after(self, symbol: str) -> "PartialCode | None":
        """Return the draft with `symbol` added, or None if it may not come next."""


class Notation(Protocol):
    @property
    def places(self) -> Sequence[str]: ...

    @property
    def reserved(self) -> Sequence[str]:
        """The symbols that every vocabulary needs, whatever its corpus."""

    def fitting(self, symbols: Sequence[str]) -> list[list[bool]]:
        """For each place, mark the `symbols` that can ever go there. A draft may still refuse."""

    def steps(self, tree: ast.Module) -> list[DecodingStep] | None:
        """Return the steps that write `tree`, or None if it cannot be written."""

    def draft(self, sentence: Sentence, permits: Permit) -> PartialCode: ...


def readings(word: str) -> tuple[str, str]:
    """The symbols that copying a word of the sentence can give: as code, and as a string."""
    return word, repr(word)
