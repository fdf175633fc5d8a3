"""What the filter and the ranking make of suggestions that other models have recorded."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from enum import IntEnum
from typing import Any, TypedDict, cast

from wellform.core.candidates import Candidate, Suggestion
from wellform.core.errors import SourceError
from wellform.core.languages import ProgramChecker, PromptLanguage
from wellform.core.text import apply_edits
from wellform.engine.pipeline import RankingEngine
from wellform.evaluation import recordings
from wellform.evaluation.recordings import Recording
from wellform.evaluation.stopwatch import Stopwatch
from wellform.java.language import Java
from wellform.python.syntax.grammar import compiles

_DEPTH = 10


class Relevance(IntEnum):
    DROPPED = 0
    FLAGGED = 1
    CLEAN = 2
    RIGHT = 3
    """Clean, and passes its tests."""


class RankingResult(TypedDict):
    """The measurements for one prompt."""

    name: str
    compile_as_recorded: int
    """How many suggestions compile, alone or after the prompt."""
    compile_once_cleaned: int
    """How many compile after cleaning, counting those with an empty body."""
    unchecked: int
    relevance: list[Relevance]
    """The relevance of each suggestion, in the model's order."""
    order: list[int]
    tested: bool
    clean_once_repaired: bool
    seconds: dict[str, float]


def ndcg(relevance: Sequence[int]) -> float:
    """Compute NDCG@10 as FRANC does: linear gain, against a list of ten perfect suggestions."""

    def dcg(gains: Sequence[int]) -> float:
        return sum(gain / math.log2(rank + 1) for rank, gain in enumerate(gains[:_DEPTH], 1))

    return dcg(relevance) / dcg([Relevance.RIGHT] * _DEPTH)


def measure(
    engine: RankingEngine, batch: Sequence[Recording], passes: Callable[[str], bool] | None
) -> Iterator[RankingResult]:
    """A duplicate counts like any other suggestion, and only rules repair."""
    left_out = [*engine.settings.disabled_rules, "duplicates"]
    engine = engine.configured(disabled_rules=left_out, repair_methods=["rules"])
    rankings, seconds = _timed_rankings(engine, batch)
    repairs = [_repair(engine, *pair) for pair in zip(batch, rankings, strict=True)]
    lenient = engine.configured(disabled_rules=[*left_out, "empty-bodies"])
    recordings.prepare_batch(lenient, batch)
    programs = {text for each in batch for pair in _programs(each) for text in pair}
    compiling = _compiling(engine.language, programs)
    for each, ranked, (is_clean, repair_seconds) in zip(batch, rankings, repairs, strict=True):
        yield RankingResult(
            name=each.problem.name,
            compile_as_recorded=sum(not compiling.isdisjoint(pair) for pair in _programs(each)),
            compile_once_cleaned=_count_after_cleaning(lenient, each),
            unchecked=sum(bool(suggestion.gaps) for suggestion in ranked),
            relevance=_relevance(each, ranked, passes),
            order=[suggestion.candidate.index for suggestion in ranked],
            tested=bool(passes and each.problem.tests),
            clean_once_repaired=is_clean,
            seconds=seconds | {"repair": repair_seconds},
        )


def _timed_rankings(
    engine: RankingEngine, batch: Sequence[Recording]
) -> tuple[list[list[Suggestion]], dict[str, float]]:
    """Rank each recording, and return the mean seconds per prompt of each phase as well."""
    analysis = Stopwatch()
    timed = replace(engine, checker=cast(ProgramChecker, _TimedChecker(engine.checker, analysis)))
    with Stopwatch() as whole:
        recordings.prepare_batch(engine, batch)
        rankings = [_ranked(timed, each, repair=False) for each in batch]
    filtering = whole.seconds - analysis.seconds
    return rankings, {"filter": filtering / len(batch), "rank": analysis.seconds / len(batch)}


def _repair(
    engine: RankingEngine, each: Recording, ranked: Sequence[Suggestion]
) -> tuple[bool, float]:
    """Return whether the best suggestion is clean after repair, and the seconds repair added."""
    if not ranked or _is_clean(ranked[0]):
        return bool(ranked), 0
    with Stopwatch() as plain:
        _ranked(engine, each, repair=False)
    with Stopwatch() as both:
        repaired = _ranked(engine, each, repair=True)
    return _is_clean(repaired[0]), max(both.seconds - plain.seconds, 0)


def _programs(recording: Recording) -> list[tuple[str, str]]:
    """Each suggestion as a program in two ways: alone, and after the prompt."""
    return [(text, recording.prompt.text + text) for text in recording.texts if text.strip()]


class _TimedChecker:
    """Stands in for a checker, and times its analyzers."""

    def __init__(self, checker: ProgramChecker, stopwatch: Stopwatch) -> None:
        self._checker = checker
        self.analyze = stopwatch(checker.analyze)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._checker, name)


def _ranked(engine: RankingEngine, recording: Recording, *, repair: bool) -> list[Suggestion]:
    try:
        return engine.rank(recording.prompt, recording.texts, repair=repair)
    except SourceError:  # error recovery cannot make the prompt parse
        return []


def _is_clean(suggestion: Suggestion) -> bool:
    return suggestion.score_without_style == 1


def _compiling(language: PromptLanguage, texts: set[str]) -> set[str]:
    if isinstance(language, Java):
        return texts - language.javac.errors(texts).keys()
    return set(filter(compiles, texts))


def _count_after_cleaning(engine: RankingEngine, recording: Recording) -> int:
    site, left_out = engine.language.prompt_site(recording.prompt), engine.settings.rules_left_out
    try:
        return sum(bool(site.clean(Candidate(text), left_out)) for text in recording.texts)
    except SourceError:
        return 0


def _relevance(
    recording: Recording, ranked: Sequence[Suggestion], passes: Callable[[str], bool] | None
) -> list[Relevance]:
    def of(suggestion: Suggestion) -> Relevance:
        if not _is_clean(suggestion):
            return Relevance.FLAGGED
        program = apply_edits(recording.prompt.text, suggestion.edits)
        tests = recording.problem.tests
        return Relevance.RIGHT if passes and tests and passes(program + tests) else Relevance.CLEAN

    kept = {suggestion.candidate.index: of(suggestion) for suggestion in ranked}
    return [kept.get(index, Relevance.DROPPED) for index in range(len(recording.texts))]
