"""Pairs as the steps that a decoder should take, and as padded batches of numbers."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from textwrap import dedent
from typing import NamedTuple, Self, TypeVar

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from wellform.models.tree.lexicon import START
from wellform.models.tree.numbering import Numbering
from wellform.training.corpus import Pair, Skipped
from wellform.transitions.notation import DecodingStep, Notation
from wellform.transitions.substitution import Sentence, parse

_Item = TypeVar("_Item")
_POOL = 16
_BUCKET = 4


@dataclass(frozen=True)
class Example:
    sentence: Sentence
    steps: list[DecodingStep]


def examples(
    pairs: Iterable[Pair], notation: Notation, skipped: Skipped, *, substitute: bool
) -> Iterator[Example]:
    for pair in pairs:
        sentence = Sentence.of(pair.intent, substitute=substitute)
        tree = parse(dedent(pair.snippet))
        if tree is None:
            skipped.add("the snippet does not parse", pair.origin)
        elif not (sentence.words and tree.body):
            skipped.add("the intent or the snippet is empty", pair.origin)
        elif steps := notation.steps(sentence.abstracted(tree)):
            yield Example(sentence, steps)
        else:
            skipped.add("the snippet is too long, or the mask rules it out", pair.origin)


class Encoded(NamedTuple):
    """One example as tensors, or a batch of them with an extra first axis."""

    pieces: Tensor
    present: Tensor
    previous: Tensor
    places: Tensor
    symbols: Tensor
    """`START` marks padding."""
    generated: Tensor
    """By step: whether generating `symbols` counts as writing the right symbol."""
    copied: Tensor
    """By step, way of copying and piece: whether that copy writes the right symbol."""

    @classmethod
    def of(cls, example: Example, numbering: Numbering) -> Self:
        source, lexicon = numbering.source(example.sentence), numbering.lexicon
        wanted = [step.symbol for step in example.steps]
        numbers = list(map(lexicon.number, wanted))
        copies = source.copies if numbering.architecture.pointer else [None] * len(source.copies)
        copied = torch.tensor([[copy == symbol for copy in copies] for symbol in wanted])
        return cls(
            torch.tensor(source.pieces),
            torch.ones(len(source.pieces), dtype=torch.bool),
            torch.tensor([START, *numbers[:-1]]),
            torch.tensor([numbering.places[step.place] for step in example.steps]),
            torch.tensor(numbers),
            torch.tensor([symbol in lexicon.numbers or symbol not in copies for symbol in wanted]),
            copied.view(len(wanted), 2, -1),
        )

    @classmethod
    def stacked(cls, items: Sequence["Encoded"], device: str) -> Self:
        width = max(len(item.pieces) for item in items)
        widened = (
            item._replace(
                copied=torch.nn.functional.pad(item.copied, (0, width - len(item.pieces)))
            )
            for item in items
        )
        columns = zip(*widened, strict=True)
        return cls(*(pad_sequence(list(column), batch_first=True).to(device) for column in columns))


def batches(items: Sequence[Encoded], size: int, seed: str) -> list[list[Encoded]]:
    """Shuffle into batches of similar input and output lengths, as padding costs time too."""
    shuffler = random.Random(seed)
    groups = [
        batch
        for pool in _chunks(shuffler.sample(items, len(items)), size * _BUCKET * _POOL)
        for bucket in _chunks(sorted(pool, key=lambda item: len(item.pieces)), size * _BUCKET)
        for batch in _chunks(sorted(bucket, key=lambda item: len(item.symbols)), size)
    ]
    return shuffler.sample(groups, len(groups))


def _chunks(items: list[_Item], size: int) -> list[list[_Item]]:
    return [items[start : start + size] for start in range(0, len(items), size)]
