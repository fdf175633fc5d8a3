"""Speculative decoding by prompt lookup: drafts what followed the last few tokens earlier on.

Code repeats itself, and a pass over several tokens costs little more than a pass over one. The
model verifies each draft, so the text is the one that it would have written a token at a time.
"""

from collections.abc import Sequence

_DRAFT_LENGTH_BY_MATCH = {6: 7, 3: 3, 2: 2, 1: 1}
"""How many tokens to draft, by the length of the match. A longer match earns more."""


class PromptLookupDrafter:
    def __init__(self, below: Sequence[int], prompt: Sequence[int]) -> None:
        self._known = _as_text([*below, *prompt])

    def after(self, written: Sequence[int]) -> list[int]:
        text = self._known + _as_text(written)
        for size, count in _DRAFT_LENGTH_BY_MATCH.items():
            if (at := text.rfind(text[-size:], 0, -1)) >= 0:
                return list(map(ord, text[at + size : at + size + count]))
        return []


def _as_text(tokens: Sequence[int]) -> str:
    """Encode each token as one character, since strings are quick to search."""
    return "".join(map(chr, tokens))
