"""ODEX (Wang et al., 2022): sentences with tests. Each is a comment in a function, as if typed."""

from dataclasses import dataclass
from threading import Event
from typing import Any, Self

from wellform.core.errors import SourceError
from wellform.core.text import Edit, Snapshot, apply_edits, indent_of
from wellform.engine.pipeline import Engine


@dataclass(frozen=True)
class OdexTask:
    text: str
    cursor: int
    solution: str
    tests: str

    @classmethod
    def of(cls, row: dict[str, Any]) -> Self:
        head, _, typed = row["prompt"].rpartition("\n")
        before = f"{head}\n{indent_of(typed)}# {' '.join(row['intent'].split())}\n{typed}"
        tests = f"{row['test_start']}{''.join(row['test'])}\ncheck({row['entry_point']})\n"
        return cls(f"{before}{row['suffix']}\n", len(before), row["canonical_solution"], tests)

    def with_solution(self) -> str:
        return apply_edits(self.text, [Edit(self.cursor, self.cursor, self.solution)]) + self.tests

    def with_suggestion(self, engine: Engine) -> str:
        """The program with the first suggestion accepted, or one that fails if there is none."""
        try:
            best = engine.complete(Snapshot(self.text), self.cursor, Event())[:1]
        except SourceError:
            best = []
        return apply_edits(self.text, best[0].edits) + self.tests if best else "raise SystemExit"
