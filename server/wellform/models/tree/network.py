"""The whole model: its vocabularies, its encoder and its decoder."""

import re
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

from wellform.models.tree.architecture import Architecture, Blueprint
from wellform.models.tree.decoder import Decoder, Memory, State
from wellform.models.tree.encoders import BiLstm, Encoder, Pretrained
from wellform.models.tree.lexicon import START, Lexicon
from wellform.transitions.notation import Notation, readings
from wellform.transitions.substitution import PLACEHOLDERS, Sentence
from wellform.transitions.token_notation import TokenNotation
from wellform.transitions.tree_notation import TreeNotation

_MAX_PIECES = 96
_MAX_WORD_PIECES = 6
_NAME_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+")
_PRETRAINED_SHARE = 0.7


@dataclass(frozen=True)
class Source:
    """A sentence as the network reads it."""

    pieces: list[int]
    copies: list[str | None]
    """The symbol that each of the pointer's choices writes."""


def notation_for(architecture: Architecture, grammar: list[str]) -> Notation:
    return TreeNotation(grammar) if architecture.grammar else TokenNotation()


class Network(nn.Module):
    fitting: Tensor
    """`fitting[place, symbol]` is true if the symbol can go in that place."""

    def __init__(self, blueprint: Blueprint, encoder: Path | None, dropout: float = 0.0) -> None:
        """`encoder` is the pretrained encoder's folder, or None for a BiLSTM."""
        super().__init__()
        self.blueprint = blueprint
        self.architecture = sizes = blueprint.architecture
        self.notation = notation_for(sizes, blueprint.grammar)
        self.lexicon = Lexicon(blueprint.symbols)
        self.places = {place: number for number, place in enumerate(self.notation.places)}
        self.encoder: Encoder = (
            Pretrained(sizes, encoder) if encoder else BiLstm(sizes, blueprint.words, dropout)
        )
        self.decoder = Decoder(
            sizes, self.encoder.size, len(self.lexicon), len(self.places), dropout
        )
        fitting = torch.tensor(self.notation.fitting(blueprint.symbols))
        fitting[:, START] = False
        self.register_buffer("fitting", fitting, persistent=False)

    @torch.no_grad()
    def init_symbol_embeddings(self) -> None:
        """Starts each symbol's embedding from what a pretrained encoder makes of its spelling."""
        if isinstance(self.encoder, Pretrained):
            spellings = (" ".join(_NAME_PART.findall(symbol)) for symbol in self.lexicon.symbols)
            vectors = torch.stack([self.encoder.embed(text or "symbol") for text in spellings])
            vectors = nn.functional.normalize(vectors - vectors.mean(0)) * self.encoder.size**0.5
            table = self.decoder.symbols.weight
            size = min(table.shape[1], self.encoder.size)
            table[:, :size].lerp_(vectors[:, :size].to(table) * table.std(), _PRETRAINED_SHARE)

    def source(self, sentence: Sentence) -> Source:
        encoder = self.encoder
        pieces: list[int] = []
        words: list[str | None] = []
        for word in sentence.words[:_MAX_PIECES]:
            if quotation := sentence.quotations.get(word):
                glimpse = encoder.pieces(quotation.source)[: self.architecture.glimpse]
                own = [encoder.first_placeholder + PLACEHOLDERS.index(word), *glimpse]
            else:
                own = encoder.pieces(word)[:_MAX_WORD_PIECES]
            pieces += own
            words += [word] * len(own)
        words = [None, *words[:_MAX_PIECES], None]
        copies = [word and readings(word)[way] for way in range(2) for word in words]
        return Source([encoder.opening, *pieces[:_MAX_PIECES], encoder.closing], copies)

    def begin(self, pieces: Tensor, present: Tensor) -> tuple[Memory, State]:
        return self.decoder.begin(self.encoder(pieces, present), present)

    def learned(self) -> dict[str, nn.Parameter]:
        """The weights that training changes, which are all that a checkpoint holds."""
        return {name: weight for name, weight in self.named_parameters() if weight.requires_grad}
