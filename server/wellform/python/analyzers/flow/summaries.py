"""Questions about the code, and their answers: computed on demand, and kept until an edit.

Questions and answers are plain data: they mean the same in another process.
"""

import sys
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from wellform.embedded.context import Attack
from wellform.python.analyzers.flow.domain.evidence import Checks
from wellform.python.analyzers.flow.domain.taints import Store, Taint
from wellform.python.analyzers.flow.domain.values import NOTHING, UNKNOWN, Value, mixed
from wellform.python.facts import Facts
from wellform.python.semantics.index.codebase import Codebase, Reads
from wellform.python.semantics.index.symbols import FunctionSymbol
from wellform.python.semantics.index.units import Location, Unit
from wellform.python.semantics.registrations import Route

_STACK_TO_SPARE = 300
"""With fewer frames left, a question is answered from the top, and those above it asked again."""

Variables = tuple[tuple[str, Value], ...]


@dataclass(frozen=True, slots=True)
class Invocation:
    """What a function does."""

    function: FunctionSymbol
    variables: Variables = ()
    """Its arguments, and what it has captured. Their taints are placeholders."""
    depth: int = 0
    """How many calls the arguments have come through, up to a limit. 0 if the caller is unknown."""
    is_shallow: bool = False
    """It does not ask what is `Written`. That keeps a question from leading back to itself."""
    routes: tuple[Route, ...] = ()
    """Those by which a framework calls it."""

    @property
    def is_generic(self) -> bool:
        return not self.depth

    @property
    def path(self) -> Path:
        return self.function.unit.path


@dataclass(frozen=True, slots=True)
class Body:
    """What the statements of a module or a class do."""

    path: Path
    owner: str


@dataclass(frozen=True, slots=True)
class Block:
    """The variables that one long statement of a module or a class leaves, such as an `if`."""

    unit: Unit

    @property
    def path(self) -> Path:
        return self.unit.path


@dataclass(frozen=True, slots=True)
class Global:
    path: Path
    name: str


@dataclass(frozen=True, slots=True)
class Member:
    """An attribute that a class or its instances have, inherited or not."""

    path: Path
    owner: str
    name: str
    is_inherited_only: bool = False


@dataclass(frozen=True, slots=True)
class Written:
    """What functions store in a global, or methods in an attribute of their `owner`."""

    path: Path
    owner: str
    name: str
    is_of_class: bool = False
    """It is read on the class, which does not have what was stored on an instance."""


@dataclass(frozen=True, slots=True)
class TemplateQuestion:
    """One that `templates/` answers, for a view in the file at `path`."""

    path: Path


CodeQuestion = Invocation | Body | Block | Global | Member | Written
Question = CodeQuestion | TemplateQuestion

UNREAD = "it renders "
"""Starts the `weakness` of a hit where data gets to a template that cannot be followed."""


class Hit(NamedTuple):
    weakness: str
    """Its name in `WEAKNESSES`."""
    site: Location
    taint: Taint | None = None
    calls: tuple[Location, ...] = ()
    """Those that lead to the sink, outermost first."""
    attack: Attack | None = None
    store: Store | None = None
    """Where the data is stored. A hit that is only that write names no weakness."""


@dataclass(frozen=True, slots=True)
class Summary:
    result: Value = UNKNOWN
    returns: bool = True
    variables: Variables = ()
    """Those that outlive the call, as it leaves them."""
    checks: Checks = ()
    """What has been shown by the time that it returns."""
    raised: Value | None = None
    hits: tuple[Hit, ...] = ()
    proofs: tuple[tuple[tuple[str, Location], bool], ...] = ()
    """For a weakness and a place, whether all that gets there was shown to be harmless."""
    closures: tuple[Invocation, ...] = ()
    """Its nested functions, which others may call."""
    cost: int = 0
    """Its steps, with those of the calls that were followed with arguments, cached or not."""
    is_known: bool = True
    """False if nothing can be learned from the code, as for an abstract method."""


IN_PROGRESS = Summary(is_known=False)
"""The answer to a question that leads back to itself."""


class _Answer(NamedTuple):
    summary: Summary
    reads: Reads
    assumptions: frozenset[Question]
    """With any of these, it holds only until the recursion has been solved."""


_NONE = frozenset[Question]()


class OverBudgetError(Exception):
    """A function takes too many steps to be read in detail."""


class _TooDeepError(Exception):
    def __init__(self, question: Question) -> None:
        self.question = question


