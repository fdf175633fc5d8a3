"""HumanEval's single-line infilling (Bavarian et al., 2022): solutions that lack a line."""

from dataclasses import dataclass
from typing import Any, Self

from wellform.core.candidates import Suggestion
from wellform.core.text import Snapshot, apply_edits


@dataclass(frozen=True)
class InfillingTask:
    problem: int
    snapshot: Snapshot
    cursor: int
    """At the start of the empty line, so the indentation is part of the answer."""
    solved: str

    @classmethod
    def of(cls, row: dict[str, Any]) -> Self:
        before, missing, after = row["prompt"], row["canonical_solution"], row["suffix"]
        problem = int(row["task_id"].split("/")[-2])
        solved = f"{before}{missing.rstrip()}\n{after}"
        return cls(problem, Snapshot(f"{before}\n{after}"), len(before), solved)

    def is_solved_by(self, suggestion: Suggestion) -> bool:
        return apply_edits(self.snapshot.text, [suggestion.edit]) == self.solved
