"""The input and output of analyzers: programs, findings and gaps."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Flag, IntEnum, StrEnum, auto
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


class Subject(Flag):
    """What a finding objects to, so that only its analyzer has to know its code."""

    OTHER = 0
    LITERAL = auto()
    ARGUMENTS = auto()
    UNDEFINED_NAME = auto()
    MISSING_ATTRIBUTE = auto()
    UNUSED_VALUE = auto()
    SEMICOLON = auto()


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
    subject: Subject = Subject.OTHER
    advice: str | None = None
    """What to do instead, where no rewrite is right."""
    analyzer: str = ""
    exposure: int = field(default=0, compare=False)
    """How many variables go into the query, command or code that it is about. Only for ranking."""

    @property
    def invented(self) -> bool:
        """Whether the code uses a name that does not exist."""
        return bool(self.subject & (Subject.UNDEFINED_NAME | Subject.MISSING_ATTRIBUTE))

    @property
    def is_vulnerability(self) -> bool:
        return self.factor == Factor.SECURITY and not self.notice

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
    """Sort findings by line."""
    return tuple(sorted(findings, key=lambda each: each.span.start.line if each.span else 0))


@dataclass(frozen=True)
class Gap:
    """Something that was not checked, and why."""

    reason: str
    factors: frozenset[Factor] = frozenset(Factor)
    span: Span | None = None
    provisional: bool = False
    """It is one unfinished statement, and all the rest was checked."""


@dataclass(frozen=True)
class Report:
    findings: tuple[Finding, ...] = ()
    gaps: tuple[Gap, ...] = ()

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
