"""The analysis of one file: every function in it is a place where control may enter."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from wellform.python.analyzers.flow.interpreter.questions import answer
from wellform.python.analyzers.flow.library import Library
from wellform.python.analyzers.flow.summaries import (
    Body,
    Hit,
    Invocation,
    OverBudgetError,
    Question,
    Solver,
    Summary,
)
from wellform.python.semantics.index.codebase import Codebase
from wellform.python.semantics.index.symbols import FunctionSymbol
from wellform.python.semantics.index.units import BODY, Location, Unit
from wellform.python.semantics.project import Project

STEPS_A_FUNCTION = 60_000
"""Statements and calls, its callees' included, that one function may take. About two seconds."""
_STEPS_A_FILE = 4 * STEPS_A_FUNCTION
_MORE_STEPS_A_CHARACTER = 1


@dataclass
class Analysis:
    codebase: Codebase
    hits: list[Hit] = field(default_factory=list)
    proofs: dict[tuple[str, Location], bool] = field(default_factory=dict)
    unfinished: list[Unit | None] = field(default_factory=list)
    """The functions that went over the budget. None stands for code outside any."""


def analyze(project: Project, library: Library, path: Path, text: str) -> Analysis:
    codebase, length = Codebase(project, path, text), _MORE_STEPS_A_CHARACTER * len(text)
    analysis, left = Analysis(codebase), _STEPS_A_FILE + length

    def compute(question: Question) -> Summary:
        return answer(solver, library, question)

    solver = Solver(codebase, project.facts, library.table.digest, compute)
    waiting = list(_entries(codebase, path))
    for question in waiting:
        solver.work = allowed = min(left, STEPS_A_FUNCTION + length)
        try:
            summary = solver.solve(question)
        except (OverBudgetError, RecursionError):
            analysis.unfinished.append(
                question.function.unit if isinstance(question, Invocation) else None
            )
        else:
            waiting += summary.closures
            analysis.hits += summary.hits
            for key, is_harmless in summary.proofs:
                analysis.proofs[key] = is_harmless and analysis.proofs.get(key, True)
        left -= allowed - solver.work
    return analysis


def _entries(codebase: Codebase, path: Path) -> Iterator[Question]:
    index = codebase.index(path)
    for key in index.units:
        owner, _, name = key.rpartition(".")
        if name == BODY:
            yield Body(path, owner)
    yield from (Invocation(FunctionSymbol(u)) for u in index.lines if u.name and not u.is_class)
