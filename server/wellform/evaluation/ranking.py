"""What the filter and the ranking make of suggestions that other models have recorded."""

import math
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypedDict, cast

from wellform.core.candidates import Candidate, Suggestion
from wellform.core.errors import SourceError
from wellform.core.findings import Factor, Program, Report
from wellform.core.protocols import Language
from wellform.core.text import apply_edits
from wellform.engine.pipeline import Engine
from wellform.evaluation import recordings
from wellform.evaluation.recordings import Recording
from wellform.java.language import Java
from wellform.python.grammar import syntax_error

_DEPTH = 10
_BEST_RELEVANCE = 3


class Result(TypedDict):
    """Of one prompt."""

    name: str
    compile_as_recorded: int
    compile_once_cleaned: int
    """Empty bodies included."""
    relevance: list[int]
    """In the model's order: 0 dropped, 1 flagged, 2 free of findings, 3 passes its tests too."""
    order: list[int]
    tested: bool
    clean_once_repaired: bool
    seconds: dict[str, float]


def ndcg(relevance: Sequence[int]) -> float:
    """At 10, as FRANC has it: linear gain, against a list of ten perfect suggestions."""

    def dcg(gains: Sequence[int]) -> float:
        return sum(gain / math.log2(rank + 1) for rank, gain in enumerate(gains[:_DEPTH], 1))

    return dcg(relevance) / dcg([_BEST_RELEVANCE] * _DEPTH)


def measure(
    engine: Engine, batch: Sequence[Recording], passes: Callable[[str], bool] | None
) -> Iterator[Result]:
    """A duplicate counts like any other suggestion, and only rules repair."""
    left_out = [*engine.settings.disabled_rules, "duplicates"]
    engine = engine.configured(disabled_rules=left_out, repair_methods=["rules"])
    stopwatch = _Stopwatch(engine.language)
    timed, started = replace(engine, language=cast(Language, stopwatch)), time.perf_counter()
    recordings.announce(engine, batch)
    rankings = [_ranked(timed, each, repair=False) for each in batch]
    whole = time.perf_counter() - started
    seconds = {"filter": whole - stopwatch.seconds, "rank": stopwatch.seconds}
    # Repairing starts from the texts, so it costs what it takes beyond ranking them.
    repaired, seconds["repair"] = [], 0.0
    for each, ranked in zip(batch, rankings, strict=True):
        if ranked and not _is_clean(ranked[0]):
            plain, _ = _seconds(engine, each, repair=False)
            both, ranked = _seconds(engine, each, repair=True)
            seconds["repair"] += max(both - plain, 0)
        repaired.append(bool(ranked) and _is_clean(ranked[0]))
    lenient = engine.configured(disabled_rules=[*left_out, "empty-bodies"])
    recordings.announce(lenient, batch)
    whole_programs = _compiling(engine.language, {text for each in batch for text in each.texts})
    for each, ranked, is_clean in zip(batch, rankings, repaired, strict=True):
        yield Result(
            name=each.problem.name,
            compile_as_recorded=sum(text in whole_programs for text in each.texts),
            compile_once_cleaned=_survivors(lenient, each),
            relevance=_relevance(each, ranked, passes),
            order=[suggestion.candidate.index for suggestion in ranked],
            tested=bool(passes and each.problem.tests),
            clean_once_repaired=is_clean,
            seconds={phase: spent / len(batch) for phase, spent in seconds.items()},
        )


class _Stopwatch:
    """Stands in for a language, and times its analyzers."""

    def __init__(self, language: Language) -> None:
        self._language = language
        self.seconds = 0.0

    def analyze(self, programs: Sequence[Program], factors: Collection[Factor]) -> list[Report]:
        started = time.perf_counter()
        reports = self._language.analyze(programs, factors)
        self.seconds += time.perf_counter() - started
        return reports

    def __getattr__(self, name: str) -> Any:
        return getattr(self._language, name)


def _ranked(engine: Engine, recording: Recording, *, repair: bool) -> list[Suggestion]:
    try:
        return engine.rank(recording.prompt, recording.texts, repair=repair)
    except SourceError:  # the prompt is beyond mending
        return []


def _seconds(engine: Engine, each: Recording, *, repair: bool) -> tuple[float, list[Suggestion]]:
    started = time.perf_counter()
    ranked = _ranked(engine, each, repair=repair)
    return time.perf_counter() - started, ranked


def _is_clean(suggestion: Suggestion) -> bool:
    return suggestion.substance == 1


def _compiling(language: Language, texts: set[str]) -> set[str]:
    texts = set(filter(str.strip, texts))
    if isinstance(language, Java):
        return texts - language.javac.errors(texts).keys()
    return set(filter(_is_python, texts))


def _is_python(text: str) -> bool:
    try:
        return syntax_error(text) is None
    except SourceError:
        return False


def _survivors(engine: Engine, recording: Recording) -> int:
    site, left_out = engine.language.prompt_site(recording.prompt), engine.settings.rules_left_out
    try:
        return sum(bool(site.clean(Candidate(text), left_out)) for text in recording.texts)
    except SourceError:
        return 0


def _relevance(
    recording: Recording, ranked: Sequence[Suggestion], passes: Callable[[str], bool] | None
) -> list[int]:
    relevance, tests = [0] * len(recording.texts), recording.problem.tests
    for suggestion in ranked:
        program = apply_edits(recording.prompt.text, suggestion.edits)
        is_right = _is_clean(suggestion) and passes and tests and passes(program + tests)
        relevance[suggestion.candidate.index] = 1 + _is_clean(suggestion) + bool(is_right)
    return relevance
