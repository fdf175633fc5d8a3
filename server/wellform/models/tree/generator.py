"""The tree model, as the engine sees it."""

from threading import Event

import torch

from wellform.models.tree.beam import Hypothesis, Search
from wellform.models.tree.network import Network
from wellform.transitions.positions import Permit
from wellform.transitions.substitution import Sentence

BEAM_WIDTH = 15


class TreeModel:
    def __init__(self, network: Network) -> None:
        self.network = network

    @torch.inference_mode()
    def search(self, intent: str, permits: Permit, stop: Event, width: int) -> list[Hypothesis]:
        sentence = Sentence.of(intent, substitute=self.network.architecture.substitution)
        return Search(self.network, sentence).run(width, permits, stop)
