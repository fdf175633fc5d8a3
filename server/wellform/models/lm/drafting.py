"""Code repeats itself, so what followed the last few tokens before is likely to follow again.

A pass over several tokens costs little more than one over a single token. A guess is only ever
checked: the text is the one that the model would have written a token at a time.
"""

from collections.abc import Sequence

_GUESSED_BY_MATCH = {6: 7, 3: 3, 2: 2, 1: 1}
"""The longer the match, the more tokens are worth their place in the pass."""


class PromptLookupDrafter:
    def __init__(self, below: Sequence[int], prompt: Sequence[int]) -> None:
        self._known = _as_text([*below, *prompt])

    def after(self, written: Sequence[int]) -> list[int]:
        text = self._known + _as_text(written)
        for size, count in _GUESSED_BY_MATCH.items():
            if (at := text.rfind(text[-size:], 0, -1)) >= 0:
                return list(map(ord, text[at + size : at + size + count]))
        return []


def _as_text(tokens: Sequence[int]) -> str:
    """A character for each token, since strings are quick to search."""
    return "".join(map(chr, tokens))
