"""The user's last edits, merged from keystrokes into changes. They are kept in memory only."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, groupby
from pathlib import Path
from typing import Any, Self, TypeVar

from wellform.core.text import Edit, Snapshot, line_end, line_start

T = TypeVar("T")

_MOST_CHANGES = 40
_MOST_CHARACTERS = 20_000_000
_MOST_REFUSALS = 400
_MOST_CURSORS = 8
_MOST_TYPED_LINES = 12


@dataclass(frozen=True, eq=False)
class Change:
    """What the user did at one place in a file, or with several cursors at once."""

    path: Path | None
    before: str
    after: str
    cursors: int = 1
    """At how many places the client says that it was made; 0 if the user did not make it."""
    _derived: dict[object, Any] = field(default_factory=dict, init=False, repr=False)

    def once(self, key: object, derive: Callable[[], T]) -> T:
        """Keep what is learned from it for as long as it is in the history."""
        if key not in self._derived:
            self._derived[key] = derive()
        fact: T = self._derived[key]
        return fact

    @cached_property
    def hunks(self) -> list[Edit]:
        """Edits of whole lines that turn `before` into `after`."""
        old, new = self.before, self.after
        start = line_start(old, _shared_length(old, new, from_end=False))
        tail = _shared_length(old[start:], new[start:], from_end=True)
        if not all(len(t) - tail == start or t[-tail - 1] == "\n" for t in (old, new)):
            tail = max(len(old) - line_end(old, len(old) - tail) - 1, 0)
        whole = Edit(start, len(old) - tail, new[start : len(new) - tail])
        return [] if old == new else _split(old, whole, self.cursors)

    @cached_property
    def results(self) -> list[Edit]:
        """The edits of `after` that would undo the hunks."""
        shifts = accumulate((each.growth for each in self.hunks), initial=0)
        return [
            Edit(e.start + shift, e.end + shift + e.growth, self.before[e.start : e.end])
            for e, shift in zip(self.hunks, shifts, strict=False)
        ]

    @property
    def is_typed(self) -> bool:
        """Whether it is small enough for that. A paste, a reformat or a reload is larger."""
        sizes = (each.text.count("\n") for each in (*self.hunks, *self.results))
        is_few = len(self.hunks) <= self.cursors <= _MOST_CURSORS
        return is_few and all(size <= _MOST_TYPED_LINES for size in sizes)

    def stands_in(self, text: str) -> bool:
        return all(each.text in text for each in self.hunks)

    def is_continued_by(self, later: "Change") -> bool:
        """Whether that undoes this one, or changes only the lines that this one has left."""

        def shares_a_line(own: Edit, other: Edit) -> bool:
            is_retyped = own.start == own.end == other.start == other.end
            return is_retyped or (own.start < other.end and other.start < own.end)

        if self.path != later.path or self.after != later.before:
            return False
        return self.before == later.after or all(
            any(shares_a_line(a, b) for a in self.results) for b in later.hunks
        )


@dataclass(frozen=True)
class History:
    changes: tuple[Change, ...] = ()
    """The typed ones, oldest first."""
    refusals: tuple[tuple[Path | None, int, str], ...] = ()
    """Lines that the user has replaced or dismissed, each with the offset where it would stand."""
    dismissals: tuple[Change, ...] = ()
    """For each offer that was dismissed, the last change before that."""

    def after(self, event: Change) -> Self:
        if not event.hunks:
            return self
        refusals = [*_moved(self.refusals, event)]
        changes = list(self.changes)
        if event.is_typed:
            refusals += ((event.path, each.start, each.text) for each in event.results)
            last = changes[-1] if changes else None
            if last and last.is_continued_by(event):
                cursors = max(changes.pop().cursors, event.cursors)
                event = Change(event.path, last.before, event.after, cursors)
            changes += [event] if event.hunks else []
        sizes = list(accumulate(len(each.after) for each in reversed(changes)))
        kept = min(bisect_left(sizes, _MOST_CHARACTERS), _MOST_CHANGES)
        dismissals = tuple(each for each in self.dismissals if each in changes[-kept:])
        return type(self)(tuple(changes[-kept:]), tuple(refusals[-_MOST_REFUSALS:]), dismissals)

    def refusing(self, snapshot: Snapshot, edit: Edit) -> Self:
        return replace(self, refusals=(*self.refusals, *_outcomes(snapshot, edit)))

    def dismissing(self, snapshot: Snapshot, edit: Edit) -> Self:
        return replace(
            self.refusing(snapshot, edit), dismissals=self.dismissals + self.changes[-1:]
        )

    def since(self, change: Change) -> tuple[Change, ...]:
        """That change and the later ones."""
        return self.changes[self.changes.index(change) :]

    def text_before(self, change: Change, snapshot: Snapshot) -> str:
        """What a file held when that change began."""
        texts = (each.before for each in self.since(change) if each.path == snapshot.path)
        return next(texts, snapshot.text)

    def dismissals_since(self, change: Change) -> int:
        return sum(each in self.since(change) for each in self.dismissals)

    def refuses(self, snapshot: Snapshot, edit: Edit) -> bool:
        """Whether an edit brings back what the user has changed, undone or dismissed."""
        return any(each in self.refusals for each in _outcomes(snapshot, edit))


def _outcomes(snapshot: Snapshot, edit: Edit) -> list[tuple[Path | None, int, str]]:
    change = Change(snapshot.path, snapshot.text, snapshot.edited([edit]).text)
    return [(snapshot.path, each.start, each.text) for each in change.hunks]


def _moved(
    refusals: Sequence[tuple[Path | None, int, str]], change: Change
) -> Iterator[tuple[Path | None, int, str]]:
    for path, offset, lines in refusals:
        hunks = change.hunks if path == change.path else ()
        if not any(each.start < offset < each.end for each in hunks):
            yield path, offset + sum(each.growth for each in hunks if each.end <= offset), lines


def _shared_length(first: str, second: str, *, from_end: bool) -> int:
    """Of the common prefix or suffix. Comparing slices is far quicker than a loop."""

    def differ(length: int) -> bool:
        if from_end:
            return not first.endswith(second[len(second) - length :])
        return not first.startswith(second[:length])

    return bisect_left(range(min(len(first), len(second)) + 1), True, key=differ) - 1


def _split(text: str, whole: Edit, cursors: int) -> list[Edit]:
    """If no line came or went, a hunk for each cursor's line, or else for each run of lines."""
    old, new = text[whole.start : whole.end].split("\n"), whole.text.split("\n")
    if len(old) != len(new):
        return [whole]
    differing = [n for n, (a, b) in enumerate(zip(old, new, strict=True)) if a != b]
    if len(differing) > _MOST_CURSORS * _MOST_TYPED_LINES:
        return [whole]
    starts = list(accumulate((len(line) + 1 for line in old), initial=whole.start))
    runs = groupby(enumerate(differing), key=lambda pair: pair[1] - pair[0])
    spans = [[n] for n in differing]
    if len(differing) > cursors:
        spans = [[n for _, n in run] for _, run in runs]
    return [
        Edit(starts[n[0]], min(starts[n[-1] + 1], len(text)), _joined(new, n[0], n[-1] + 1))
        for n in spans
    ]


def _joined(lines: Sequence[str], first: int, end: int) -> str:
    return "\n".join(lines[first:end]) + ("\n" if end < len(lines) else "")
