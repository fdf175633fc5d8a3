"""The tree model, as the engine sees it."""

import math
from threading import Event

import torch

from wellform.core.candidates import Candidate
from wellform.core.comment_requests import Intent
from wellform.engine.agreement import agreements
from wellform.models.tree.beam import Search
from wellform.models.tree.network import Network
from wellform.transitions.positions import permits_within
from wellform.transitions.substitution import Sentence

BEAM_WIDTH = 15

_SHARPNESS = 40.0
"""Scales a hypothesis's score to the log of its weight. Tuned on the dev set."""


class TreeModel:
    def __init__(self, network: Network, threads: int) -> None:
        self.network = network
        self._threads = threads

    @torch.inference_mode()
    def translate(self, intent: Intent, stop: Event) -> list[Candidate]:
        """Return candidates by minimum Bayes risk: first the one the beam agrees with most."""
        sentence = Sentence.of(intent.sentence, substitute=self.network.architecture.substitution)
        # The language model may run on torch too, with a thread count of its own.
        threads_before = torch.get_num_threads()
        torch.set_num_threads(self._threads)
        try:
            search = Search(self.network, sentence)
            beam = search.run(BEAM_WIDTH, permits_within(intent.blocks), stop)
        finally:
            torch.set_num_threads(threads_before)
        odds: dict[str, float] = {}
        for hypothesis in beam:
            odds.setdefault(hypothesis.draft.code, _SHARPNESS * (hypothesis.score - beam[0].score))
        codes = list(odds)
        support = agreements(codes, codes, list(map(math.exp, odds.values())))
        ranked = sorted(zip(support, codes, strict=True), key=lambda pair: -pair[0])
        return [Candidate(code, index, odds[code]) for index, (_, code) in enumerate(ranked)]
