"""What training minimises: the negative log of the marginal of generating and copying."""

from typing import NamedTuple

import torch
from torch import Tensor

from wellform.models.tree.decoder import IMPOSSIBLE
from wellform.models.tree.lexicon import START
from wellform.models.tree.network import Network
from wellform.training.examples import Encoded


class StepScores(NamedTuple):
    """The scores of each decoding step in a batch, without the padding."""

    log_probability: Tensor
    spread: Tensor
    """The mean log-probability of generating a symbol that fits, for label smoothing."""

    def loss(self, smoothing: float) -> Tensor:
        return -self.log_probability.lerp(self.spread, smoothing).sum()


def teacher_forced(network: Network, batch: Encoded) -> StepScores:
    decoder, real = network.decoder, batch.symbols != START
    memory, state = network.begin(batch.pieces, batch.present)
    vectors = []
    for inputs in decoder.inputs(batch.previous, batch.places).unbind(1):
        state = decoder.step(inputs, state, memory)
        vectors.append(state.attentional)
    attentional = torch.stack(vectors, 1)
    gate, copying = (part[real] for part in decoder.copying(attentional, memory))
    fitting = network.fitting[batch.places[real]]
    generating = decoder.generating(attentional[real], fitting)
    ways = torch.cat([gate + generating.gather(1, batch.symbols[real][:, None]), copying], 1)
    right = torch.cat([batch.generated[real][:, None], batch.copied[real].flatten(1)], 1)
    return StepScores(
        ways.masked_fill(~right, IMPOSSIBLE).logsumexp(1),
        generating.where(fitting, 0).sum(1) / fitting.sum(1),
    )
