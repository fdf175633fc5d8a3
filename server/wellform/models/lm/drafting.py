"""Speculative decoding: drafts what followed the last few tokens in the prompt or the project.

Code repeats itself, and a pass over several tokens costs little more than a pass over one. The
model verifies each draft, so every token is its own choice.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from wellform.models.lm.prompt import Prompt
from wellform.models.lm.token_index import GAP, IndexSearch, joined, matches_in

_EVEN_ODDS_LENGTH = 2.5
"""After a match of this many tokens, the next one is accepted half of the time."""
_VOTE_POWER = 4


class Drafter:
    def __init__(
        self, prompt: Prompt, below: Sequence[int], search: IndexSearch | None, cost: float
    ) -> None:
        """`cost` is the share that a token adds to a pass. One with a lower chance loses time."""
        self._prompt, self._search = prompt, search
        self._below, self._cost = below, cost

    def after(self, texts: Sequence[Sequence[int]], most: int) -> list[list[int]]:
        """A draft for each text, all as long as the chance that all are accepted makes worthwhile.

        A lone text gets at least one token if there is any, since a pass over two costs no more.
        """
        drafts: list[list[int]] = [[] for _ in texts]
        chance = 1.0
        for length, *guesses in zip(range(most), *map(self._guesses, texts), strict=False):
            chance *= np.prod([own for _, own in guesses])
            if chance < self._cost * len(texts) and (length or len(texts) > 1):
                break
            for draft, (token, _) in zip(drafts, guesses, strict=True):
                draft.append(token)
        return drafts

    def _guesses(self, written: Sequence[int]) -> Iterator[tuple[int, float]]:
        """Yield the tokens that the matches vote for, each with its chance of being accepted."""
        prompt = self._prompt
        if not (context := prompt.context(written)):
            return
        found = [matches_in(joined([self._below, [*prompt.tokens, *written]]), context)]
        found += self._search.matches(context) if self._search else ()
        rows, lengths = map(np.concatenate, zip(*found, strict=True))
        forced = prompt.choices(written)
        alive = np.ones(len(rows), bool) if forced is None else np.isin(rows[:, 0], forced)
        for ahead, column in enumerate(rows.T):
            if not (alive := alive & (column != GAP)).any():
                return
            tokens, which = np.unique(column[alive], return_inverse=True)
            votes = np.bincount(which, (lengths[alive] + ahead) ** _VOTE_POWER)
            token = int(tokens[votes.argmax()])
            alive &= column == token
            length = lengths[alive].max() + ahead
            yield token, votes.max() / votes.sum() * length / (length + _EVEN_ODDS_LENGTH)
