"""The n-gram overlap between pieces of code."""

import re
from collections import Counter
from collections.abc import Sequence

_TOKEN = re.compile(r"\w+|\S")
_LONGEST_GRAM = 4
# Leaving out what the others say is worse than saying more.
_WEIGHT_OF_RECALL = 0.85

Grams = Counter[tuple[str, ...]]


def agreements(
    codes: Sequence[str], references: Sequence[str], weights: Sequence[float]
) -> list[float]:
    """For each code, the weighted mean of its F-score against each reference, from 0 to 1."""
    others = list(zip(map(_grams, references), weights, strict=True))
    return [
        sum(weight * _f_score(own, other) for other, weight in others) / sum(weights)
        for own in map(_grams, codes)
    ]


def tokens(code: str) -> list[str]:
    return _TOKEN.findall(code.replace('"', "'"))


def grams(words: Sequence[str], size: int) -> Grams:
    return Counter(tuple(words[at : at + size]) for at in range(len(words) - size + 1))


def _grams(code: str) -> Grams:
    words = tokens(code)
    return sum((grams(words, size) for size in range(1, _LONGEST_GRAM + 1)), Grams())


def _f_score(own: Grams, other: Grams) -> float:
    size = (1 - _WEIGHT_OF_RECALL) * own.total() + _WEIGHT_OF_RECALL * other.total()
    return (own & other).total() / size if size else 0.0
