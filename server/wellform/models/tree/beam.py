"""Beam search for one sentence, with all hypotheses in one batch."""

import heapq
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from operator import attrgetter
from threading import Event

import numpy as np

from wellform.core.errors import StoppedError
from wellform.models.tree.inference import Decoding, InferenceState
from wellform.models.tree.layers import Floats
from wellform.models.tree.lexicon import PLACEHOLDER_SYMBOLS, STAND_INS, START
from wellform.models.tree.numbering import Numbering
from wellform.transitions.notation import PartialCode
from wellform.transitions.positions import Permit
from wellform.transitions.substitution import Sentence

_TOP_K = 64
_MAX_REGRET = 12.0
_COST_OF_OMISSION = 6.0
"""The penalty in nats for each quotation that the code leaves out. Tuned on the dev set."""


@dataclass(frozen=True)
class TreeHypothesis:
    draft: PartialCode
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


class TreeSearch:
    def __init__(
        self, numbering: Numbering, read: Callable[[list[int]], Decoding], sentence: Sentence
    ) -> None:
        self._numbering, self._sentence = numbering, sentence
        source, lexicon = numbering.source(sentence), numbering.lexicon
        self._decoding = read(source.pieces)
        # What can only be copied is numbered after the lexicon.
        copied = dict.fromkeys(c for c in source.copies if c and c not in lexicon.numbers)
        numbers = lexicon.numbers | {symbol: at for at, symbol in enumerate(copied, len(lexicon))}
        self._symbols = [STAND_INS.get(number, symbol) for symbol, number in numbers.items()]
        self._copies = [numbers[copy] if copy else START for copy in source.copies]
        absent = (s for s in PLACEHOLDER_SYMBOLS if s.strip("'") not in sentence.quotations)
        self._unusable = [START, *map(numbers.__getitem__, absent)]

    def run(self, width: int, permits: Permit, stop: Event) -> list[TreeHypothesis]:
        """The best `width` finished hypotheses, best first."""
        blank = self._numbering.notation.draft(self._sentence, permits)
        beam = [TreeHypothesis(blank, frozenset(self._sentence.quotations))]
        finished: list[TreeHypothesis] = []
        state = self._decoding.start
        while beam and not _is_settled(beam[0], finished, width):
            if stop.is_set():
                raise StoppedError
            state, scores = self._step(beam, state)
            best = self._best(beam, scores, width)
            beam = [each for each in best if each.draft.place is not None]
            finished += [each for each in best if each.draft.place is None]
            finished = heapq.nlargest(width, finished, key=attrgetter("score"))
        return finished

    def _step(
        self, beam: list[TreeHypothesis], state: InferenceState
    ) -> tuple[InferenceState, Floats]:
        """The log-probability of each hypothesis with each symbol added."""
        rows, last = [each.row for each in beam], [each.last for each in beam]
        places = [self._numbering.places[str(each.draft.place)] for each in beam]
        state = self._decoding.step(last, places, InferenceState(*(part[rows] for part in state)))
        generating, copying = self._decoding.chances(state, self._numbering.fitting[places])
        chances = np.zeros((len(beam), len(self._symbols)), np.float32)
        chances[:, : generating.shape[1]] = generating
        np.add.at(chances.T, self._copies, copying.T)
        # However sure the model is, whatever the mask leaves must stay within reach.
        scores = np.log(chances.clip(min=1e-30))
        scores[:, self._unusable] = -np.inf
        return state, scores + np.array([[each.log_probability] for each in beam])

    def _best(self, beam: list[TreeHypothesis], scores: Floats, count: int) -> list[TreeHypothesis]:
        """Pick the best `count` extensions, checking the mask only for those that get a turn."""
        best: list[TreeHypothesis] = []
        for score, at in _descending(scores.flatten()):
            floor = best[0].log_probability - _MAX_REGRET if best else -np.inf
            if len(best) == count or score <= floor:
                break
            row, number = divmod(at, len(self._symbols))
            if draft := beam[row].draft.after(symbol := self._symbols[number]):
                last = number if number in STAND_INS else self._numbering.lexicon.number(symbol)
                unused = beam[row].unused - {symbol.strip("'")}
                best.append(TreeHypothesis(draft, unused, score, beam[row].length + 1, last, row))
        return best


def _is_settled(leader: TreeHypothesis, finished: list[TreeHypothesis], width: int) -> bool:
    """Whether the best open hypothesis is too far behind to be worth going on with."""
    if not finished:
        return False
    is_lost = leader.log_probability < finished[0].log_probability - _MAX_REGRET
    return is_lost or (len(finished) == width and leader.score < finished[-1].score)


def _descending(scores: Floats) -> Iterator[tuple[float, int]]:
    """Yield scores and indices, best first. Sort them all only if the top few do not suffice."""
    top = np.argpartition(-scores, min(_TOP_K, len(scores)) - 1)
    for indices in (top[:_TOP_K], top[_TOP_K:]):
        ordered = indices[np.argsort(-scores[indices], kind="stable")]
        yield from zip(scores[ordered].tolist(), ordered.tolist(), strict=True)