class Solver:
    """Serves one analysis of one file. `compute` is told whether to be coarse."""

    def __init__(
        self,
        codebase: Codebase,
        facts: Facts,
        scope: Hashable,
        compute: Callable[[Question, bool], Summary],
    ) -> None:
        self.codebase, self._facts, self._scope, self._compute = codebase, facts, scope, compute
        self._known: dict[Question, _Answer] = {}
        self._active: dict[Question, list[Question]] = {}
        """For each, the answers that rest on what it was assumed to do."""
        self._suspended: list[Question] = []
        """Those that wait for an answer which was too deep in the stack."""
        self._assumed: dict[Question, Summary] = {}
        """What each recursive call that is in progress has been taken to do. One inside another
        keeps that until the entry is done, so that it does not start from nothing in each pass."""
        self._assumptions: list[set[Question]] = []
        """For each computation under way, the recursive calls that it rests on."""

    def solve(self, question: Question) -> Summary:
        """Answer a question from the top."""
        try:
            while True:
                try:
                    summary = self._answer(question).summary
                except _TooDeepError as error:
                    self._suspended.append(question)
                    question = error.question
                else:
                    if not self._suspended:
                        return summary
                    question = self._suspended.pop()
                self._assumed.clear()
        finally:
            self._suspended.clear()
            self._assumed.clear()

    def files_read(self, solved: Question) -> set[Path]:
        """Those on which the answer to a question rests."""
        reads = self._known[solved].reads.overall
        return {each.path for each in reads if each.question == "digest"}

    def ask(self, question: Question) -> Summary:
        """Answer a question for the one in hand, which then depends on it."""
        if self._suspended and question in self._suspended:
            return IN_PROGRESS
        if question not in self._active:
            answer = self._answer(question)
            self.codebase.inherit(answer.reads)
            self._assumptions[-1] |= answer.assumptions
            return answer.summary
        if isinstance(question, Invocation) and not question.is_generic:
            self._assumptions[-1].add(question)
            return self._assumed.setdefault(question, Summary(NOTHING))
        return IN_PROGRESS

    def _answer(self, question: Question) -> _Answer:
        """The first answer is kept beside the latest, since a fix is tried and then taken back."""
        answer = self._known.get(question)
        if answer is None:
            kept: tuple[_Answer, ...] = self._facts.recall(key := (self._scope, question)) or ()
            answer = next((each for each in kept if self.codebase.is_current(each.reads)), None)
            if answer is None:
                answer = self._computed(question)
                for outer in answer.assumptions:
                    self._active[outer].append(question)
                if not answer.assumptions:
                    kept = answer, *kept[-1:]
                    self._facts.keep(key, kept, sum(map(_size, kept)))
            self._known[question] = answer
        return answer

    def _computed(self, question: Question) -> _Answer:
        if self._assumptions and _is_stack_deep():
            raise _TooDeepError(question)
        self._active[question] = []
        self._assumptions.append(assumptions := set[Question]())
        try:
            with self.codebase.recording(question.path) as reads:
                summary = self._fixed_point(question)
            if outer_heads := frozenset(assumptions - {question}):
                self._hand_over(question, outer_heads)
            return _Answer(summary, reads, outer_heads or _NONE)
        finally:
            self._assumptions.pop()
            if not assumptions - {question}:
                self._assumed.pop(question, None)
            self._forget(self._active.pop(question))

    def _hand_over(self, head: Question, outer_heads: frozenset[Question]) -> None:
        """Keep what rested on `head` for the recursion around it, or time would be exponential."""
        while resting := self._active[head]:
            if answer := self._known.get(question := resting.pop()):
                left = answer.assumptions - {head} | outer_heads
                self._known[question] = answer._replace(assumptions=left)
                for each in outer_heads - answer.assumptions:
                    self._active[each].append(question)

    def _in_budget(self, question: Question) -> Summary:
        try:
            return self._compute(question, False)
        except OverBudgetError:
            return self._compute(question, True)

    def _fixed_point(self, question: Question) -> Summary:
        """Compute a recursive function again, until it returns nothing that was not assumed."""
        while True:
            summary, assumed = self._in_budget(question), self._assumed.get(question)
            if assumed is None:
                return summary
            either = mixed([assumed.result, summary.result, UNKNOWN])
            if _dangers(either) == _dangers(assumed.result):
                return summary
            self._assumed[question] = Summary(either)
            self._forget(self._active[question])

    def _forget(self, questions: list[Question]) -> None:
        while questions:
            self._known.pop(questions.pop(), None)


def _is_stack_deep() -> bool:
    try:
        return bool(sys._getframe(sys.getrecursionlimit() - _STACK_TO_SPARE))
    except ValueError:
        return False


def _dangers(value: Value) -> tuple[object, ...]:
    """Enough of a result to tell whether it has grown."""
    return value.doubt, {(taint.name[0], *taint[1:5]) for taint in value.taints}


def _size(answer: _Answer) -> int:
    summary, reads, _ = answer
    records = len(summary.hits) + len(summary.variables) + len(summary.closures)
    return 1000 + 1000 * records + 120 * len(summary.proofs) + reads.size
