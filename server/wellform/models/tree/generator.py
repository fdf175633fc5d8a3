"""The tree model, as the engine sees it."""

import math
from collections.abc import Callable
from threading import Event

from threadpoolctl import ThreadpoolController

from wellform.core.candidates import Candidate
from wellform.core.comment_requests import Intent
from wellform.engine.agreement import agreements
from wellform.models.tree.beam import TreeSearch
from wellform.models.tree.inference import Decoding
from wellform.models.tree.numbering import Numbering
from wellform.transitions.positions import permits_within
from wellform.transitions.substitution import Sentence

BEAM_WIDTH = 15

_SHARPNESS = 40.0
"""Scales a hypothesis's score to the log of its weight. Tuned on the dev set."""


class TreeModel:
    def __init__(
        self, numbering: Numbering, read: Callable[[list[int]], Decoding], threads: int
    ) -> None:
        self._numbering, self._read = numbering, read
        self._libraries, self._threads = ThreadpoolController(), threads

    def translate(self, intent: Intent, stop: Event) -> list[Candidate]:
        """Return candidates by minimum Bayes risk: first the one the beam agrees with most."""
        substitute = self._numbering.architecture.substitution
        sentence = Sentence.of(intent.sentence, substitute=substitute)
        with self._libraries.limit(limits=self._threads):
            search = TreeSearch(self._numbering, self._read, sentence)
            beam = search.run(BEAM_WIDTH, permits_within(intent.blocks), stop)
        odds: dict[str, float] = {}
        for hypothesis in beam:
            odds.setdefault(hypothesis.draft.code, _SHARPNESS * (hypothesis.score - beam[0].score))
        codes = list(odds)
        support = agreements(codes, codes, list(map(math.exp, odds.values())))
        ranked = sorted(zip(support, codes, strict=True), key=lambda pair: -pair[0])
        return [Candidate(code, index, odds[code]) for index, (_, code) in enumerate(ranked)]
