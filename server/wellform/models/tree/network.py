"""The whole model in torch, for training. `inference.py` computes the same with numpy."""

import re
from pathlib import Path

import torch
from torch import Tensor, nn

from wellform.models.tree.architecture import Blueprint
from wellform.models.tree.decoder import Decoder, DecoderState, Memory
from wellform.models.tree.encoders import BiLstm, Encoder, Pretrained
from wellform.models.tree.numbering import Numbering

_NAME_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+")
_PRETRAINED_SHARE = 0.7


class Network(nn.Module):
    fitting: Tensor
    """That of its `numbering`, on its device."""

    def __init__(self, blueprint: Blueprint, encoder: Path | None, dropout: float = 0.0) -> None:
        """`encoder` is the pretrained encoder's folder, or None for a BiLSTM."""
        super().__init__()
        self.blueprint = blueprint
        sizes = blueprint.architecture
        self.encoder: Encoder = (
            Pretrained(sizes, encoder) if encoder else BiLstm(sizes, blueprint.words, dropout)
        )
        self.numbering = numbering = Numbering(blueprint, self.encoder.splitter)
        self.decoder = Decoder(
            sizes, self.encoder.size, len(numbering.lexicon), len(numbering.places), dropout
        )
        self.register_buffer("fitting", torch.tensor(numbering.fitting), persistent=False)

    @torch.no_grad()
    def init_symbol_embeddings(self) -> None:
        """Starts each symbol's embedding from what a pretrained encoder makes of its spelling."""
        if isinstance(self.encoder, Pretrained):
            spellings = (" ".join(_NAME_PART.findall(symbol)) for symbol in self.blueprint.symbols)
            vectors = torch.stack([self.encoder.embed(text or "symbol") for text in spellings])
            vectors = nn.functional.normalize(vectors - vectors.mean(0)) * self.encoder.size**0.5
            table = self.decoder.symbols.weight
            size = min(table.shape[1], self.encoder.size)
            table[:, :size].lerp_(vectors[:, :size].to(table) * table.std(), _PRETRAINED_SHARE)

    def begin(self, pieces: Tensor, present: Tensor) -> tuple[Memory, DecoderState]:
        return self.decoder.begin(self.encoder(pieces, present), present)

    def learned(self) -> dict[str, nn.Parameter]:
        """The weights that training changes, which are all that a checkpoint holds."""
        return {name: weight for name, weight in self.named_parameters() if weight.requires_grad}
