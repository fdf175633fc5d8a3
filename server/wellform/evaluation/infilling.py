"""HumanEval's single-line infilling (Bavarian et al., 2022): solutions that lack a line."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from wellform.core.candidates import Suggestion
from wellform.core.errors import WellformError
from wellform.core.text import Snapshot, apply_edits
from wellform.evaluation.json_lines import numbered_lines


@dataclass(frozen=True)
class Task:
    problem: int
    snapshot: Snapshot
    cursor: int
    """At the start of the empty line, so the indentation is part of the answer."""
    solved: str

    @classmethod
    def parse(cls, line: bytes) -> Self:
        row = json.loads(line)
        before, missing, after = row["prompt"], row["canonical_solution"], row["suffix"]
        problem = int(row["task_id"].split("/")[-2])
        solved = f"{before}{missing.rstrip()}\n{after}"
        return cls(problem, Snapshot(f"{before}\n{after}"), len(before), solved)

    def is_solved_by(self, suggestion: Suggestion) -> bool:
        return apply_edits(self.snapshot.text, [suggestion.edit]) == self.solved


def read(path: Path) -> list[Task]:
    tasks = []
    for number, line in numbered_lines(path):
        try:
            tasks.append(Task.parse(line))
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise WellformError(f"{path}:{number}: not an infilling task: {error!r}") from None
    return tasks
