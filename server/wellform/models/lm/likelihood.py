"""How likely the model finds lines that it may not have written."""

from collections.abc import Sequence
from threading import Event

import numpy as np

from wellform.core.errors import StoppedError
from wellform.models.lm.cache import shared_length
from wellform.models.lm.prompt import Prompt
from wellform.models.lm.runtime import Logits, Runtime, log_softmax


def line_likelihoods(
    runtime: Runtime, prompt: Prompt, first: Logits, texts: Sequence[str], stop: Event
) -> list[float]:
    """Score each text plus a line end. `prompt` is prefilled, and `first` is its next logits."""
    vocabulary, opening = prompt.vocabulary, log_softmax(first)
    line_ends = vocabulary.starting_with(vocabulary.piece(vocabulary.encode("\n")[-1]))
    room = runtime.context_length - len(prompt.tokens)
    found: dict[str, float] = {}
    previous: list[int] = []
    steps: list[float] = []
    # In order, so that each text is read only from where it parts from the one before.
    for text in sorted(set(texts)):
        if stop.is_set():
            raise StoppedError
        spaced = text.replace("\t", "    ")  # as the prompt is
        tokens = vocabulary.encode(vocabulary.decode(prompt.taken_back) + spaced)[:room]
        shared = max(shared_length(previous, tokens) - 1, 0)
        new = tokens[shared:]
        scores = log_softmax(runtime.forward(new, len(prompt.tokens) + shared, len(new)))
        steps[shared:] = scores[range(len(scores) - 1), tokens[shared + 1 :]].tolist()
        ending = np.logaddexp.reduce(scores[-1, line_ends])
        found[text], previous = float(opening[tokens[0]] + sum(steps) + ending), tokens
    return [found[text] for text in texts]
