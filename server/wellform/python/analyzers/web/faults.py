"""What the checks find, and the codes with their pages from `rules.toml`."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from wellform.core.findings import Level, Rule
from wellform.python.analyzers.flow.rules import described
from wellform.python.library_models.weaknesses import WEAKNESSES, Weakness
from wellform.python.semantics.index.units import Location


class Fault(NamedTuple):
    code: str
    location: Location
    message: str
    is_minor: bool = False
    """It is true, but seldom worth acting on, so its severity is low."""
    example: tuple[Location, str] | None = None
    """Another place that explains it, with what to say of that."""
    culprits: tuple[Location, ...] = ()
    """The guards that a repair has to copy or move, or the exemption that it has to remove."""
    cwe: tuple[int, ...] = ()
    """If they are not its code's."""


@dataclass(frozen=True)
class Page:
    title: str
    cwe: list[int]
    severity: str
    advice: str
    why: str
    flagged: str
    safe: str


@cache
def pages() -> dict[str, Page]:
    entries = tomllib.loads(files(__package__).joinpath("rules.toml").read_text("utf-8"))
    return {code: Page(**entry) for code, entry in entries.items()}


def weakness(code: str) -> Weakness:
    """A code that data flow reports too is described there."""
    if (page := pages().get(code)) is None:
        return next(each for each in WEAKNESSES.values() if each.code == code)
    advice = " ".join(page.advice.split())
    return Weakness(code, page.title, page.cwe, Level[page.severity.upper()], advice, dangers=0)


def documented() -> list[Rule]:
    return [
        described(weakness(c), page.why, page.flagged, page.safe) for c, page in pages().items()
    ]
