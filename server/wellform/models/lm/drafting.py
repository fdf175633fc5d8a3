"""Speculative decoding: drafts what followed the last few tokens in the prompt or the project.

Code repeats itself, and a pass over several tokens costs little more than a pass over one. The
model verifies each draft, so every token is its own choice.
"""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from wellform.models.lm.prompt import Prompt
from wellform.models.lm.token_index import GAP, IndexSearch, joined, matches_in

_EVEN_ODDS_LENGTH = 2.5
"""After a match of this many tokens, the next one is accepted half of the time."""
_VOTE_POWER = 4


class Drafter:
    def __init__(self, prompt: Prompt, below: Sequence[int], search: IndexSearch | None) -> None:
        self._prompt, self._below, self._search = prompt, below, search

    def after(
        self, written: Sequence[int], others: Sequence[Sequence[int]], room: range, cost: float
    ) -> list[int]:
        """A draft with a length in `room`, that goes on while a token's chance is worth its cost.

        `cost` is the share that a token adds to a pass. `others` are the other hypotheses, which
        a departure tends to rejoin.
        """
        draft: list[int] = []
        chance = 1.0
        for token, own in islice(self._guesses(written, others), room.stop - 1):
            if (chance := chance * own) < cost and len(draft) >= room.start:
                break
            draft.append(token)
        return draft

    def _guesses(
        self, written: Sequence[int], others: Sequence[Sequence[int]]
    ) -> Iterator[tuple[int, float]]:
        """Yield the tokens that the matches vote for, each with its chance of being accepted."""
        prompt = self._prompt
        if not (context := prompt.context(written)):
            return
        found = [matches_in(joined([self._below, [*prompt.tokens, *written], *others]), context)]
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
