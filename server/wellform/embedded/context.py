"""A place in some language's text, and what it takes to break out of it."""

import re
import string
from collections.abc import Callable, Iterable
from typing import NamedTuple

from wellform.embedded.text import ALPHABET, END, HOLE, LETTERS, START, Text, Trait

Breaker = tuple[str, ...]
"""Substrings and traits, all of which an attack of one kind needs."""


class Slot(NamedTuple):
    """The text on both sides of a value."""

    before: str = ""
    after: str = ""


class Attack(NamedTuple):
    example: str = ""
    """Input that passes the checks and breaks out. Empty if none was found."""
    needs: str = ""
    """What the checks should have ruled out."""
    role: str = ""
    remedy: str = ""
    is_known: bool = True
    """False if nothing is known against the value, though it is not shown harmless either."""
    needs_source: bool = False
    """It is a harm of another kind, which is only looked for in data that is known as untrusted."""


class Context(NamedTuple):
    breakers: tuple[Breaker, ...] = ()
    examples: tuple[str, ...] = ()
    remedy: str = ""
    """The guard or the escape that holds here."""
    role: str = ""
    """What the value is here, where the sink's name does not say, such as "an option of git"."""
    escapes: str = ""
    """A pattern for the escapes that the language reads as data."""
    unescape: Callable[[str], str] = str
    inner: "Context | None" = None
    """The context in another language, which reads the value once this one has unescaped it."""
    is_known: bool = True
    needs_source: bool = False

    def attack(self, text: Text) -> Attack | None:
        """None is a proof that nothing which `text` can be leaves this context."""
        rest = text.with_escapes(lambda each: re.sub(self.escapes, "", each)).flattened()
        live = [each for each in self.breakers if all(map(rest.may_hold, each))]
        if not live:
            return self.inner and self.inner.attack(text.with_escapes(self.unescape))
        inputs = ((text.sample or HOLE).replace(HOLE, each) for each in self.examples)
        passing = (each for each in inputs if text.admits(each))
        working = (each for each in passing if any(_is_in(breaker, each) for breaker in live))
        needs = live[0][0].strip(START + END)
        example = next(working, "")
        return Attack(example, needs, self.role, self.remedy, self.is_known, self.needs_source)


def any_of(parts: Iterable[str], *besides: str) -> tuple[Breaker, ...]:
    return tuple((*besides, each) for each in parts)


def all_but(allowed: str) -> tuple[Breaker, ...]:
    """Any other character. A line break that can only be the last does no harm."""
    others = [each for each in ALPHABET if each not in allowed + "\n"]
    others.sort(key=lambda each: each not in string.punctuation)  # a message names the first
    return any_of(others) + (() if "\n" in allowed else (("\n", Trait.INNER_LINE_BREAK),))


def open_quote(before: str, closed: re.Pattern[str]) -> str:
    """The first thing that stays open. `closed` matches what is complete, or else has `open`."""
    return next(filter(None, (token["open"] for token in closed.finditer(before))), "")


def _is_in(breaker: Breaker, example: str) -> bool:
    return all(isinstance(part, Trait) or part in START + example + END for part in breaker)


DIGITS = string.digits + "\u0663"
WORD = LETTERS + DIGITS + "_"
HARMLESS = Context()
UNPROVED = Context(any_of(LETTERS), is_known=False)
"""Where it is not known what a word would do."""
