"""JSON Lines of prompts, each with the suggestions that some model made for it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, Self, TypeVar

from wellform.core.errors import WellformError
from wellform.core.text import Snapshot
from wellform.engine.pipeline import RankingEngine
from wellform.evaluation.problems import Problem
from wellform.java.language import Java

T = TypeVar("T")

_JAVA_BATCH = 100


@dataclass(frozen=True)
class Recording:
    fields: dict[str, Any]
    """The whole line, with whatever else its maker put there."""
    problem: Problem
    texts: list[str]

    @classmethod
    def of(cls, fields: dict[str, Any]) -> Self:
        match fields:
            case {"prompt": str(), "suggestions": list(suggestions)}:
                return cls(fields, Problem.of(fields), list(map(_text, suggestions)))
        raise WellformError('expected an object with a "prompt" string and a "suggestions" list')

    @property
    def prompt(self) -> Snapshot:
        return self.problem.prompt


def _text(suggestion: object) -> str:
    match suggestion:
        case str(text) | {"generated_text": str(text)}:
            return text
        case None | {"generated_text": None}:  # how some services record an empty reply
            return ""
    raise WellformError(
        'a suggestion must be a string, or an object with a "generated_text" string'
    )


def batches(engine: RankingEngine, items: Iterable[T]) -> Iterator[list[T]]:
    """Batch items for Java, whose tools take seconds to start. Python gets them one at a time."""
    size, rest = _JAVA_BATCH if isinstance(engine.language, Java) else 1, iter(items)
    return iter(lambda: list(islice(rest, size)), [])


def prepare_batch(engine: RankingEngine, batch: Iterable[Recording]) -> None:
    """Tell Java's tools what is about to be ranked, so that they start once for the batch."""
    if isinstance(engine.language, Java):
        pairs = ((each.prompt, each.texts) for each in batch)
        engine.language.expect(pairs, engine.settings.rules_left_out)
