"""What analyzers are given, and what they say of it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum, StrEnum
from pathlib import Path

from wellform.core.text import Span


class Factor(StrEnum):
    """The parts of the quality score."""

    SECURITY = "security"
    BUGS = "bugs"
    SMELLS = "smells"
    STYLE = "style"


class Level(IntEnum):
    LOW = 1
    MEDIUM = 2
    HIGH = 3


@dataclass(frozen=True)
class Finding:
    code: str
    message: str
    factor: Factor
    severity: Level
    confidence: Level = Level.HIGH
    span: Span | None = None
    url: str | None = None
    notice: bool = False
    """The safe form of the code raises it too."""
    provisional: bool = False
    """Code that is still to be written may settle it, as with an unused variable."""
    invented: bool = False
    """The code uses a name that does not exist."""
    advice: str | None = None
    """What to do instead, where no rewrite is right."""

    def __str__(self) -> str:
        return f"{self.code} ({self.severity.name.lower()}): {self.message}"

    def to_json(self) -> dict[str, object]:
        return {
            "code": self.code,
            "message": self.message,
            "factor": self.factor.value,
            "severity": self.severity.name.lower(),
            "confidence": self.confidence.name.lower(),
            "line": self.span and self.span.start.line,
            "column": self.span and self.span.start.column,
            "url": self.url,
            "advice": self.advice,
        }


def in_order(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """From the top of the file."""
    return tuple(sorted(findings, key=lambda each: each.span.start.line if each.span else 0))


@dataclass(frozen=True)
class Gap:
    """Something that was not checked, and why."""

    reason: str
    factors: frozenset[Factor] = frozenset(Factor)
    span: Span | None = None


@dataclass(frozen=True)
class Report:
    findings: tuple[Finding, ...] = ()
    gaps: tuple[Gap, ...] = ()
    pieces: Mapping[tuple[str, int], tuple[Finding, ...]] = field(
        default_factory=dict, compare=False, repr=False
    )
    """By a piece of code and a digest of all else that they depend on, its findings from line 0."""

    def __add__(self, other: "Report") -> "Report":
        return Report(self.findings + other.findings, self.gaps + other.gaps)


@dataclass(frozen=True)
class Program:
    """Text that compiles, ready for analysis."""

    text: str
    path: Path | None = None
    own_lines: range = range(0)
    """Where a candidate's statements stand."""
    written: Span | None = None
    """The text that a model has added at a cursor."""
    focused: bool = False
    """An analyzer may pass over code that cannot affect `own_lines`."""
    only_lines: frozenset[int] | None = None
    """An analyzer may pass over the statements that touch none of these."""
