"""The edits that turn one release of a file into the next, as an author might have made them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from wellform.core.text import Edit, Snapshot, apply_edits

_LEAST_SIMILARITY = 0.6
"""Of a line and the one that it became, by the share of their tokens."""
_LOOKAHEAD = 12
_TOKEN = re.compile(r"\w+|\S")
_LINE = re.compile(r".*\n|.+")


@dataclass(frozen=True)
class AuthorsEdit:
    edit: Edit
    """Of whole lines."""
    is_in_place: bool
    """It changes one line into a similar one, and more than the layout."""


class Revision:
    """A file on its way from one release to the next."""

    def __init__(self, old: Snapshot, new: str) -> None:
        self.snapshot = old
        self.pending = list(_edits(old.text, new))

    def foreseen_by(self, offer: Edit) -> list[AuthorsEdit]:
        """The pending edits that give exactly the offer's result; none if there are no such."""
        text, result = self.snapshot.text, self.snapshot.edited([offer]).text
        start, end = text.rfind("\n", 0, offer.start) + 1, text.find("\n", offer.end) + 1
        near = [
            e for e in self.pending if start <= e.edit.start and e.edit.end <= (end or len(text))
        ]
        runs = (near[i:j] for i in range(len(near)) for j in range(i + 1, len(near) + 1))
        return next((run for run in runs if apply_edits(text, (e.edit for e in run)) == result), [])

    def make(self, run: Sequence[AuthorsEdit]) -> None:
        """`run` is a stretch of the pending edits."""
        first, growth = self.pending.index(run[0]), sum(each.edit.growth for each in run)
        self.snapshot = self.snapshot.edited([each.edit for each in run])
        self.pending[first:] = [
            replace(
                each, edit=Edit(each.edit.start + growth, each.edit.end + growth, each.edit.text)
            )
            for each in self.pending[first + len(run) :]
        ]


def _edits(old: str, new: str) -> Iterator[AuthorsEdit]:
    before, after, offset = _LINE.findall(old), _LINE.findall(new), 0
    for tag, i, j, k, m in SequenceMatcher(None, before, after).get_opcodes():
        if tag == "equal":
            offset += sum(map(len, before[i:j]))
            continue
        for gone, come, is_similar in _paired(before[i:j], after[k:m]):
            if gone != come:
                is_in_place = is_similar and _tokens(gone) != _tokens(come)
                yield AuthorsEdit(Edit(offset, offset + len(gone), come), is_in_place)
            offset += len(gone)


def _paired(before: Sequence[str], after: Sequence[str]) -> Iterator[tuple[str, str, bool]]:
    """Similar lines in pairs, and what lies between the pairs in one piece."""
    i = k = 0
    for j, line in enumerate(before):
        ahead = range(k, min(k + _LOOKAHEAD, len(after)))
        scores = {m: _similarity(line, after[m]) for m in ahead}
        if scores and scores[m := max(scores, key=scores.__getitem__)] >= _LEAST_SIMILARITY:
            yield "".join(before[i:j]), "".join(after[k:m]), False
            yield line, after[m], True
            i, k = j + 1, m + 1
    yield "".join(before[i:]), "".join(after[k:]), False


def _similarity(first: str, second: str) -> float:
    return SequenceMatcher(None, _tokens(first), _tokens(second)).ratio() if first.strip() else 0


def _tokens(line: str) -> list[str]:
    return _TOKEN.findall(line.replace("'", '"'))
