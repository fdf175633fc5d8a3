"""Beam search for one sentence, with all hypotheses in one batch."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter
from threading import Event

import torch
from torch import Tensor

from wellform.core.errors import StoppedError
from wellform.models.tree.decoder import State
from wellform.models.tree.lexicon import PLACEHOLDER_SYMBOLS, STAND_INS, START
from wellform.models.tree.network import Network
from wellform.transitions.notation import Draft
from wellform.transitions.positions import Permit
from wellform.transitions.substitution import Sentence

_TOP_K = 64
_MAX_REGRET = 12.0
_COST_OF_OMISSION = 6.0
"""The penalty in nats for each quotation that the code leaves out. Tuned on the dev set."""


@dataclass(frozen=True)
class Hypothesis:
    draft: Draft
    unused: frozenset[str]
    """The placeholders that it has not written."""
    log_probability: float = 0.0
    length: int = 0
    last: int = START
    row: int = 0
    """The row of the decoder's state that it grew from."""

    @property
    def score(self) -> float:
        """The log-probability per symbol, since the total favours code that leaves things out."""
        omitted = 0 if self.draft.place else len(self.unused)
        return (self.log_probability - _COST_OF_OMISSION * omitted) / self.length


class Search:
    def __init__(self, network: Network, sentence: Sentence) -> None:
        self._network, self._sentence = network, sentence
        source, lexicon = network.source(sentence), network.lexicon
        pieces = torch.tensor([source.pieces])
        self._memory, self._start = network.begin(pieces, torch.ones_like(pieces, dtype=torch.bool))
        # What can only be copied is numbered after the lexicon.
        copied = dict.fromkeys(c for c in source.copies if c and c not in lexicon.numbers)
        numbers = lexicon.numbers | {symbol: at for at, symbol in enumerate(copied, len(lexicon))}
        self._symbols = [STAND_INS.get(number, symbol) for symbol, number in numbers.items()]
        self._copies = torch.tensor([numbers[copy] if copy else START for copy in source.copies])
        absent = (s for s in PLACEHOLDER_SYMBOLS if s.strip("'") not in sentence.quotations)
        self._unusable = torch.tensor([START, *map(numbers.__getitem__, absent)])

    def run(self, width: int, permits: Permit, stop: Event) -> list[Hypothesis]:
        """The best `width` finished hypotheses, best first."""
        blank = self._network.notation.draft(self._sentence, permits)
        beam = [Hypothesis(blank, frozenset(self._sentence.quotations))]
        finished: list[Hypothesis] = []
        state = self._start
        while beam and not _is_settled(beam[0], finished, width):
            if stop.is_set():
                raise StoppedError
            state, scores = self._step(beam, state)
            best = self._best(beam, scores, width)
            beam = [each for each in best if each.draft.place is not None]
            finished += [each for each in best if each.draft.place is None]
            finished = heapq.nlargest(width, finished, key=attrgetter("score"))
        return finished

    def _step(self, beam: list[Hypothesis], state: State) -> tuple[State, Tensor]:
        """The log-probability of each hypothesis with each symbol added."""
        network, decoder = self._network, self._network.decoder
        rows = torch.tensor([each.row for each in beam])
        places = torch.tensor([network.places[str(each.draft.place)] for each in beam])
        inputs = decoder.inputs(torch.tensor([each.last for each in beam]), places)
        state = decoder.step(inputs, State(*(part[rows] for part in state)), self._memory)
        gate, copying = decoder.copying(state.attentional[None], self._memory)
        generating = gate[0] + decoder.generating(state.attentional, network.fitting[places])
        chances = torch.zeros(len(beam), len(self._symbols))
        chances[:, : len(network.lexicon)] = generating.exp()
        chances.index_add_(1, self._copies, copying[0].exp())
        # However sure the model is, whatever the mask leaves must stay within reach.
        scores = chances.clamp(min=1e-30).log().index_fill(1, self._unusable, -torch.inf)
        return state, scores + torch.tensor([[each.log_probability] for each in beam])

    def _best(self, beam: list[Hypothesis], scores: Tensor, count: int) -> list[Hypothesis]:
        """Pick the best `count` extensions, checking the mask only for those that get a turn."""
        best: list[Hypothesis] = []
        for score, at in _descending(scores.flatten()):
            floor = best[0].log_probability - _MAX_REGRET if best else -torch.inf
            if len(best) == count or score <= floor:
                break
            row, number = divmod(at, len(self._symbols))
            if draft := beam[row].draft.after(symbol := self._symbols[number]):
                last = number if number in STAND_INS else self._network.lexicon.number(symbol)
                unused = beam[row].unused - {symbol.strip("'")}
                best.append(Hypothesis(draft, unused, score, beam[row].length + 1, last, row))
        return best


def _is_settled(leader: Hypothesis, finished: list[Hypothesis], width: int) -> bool:
    """Whether the best open hypothesis is too far behind to be worth going on with."""
    if not finished:
        return False
    is_lost = leader.log_probability < finished[0].log_probability - _MAX_REGRET
    return is_lost or (len(finished) == width and leader.score < finished[-1].score)


def _descending(scores: Tensor) -> Iterator[tuple[float, int]]:
    """Yield scores and indices, best first. Sort them all only if the top few do not suffice."""
    values, indices = scores.topk(min(_TOP_K, len(scores)))
    yield from zip(values.tolist(), indices.tolist(), strict=True)
    values, indices = scores.index_fill(0, indices, -torch.inf).sort(descending=True)
    yield from zip(values.tolist(), indices.tolist(), strict=True)
