"""CoNaLa's metrics (Yin et al., 2018): corpus BLEU-4 without smoothing, and exact match."""

import math
import re
from collections.abc import Sequence

from wellform.engine.agreement import grams

_ORDERS = range(1, 5)


def tokens(code: str) -> list[str]:
    spaced = re.sub(r"([a-z])([A-Z])", r"\1 \2", re.sub(r"([^A-Za-z0-9_])", r" \1 ", code))
    return re.sub("['\"]", "`", spaced).split()


def bleu(references: Sequence[str], answers: Sequence[str]) -> float:
    """Return the corpus BLEU-4, from 0 to 100."""
    pairs = [(tokens(a), tokens(b)) for a, b in zip(references, answers, strict=True)]
    log_precision = 0.0
    for order in _ORDERS:
        counts = [(grams(reference, order), grams(answer, order)) for reference, answer in pairs]
        if not (matched := sum((wanted & written).total() for wanted, written in counts)):
            return 0.0
        log_precision += math.log(matched / sum(written.total() for _, written in counts))
    ratio = sum(len(reference) for reference, _ in pairs) / sum(len(answer) for _, answer in pairs)
    return 100 * math.exp(log_precision / len(_ORDERS) + min(1 - ratio, 0))


def is_exact(reference: str, answer: str) -> bool:
    return tokens(reference) == tokens(answer)
