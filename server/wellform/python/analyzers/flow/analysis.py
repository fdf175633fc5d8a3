"""The analysis of one file: every function in it is a place where control may enter."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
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
from wellform.python.semantics.index.names import Index
from wellform.python.semantics.index.symbols import FunctionSymbol
from wellform.python.semantics.index.units import BODY, Location, Unit
from wellform.python.semantics.project import Project
from wellform.python.semantics.routes import Routes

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
    routes = Routes(Index(codebase), library.table)
    waiting = [*_entries(codebase, path), *_handlers_elsewhere(routes, path)]
    for question in waiting:
        if isinstance(question, Invocation) and question.path == path:
            question = replace(question, routes=routes.of(question.function))
        solver.work = allowed = min(left, STEPS_A_FUNCTION + length)
        try:
            summary = solver.solve(question)
            if isinstance(question, Invocation) and question.path != path:
                summary = _added_by_route(solver, routes, question)
        except (OverBudgetError, RecursionError):
            unit = question.function.unit if isinstance(question, Invocation) else None
            analysis.unfinished.append(unit if question.path == path else None)
        else:
            waiting += summary.closures
            analysis.hits += summary.hits
            for key, is_harmless in summary.proofs:
                analysis.proofs[key] = is_harmless and analysis.proofs.get(key, True)
        left -= allowed - solver.work
    return analysis


def _handlers_elsewhere(routes: Routes, path: Path) -> Iterator[Invocation]:
    """Those that are registered here, where the analysis of their own file does not look."""
    for route in routes.registered_in(path):
        handler = route.handler
        if handler and handler.unit.path != path and route not in routes.of(handler):
            yield Invocation(handler, routes=(route,))


def _added_by_route(solver: Solver, routes: Routes, question: Invocation) -> Summary:
    """The hits that a handler has only through a route, as leading from its registration."""
    own = solver.solve(replace(question, routes=routes.of(question.function)))
    known = {(hit.weakness, hit.site) for hit in own.hits}
    added = (hit for hit in solver.solve(question).hits if (hit.weakness, hit.site) not in known)
    start = [route.location for route in question.routes if route.location]
    return Summary(hits=tuple(hit._replace(calls=(*start, *hit.calls)) for hit in added))


def _entries(codebase: Codebase, path: Path) -> Iterator[Question]:
    index = codebase.index(path)
    for key in index.units:
        owner, _, name = key.rpartition(".")
        if name == BODY:
            yield Body(path, owner)
    yield from (Invocation(FunctionSymbol(u)) for u in index.lines if u.name and not u.is_class)
