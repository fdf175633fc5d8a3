"""Tokenizes the prompt, with its last word taken back for token healing.

A cursor may stand inside what the model knows as one token: `os.pa` is on its way to `os.path`,
which `pa` followed by `th` never spells in training. So the model writes that word again, and
may choose any tokens that begin with it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Self

import numpy as np

from wellform.models.lm.token_index import LONGEST_MATCH
from wellform.models.lm.vocabulary import Tokens, Vocabulary

_MAX_HEALED_TOKENS = 3
_CUT_STEP = 64


@dataclass(frozen=True)
class Prompt:
    vocabulary: Vocabulary
    tokens: list[int]
    taken_back: list[int]
    before: list[int]
    """The tokens of the text up to those, with no markers."""

    @classmethod
    def of(cls, vocabulary: Vocabulary, prefix: str, suffix: str, limit: int) -> Self:
        """Build a prompt of at most `limit` tokens."""
        before, words = vocabulary.encode_words(prefix)
        kept = len(before) - words[-_MAX_HEALED_TOKENS:].count(words[-1]) if before else 0
        while kept > 0 and vocabulary.decode(before[kept:]).startswith("\ufffd"):
            kept -= 1
        opening, closing = list(vocabulary.opening), []
        if vocabulary.infill and suffix.strip():
            prefix_marker, suffix_marker, middle_marker = vocabulary.infill
            marked_suffix = [suffix_marker, *vocabulary.encode(suffix)[: limit // 4]]
            if vocabulary.reads_suffix_first:
                opening, closing = [*opening, *marked_suffix, prefix_marker], [middle_marker]
            else:
                opening, closing = [*opening, prefix_marker], [*marked_suffix, middle_marker]
        # Cutting in steps keeps the start of the prompt, and so the cache, while the user types.
        step = min(_CUT_STEP, limit // 4 + 1)
        excess = max(len(opening) + kept + len(closing) - limit, 0)
        first, last = -(-excess // step) * step, kept // step * step
        # So does the place of the closing markers. The tokens since then start the middle.
        tokens = opening + before[first:last] + closing + before[max(first, last) : kept]
        return cls(vocabulary, tokens or [vocabulary.separator], before[kept:], before[:kept])

    def context(self, written: Sequence[int]) -> list[int]:
        """The last tokens of the text, as many as are ever looked up."""
        return [*self.before[-LONGEST_MATCH:], *written]

    def choices(self, written: Sequence[int]) -> Tokens | None:
        """The tokens that may follow `written`. None once the word has been written again."""
        vocabulary = self.vocabulary
        done = sum(len(vocabulary.piece(token)) for token in written[: len(self.taken_back) + 1])
        pieces = [vocabulary.piece(token) for token in self.taken_back]
        word = "".join(pieces)
        if done >= len(word):
            return None
        # Short of the word's end, a token may stop where the original ones did, or leave the last
        # space of an indent for the next word, as tokenizers do.
        ends = set(accumulate(map(len, pieces)))
        if vocabulary.decode(self.taken_back).endswith(" "):
            ends.add(len(word) - 1)
        shorter = (vocabulary.token(word[done:end]) for end in ends if done < end < len(word))
        known = np.array([token for token in shorter if token is not None], np.int32)
        choices = np.concatenate([vocabulary.starting_with(word[done:]), known])
        return choices if len(choices) else None

    def text_of(self, written: Sequence[int]) -> str:
        """Return the text that `written` adds to the user's."""
        return self.vocabulary.decode(written)[len(self.vocabulary.decode(self.taken_back)) :]
