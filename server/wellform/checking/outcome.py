"""The result of checking one file: all that a report needs, without the file's content."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple, Self

from wellform.core.findings import Finding
from wellform.core.fixes import Safety
from wellform.core.text import Span


@dataclass(frozen=True)
class FileLocation:
    span: Span
    """In a notebook, it counts from the start of the cell."""
    source: str
    """The line on which `span` starts."""
    saved: Span
    """Where it is in the saved file, which for a notebook is JSON."""
    cell: int | None = None
    """Counted from 1, among cells of every kind."""


class NamedFix(NamedTuple):
    title: str
    safety: Safety


@dataclass(frozen=True)
class ReportedFinding:
    finding: Finding
    place: FileLocation | None
    fix: NamedFix | None = None
    """The fix that `--fix` would apply. It has passed the verifier."""


class Revision(NamedTuple):
    """A file's content before and after some fixes."""

    path: Path
    old: bytes
    new: bytes


class Stage(StrEnum):
    UNCHECKED = "unchecked"
    UNFIXED = "unfixed"

    @property
    def phrase(self) -> str:
        return f"could not be {self.removeprefix('un')}"


@dataclass(frozen=True)
class Failure:
    reason: str
    place: FileLocation | None = None
    stage: Stage = Stage.UNCHECKED


@dataclass(frozen=True)
class Outcome:
    path: Path
    entries: tuple[ReportedFinding, ...] = ()
    """The findings that remain."""
    failures: tuple[Failure, ...] = ()
    repaired: int = 0
    output: bytes = b""
    """The patch."""
    skipped: bool = False
    """The file was not checked as a whole, and need not be."""
    accepted: int = 0
    """How many more findings it has, which are in the baseline."""
    minor: tuple[Finding, ...] = ()
    """The notices and hygiene that were not asked for."""
    revisions: tuple[Revision, ...] = ()
    """What the fixes change. They are saved all together, or not at all."""
    has_deferred: bool = False
    """Some fixes would change other files too, and have been left for a later pass."""

    @classmethod
    def unchecked(cls, path: Path, cause: object) -> Self:
        return cls(path, failures=(Failure(explain(cause)),))

    def unfixed(self, cause: object) -> Self:
        return replace(
            self, failures=(*self.failures, Failure(explain(cause), stage=Stage.UNFIXED))
        )

    def with_fixes(self, fixes: Sequence[NamedFix | None]) -> Self:
        """`fixes` has one for each entry."""
        pairs = zip(self.entries, fixes, strict=True)
        return replace(self, entries=tuple(replace(entry, fix=fix) for entry, fix in pairs))


def explain(cause: object) -> str:
    """Describe an error, without the path that an `OSError` repeats."""
    return cause.strerror if isinstance(cause, OSError) and cause.strerror else str(cause)
