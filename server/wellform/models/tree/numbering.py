"""Turns sentences, symbols and places in the grammar into the numbers that the network takes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from wellform.models.tree.architecture import Architecture, Blueprint
from wellform.models.tree.lexicon import START, Lexicon
from wellform.transitions.notation import Notation, readings
from wellform.transitions.substitution import PLACEHOLDERS, Sentence
from wellform.transitions.token_notation import TokenNotation
from wellform.transitions.tree_notation import TreeNotation

_MAX_PIECES = 96
_MAX_WORD_PIECES = 6


@dataclass(frozen=True)
class NumberedSentence:
    """A sentence as the network reads it."""

    pieces: list[int]
    copies: list[str | None]
    """The symbol that each of the pointer's choices writes."""


class Words:
    """The pieces of a BiLSTM: whole words."""

    opening, closing, _rare = range(3)

    def __init__(self, known: Sequence[str]) -> None:
        self._numbers = {word: number for number, word in enumerate(known, 3)}
        self.first_placeholder = len(known) + 3

    @staticmethod
    def split(text: str) -> Sequence[str]:
        return Sentence.of(text.lower(), substitute=False).words

    def pieces(self, text: str) -> list[int]:
        return [self._numbers.get(word, self._rare) for word in self.split(text)]


class Subwords:
    """The pieces of a pretrained encoder. The placeholders are numbered after them."""

    def __init__(self, folder: Path, count: int) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self.opening, self.closing = self._tokenizer.encode("").ids
        self.first_placeholder = count

    def pieces(self, text: str) -> list[int]:
        ids: list[int] = self._tokenizer.encode(f" {text}", add_special_tokens=False).ids
        return ids


def notation_for(architecture: Architecture, grammar: list[str]) -> Notation:
    return TreeNotation(grammar) if architecture.grammar else TokenNotation()


class Numbering:
    def __init__(self, blueprint: Blueprint, splitter: Words | Subwords) -> None:
        self.architecture, self._splitter = blueprint.architecture, splitter
        self.notation = notation_for(blueprint.architecture, blueprint.grammar)
        self.lexicon = Lexicon(blueprint.symbols)
        self.places = {place: number for number, place in enumerate(self.notation.places)}
        self.fitting = np.array(self.notation.fitting(blueprint.symbols))
        """`fitting[place, symbol]` is true if the symbol can go in that place."""
        self.fitting[:, START] = False

    def source(self, sentence: Sentence) -> NumberedSentence:
        splitter = self._splitter
        pieces: list[int] = []
        words: list[str | None] = []
        for word in sentence.words[:_MAX_PIECES]:
            if quotation := sentence.quotations.get(word):
                glimpse = splitter.pieces(quotation.source)[: self.architecture.glimpse]
                own = [splitter.first_placeholder + PLACEHOLDERS.index(word), *glimpse]
            else:
                own = splitter.pieces(word)[:_MAX_WORD_PIECES]
            pieces += own
            words += [word] * len(own)
        words = [None, *words[:_MAX_PIECES], None]
        copies = [word and readings(word)[way] for way in range(2) for word in words]
        return NumberedSentence([splitter.opening, *pieces[:_MAX_PIECES], splitter.closing], copies)
