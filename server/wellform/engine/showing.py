"""The choice to show a part of a suggestion unasked: a logistic regression on named features."""

import math
import re
from collections.abc import Sequence
from keyword import iskeyword

from wellform.core.candidates import Part

_SHORTEST = 4
"""Fewer characters are typed sooner than they are read, but for a name such as `plt` or `os.`."""
_SHORT_NAME = re.compile(r"\w\w[\w.]")
_STRAYS_ONTO_A_LINE = re.compile(r"\S\s*\n\s*@?\w+\Z")

# `make fit` prints these.
WEIGHTS = {
    "constant": 0.75,
    "log_odds": 0.63,
    "log_length": -0.22,
    "goes_on_with_a_word": -0.11,
    "ends_with_a_word": 0.17,
    "in_string": 0.54,
}
CAUTION = 1.6
"""The log-odds by which a part must beat the `confidence` setting. A wrong one distracts."""
_FIRM = 0.95
"""A part is lengthened only while it keeps this share of its probability."""


def features(part: Part, before: str, *, in_string: bool) -> dict[str, float]:
    """`before` is the text up to the part."""
    return {
        "constant": 1,
        "log_odds": _log_odds(part.probability),
        "log_length": math.log(len(part.text)),
        "goes_on_with_a_word": bool(re.fullmatch(r"\w\w", before[-1:] + part.text[0])),
        "ends_with_a_word": bool(re.match(r"\w", part.text[-1])),
        "in_string": in_string,
    }


def is_worth_a_tab(part: Part) -> bool:
    """It is more than a few keys or signs, and does not stop at the first word of another line."""
    text = part.text.strip()
    if len(text) < _SHORTEST:
        return bool(_SHORT_NAME.fullmatch(text)) and not iskeyword(text)
    return bool(re.search(r"\w", text)) and not _STRAYS_ONTO_A_LINE.search(text)


def is_worth_showing(part: Part, before: str, *, in_string: bool, confidence: float) -> bool:
    if part.probability < confidence or not is_worth_a_tab(part):
        return False
    values = features(part, before, in_string=in_string)
    is_right = sum(WEIGHTS[name] * value for name, value in values.items())
    return not confidence or is_right >= _log_odds(confidence) + CAUTION


def preferred(sure: Sequence[Part]) -> list[Part]:
    """Order the parts that are worth showing, given shortest first, from the best choice on.

    A doubtful end puts all of a part at stake. As the next part, it costs only one more Tab.
    """
    firm = [each for each in sure if each.probability >= _FIRM * sure[0].probability]
    return [*reversed(firm), *(each for each in sure if each not in firm)]


def _log_odds(probability: float) -> float:
    probability = min(max(probability, 1e-3), 1 - 1e-3)
    return math.log(probability / (1 - probability))
