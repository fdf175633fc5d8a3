"""A model's tokens, and the text that they spell."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray
from tokenizers import AddedToken, Tokenizer

Tokens = NDArray[np.int32]

_MARKER = re.compile(r"<[^\n]+>")
_INFILL_SPELLINGS = (
    ("<|fim_prefix|>", "<|fim_suffix|>", "<|fim_middle|>"),  # Qwen2.5-Coder
    ("<fim_prefix>", "<fim_suffix>", "<fim_middle>"),  # StarCoder, Mellum
    ("<\uff5cfim▁begin\uff5c>", "<\uff5cfim▁hole\uff5c>", "<\uff5cfim▁end\uff5c>"),  # DeepSeek
)
_DEEPSEEK_OPENING = "<\uff5cbegin▁of▁sentence\uff5c>"
"""transformers puts it before every text, though `tokenizer.json` does not say so."""


class Vocabulary:
    def __init__(self, tokenizer: Tokenizer, model: str = "") -> None:
        """`model` is the model's name or folder."""
        markers = {
            added.content: token
            for token, added in tokenizer.get_added_tokens_decoder().items()
            if added.special or _MARKER.fullmatch(added.content)
        }
        # A user's file that spells out a marker means the text.
        tokenizer.add_special_tokens([AddedToken(marker, special=True) for marker in markers])
        tokenizer.encode_special_tokens = True
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self._tokenizer = tokenizer
        self._ids: dict[str, int] = tokenizer.get_vocab()
        self._pieces = sorted(self._ids.keys() - markers.keys())
        self._in_order = np.array([self._ids[piece] for piece in self._pieces], np.int32)
        self._anchor = self.encode("a")
        self.encode_words = lru_cache(4)(self._encode_words)  # a request asks several times
        self.spelling = cache(lambda token: self.decode([token]))
        """The text of one token."""

        self.size = max(self._ids.values()) + 1
        self.stops = frozenset(markers.values())
        """A marker of any kind means that the model has left the code."""
        self.opening: list[int] = tokenizer.encode("").ids[:1]
        """What the model expects every text to start with, if anything."""
        if _DEEPSEEK_OPENING in markers:
            self.opening = [markers[_DEEPSEEK_OPENING]]
        self.separator = markers.get("<|endoftext|>", min(self.stops, default=self._anchor[0]))
        """Stands for "no text yet", since a model needs a token to start from."""
        spelled = ([markers.get(marker, -1) for marker in three] for three in _INFILL_SPELLINGS)
        self.infill = next((tokens for tokens in spelled if -1 not in tokens), None)
        """The markers of prefix, suffix and middle, in a model that can fill in the middle."""
        self.reads_suffix_first = "mellum" in model.lower()
        """Only its name tells such a model from StarCoder, whose markers it shares."""

    def encode(self, text: str) -> list[int]:
        return self._encode_words(text)[0]

    def _encode_words(self, text: str) -> tuple[list[int], list[int | None]]:
        """Return the tokens, and for each the index of its word."""
        encoding = self._tokenizer.encode(text, add_special_tokens=False)
        return encoding.ids, encoding.word_ids

    def decode(self, tokens: Sequence[int]) -> str:
        """Return the text, which ends in U+FFFD if the tokens stop inside a character."""
        # Some tokenizers drop a leading space, so the tokens must not come first.
        text: str = self._tokenizer.decode([*self._anchor, *tokens])
        return text[text.index("a") + 1 :]

    def piece(self, token: int) -> str:
        """Return the tokenizer's own spelling of `token`, in which a byte may be a character."""
        return str(self._tokenizer.id_to_token(token))

    def token(self, piece: str) -> int | None:
        return self._ids.get(piece)

    def starting_with(self, piece: str) -> Tokens:
        start = bisect_left(self._pieces, piece)
        stop = bisect_left(self._pieces, piece + "\U0010ffff")
        return self._in_order[start:stop]
