"""Prompts in JSON Lines, as HumanEval, SecurityEval, CoderEval, AixBench and SOEval have them."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from wellform.core.errors import WellformError
from wellform.core.text import Snapshot
from wellform.evaluation import json_lines

_NAME_KEYS = ("task_id", "id", "ID")


@dataclass(frozen=True)
class Problem:
    name: str
    prompt: Snapshot
    tests: str = ""
    """Python that raises if the program above it is wrong."""

    @classmethod
    def of(cls, fields: Mapping[str, Any]) -> Self:
        prompt = fields.get("prompt", fields.get("Prompt"))
        if not isinstance(prompt, str):
            raise WellformError('expected an object with a "prompt" string')
        name = next((str(fields[key]) for key in _NAME_KEYS if key in fields), "")
        match fields:
            case {"test": str(test), "entry_point": str(function)}:
                return cls(name, Snapshot.of(prompt), f"\n\n{test}\n\ncheck({function})\n")
        return cls(name, Snapshot.of(prompt))


def read(path: Path) -> list[Problem]:
    if not (problems := list(json_lines.read(path, Problem.of))):
        raise WellformError(f"{path} has no prompts")
    return problems
