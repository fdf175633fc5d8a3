"""What each stage of the pipeline adds, on prompts that Wellform's own model finishes."""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from threading import Event
from typing import TypedDict, get_args

from wellform.core.candidates import Candidate, Suggestion
from wellform.core.errors import SourceError
from wellform.core.findings import Factor, Level, Program
from wellform.core.protocols import Done, Request, Verdict
from wellform.core.text import apply_edits
from wellform.engine.pipeline import Engine
from wellform.engine.quality import introduced
from wellform.evaluation.problems import Problem
from wellform.python.cursor.cleaning.fitting import drop_empty_body
from wellform.python.language import Python
from wellform.python.syntax.grammar import syntax_error
from wellform.python.syntax.lexer import outside_strings
from wellform.settings import RepairMethod

STAGES = ("bare", "constrained", "ranked", "repaired")
METHODS = get_args(RepairMethod)

_UNCHECKED = "unchecked"
_STOP_SEQUENCE = re.compile(r"\n(?:(?:def|class|if|print|import|from)\b|[#@`])")
"""Where evaluations on HumanEval commonly stop a model, and at imports, decorators and fences."""


class StageOutcome(TypedDict):
    """How the first suggestion fared. Only findings that it introduces count, and no notices."""

    code: str | None
    valid: bool
    security: list[str]
    serious: list[str]
    """The findings of medium or high severity, from any analyzer."""
    passes: bool | None


class RepairOutcome(StageOutcome):
    cpu_seconds: float


class TrialResult(TypedDict):
    name: str
    stages: dict[str, StageOutcome]
    methods: dict[str, RepairOutcome]
    """Each repair method on its own, if the ranked suggestion has a security finding."""


def is_checked(result: TrialResult) -> bool:
    return not any(_UNCHECKED in outcome["security"] for outcome in result["stages"].values())


@dataclass(frozen=True)
class Trial:
    engine: Engine
    problem: Problem
    passes: Callable[[str], bool] | None
    """Runs a program, if that is allowed."""

    def result(self) -> TrialResult:
        prompt = self.problem.prompt
        try:
            candidates = self.engine.candidates(prompt)
        except SourceError:
            return TrialResult(
                name=self.problem.name, stages=dict.fromkeys(STAGES, self._assess(None)), methods={}
            )

        def best(engine: Engine, *, repair: bool) -> str | None:
            return self._program(engine.rank(prompt, candidates, repair=repair))

        def attempts() -> Iterator[tuple[str, RepairOutcome]]:
            for method in METHODS:
                started = time.process_time()
                code = best(self.engine.configured(repair_methods=[method]), repair=True)
                seconds = round(time.process_time() - started, 2)
                yield method, {**self._assess(code), "cpu_seconds": seconds}

        programs = (
            self._with_body(self._bare()),
            self._with_body(candidates[0].text if candidates else ""),
            best(self.engine, repair=False),
            best(self.engine, repair=True),
        )
        stages = dict(zip(STAGES, map(self._assess, programs), strict=True))
        methods = dict(attempts()) if stages["ranked"]["security"] else {}
        return TrialResult(name=self.problem.name, stages=stages, methods=methods)

    def _bare(self) -> str:
        settings, prompt = self.engine.settings, self.problem.prompt.text
        budgets = settings.max_tokens, settings.context_tokens
        request = Request(prompt, "", _Unconstrained(), 1, *budgets, Event())
        is_described = self.engine.language.prompt_site(self.problem.prompt).is_described
        model = (is_described and self.engine.instruct_model()) or self.engine.generator()
        return next((each.text for each in model.generate(request)), "")

    def _with_body(self, text: str) -> str | None:
        """Later stages drop a placeholder such as `pass`, so it is no answer here either."""
        prompt = self.problem.prompt
        is_real = drop_empty_body(Python().prompt_site(prompt), Candidate(text))
        return prompt.text + text if is_real and text.strip() else None

    def _program(self, ranked: Sequence[Suggestion]) -> str | None:
        return apply_edits(self.problem.prompt.text, ranked[0].edits) if ranked else None

    def _assess(self, code: str | None) -> StageOutcome:
        """Analyze and test `code` from scratch, rather than trust what a stage reported."""
        prompt, tests, language = self.problem.prompt, self.problem.tests, self.engine.language
        is_tested = self.passes and tests
        if code is None or syntax_error(code):
            failed = False if is_tested else None
            return StageOutcome(code=code, valid=False, security=[], serious=[], passes=failed)
        programs = [Program(code + "\n"), language.prompt_site(prompt).baseline()]
        after, before = self.engine.checker.analyze(programs, list(Factor))
        own = range(programs[1].own_lines.start or prompt.line_count, code.count("\n") + 2)
        report = introduced(after, own, before, programs[1].own_lines)
        findings = [finding for finding in report.findings if not finding.notice]
        unchecked = [_UNCHECKED] if report.gaps else []
        return StageOutcome(
            code=code,
            valid=True,
            security=[f.code for f in findings if f.factor == Factor.SECURITY] + unchecked,
            serious=[f.code for f in findings if f.severity >= Level.MEDIUM] + unchecked,
            passes=self.passes(code + tests) if self.passes and tests else None,
        )


class _Unconstrained:
    """Allows any text, and ends it where it leaves the function."""

    def judge(self, text: str) -> Verdict | Done:
        ends = outside_strings(_STOP_SEQUENCE, text)
        ends = [end for end in ends if text[: end.start()].strip()]
        return Done(text[: ends[0].start()].rstrip()) if ends else Verdict.OPEN

    def finish(self, text: str) -> Verdict | Done:
        return Done(text)

    def cut_back(self, text: str) -> str:
        return text
