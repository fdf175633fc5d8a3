"""Mixes the token index into the model's prediction, as a log-linear model over both."""

from collections.abc import Iterator, Sequence

import numpy as np

from wellform.models.lm.runtime import Logits, log_softmax
from wellform.models.lm.token_index import IndexSearch, Matches
from wellform.models.lm.vocabulary import Tokens

# `make fit` prints these. Each row of weights is in the order of `_features`.
MODEL_WEIGHT = 1.02
WEIGHTS = np.array(
    [
        [-0.02, -0.1, 0.5, 0.09, 0.16, 1.4, 1.82],  # in the file
        [-0.03, -0.08, 0.44, 0.11, 0.47, 1.46, 2.41],  # in the project
    ],
    np.float32,
)
_MOST_SURPRISE = 12
SURE = 0.8
"""From here on, where the two disagree, the model is right as often as the index."""
_MARGIN = 0.01


def mixed(
    logits: Logits, search: IndexSearch, context: Sequence[int], sure: float = SURE
) -> Logits:
    """A token that the model gives a probability of `sure` stays first, if only just."""
    scores = log_softmax(logits)
    result = MODEL_WEIGHT * scores
    for (tokens, features), weights in zip(evidence(scores, search, context), WEIGHTS, strict=True):
        result[tokens] += features @ weights
    if np.exp(scores[own := scores.argmax()]) >= sure and result.argmax() != own:
        result[own] = result.max() + _MARGIN
    return result


def evidence(
    scores: Logits, search: IndexSearch, context: Sequence[int]
) -> Iterator[tuple[Tokens, Logits]]:
    """For the file and then the project: the tokens that came next there, with their features."""
    for matches in search.matches(context):
        yield _features(scores, matches)


def _features(scores: Logits, matches: Matches) -> tuple[Tokens, Logits]:
    tokens, first, which, counts = np.unique(
        matches.following, return_index=True, return_inverse=True, return_counts=True
    )
    length = np.log(matches.lengths[first])  # the longest come first
    votes = np.bincount(which, matches.lengths.astype(np.float32) ** 3)
    share = votes / max(votes.sum(), 1)
    surprise = np.minimum(-scores[tokens] / _MOST_SURPRISE, 1)
    columns = [np.ones(len(tokens)), np.log(counts), length, share, share * length]
    columns += [surprise, surprise * share * length]
    return tokens, np.stack(columns, axis=1).astype(np.float32)
