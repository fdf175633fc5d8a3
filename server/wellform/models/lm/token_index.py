"""An n-gram index of the project's tokens: what came next wherever the last few tokens occur.

Like infini-gram (Liu et al., 2024) it has no fixed n, and says how long each match is.
"""

import time
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from threading import Event
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wellform.core.errors import StoppedError
from wellform.core.protocols import MASK, Sources
from wellform.models.lm.vocabulary import Tokens, Vocabulary

_Keys = NDArray[np.int64]

LONGEST_MATCH = 32
_CONTINUATION = 16
MAX_CHARACTERS = 10_000_000
"""About 2.5 million tokens, at 16 bytes each. Past that, the farthest files are left out."""
_LARGEST_FILE = 200_000
"""A larger one is mostly data, and reading it would hold up a keystroke."""
_SHARD_TOKENS = 250_000
_MOST_MATCHES = 96
_SAMPLE_BY_LENGTH = {3: 4000, 2: 100, 1: 50}
"""How many places are looked at, of those that match in the last so many tokens."""
_TOKEN_BITS = 21
GAP = (1 << _TOKEN_BITS) - 1
"""Stands between files and for secrets. It matches nothing and is never proposed."""
_MARGIN = np.full(LONGEST_MATCH, GAP, np.int32)
_REST_FOR_EACH_SECOND = 20
"""How long to wait before listing the files again, if only their revision has changed."""
_LEAST_SECONDS = 0.1
"""An update works for this long before it heeds a stop, or steady typing would starve it."""


class Matches(NamedTuple):
    """For each place, the tokens that came next and how many before it match, the most first."""

    continuations: Tokens
    lengths: Tokens

    @property
    def following(self) -> Tokens:
        return self.continuations[:, 0]


class _File(NamedTuple):
    path: Path
    version: tuple[int, Hashable]
    tokens: Tokens


class _Shard:
    """Some files, with their places sorted by the three tokens before. It is quick to rebuild."""

    def __init__(self, files: Sequence[_File]) -> None:
        self.tokens = joined(file.tokens for file in files)
        self._ends = np.cumsum([len(_MARGIN) + len(file.tokens) for file in files])
        self.files = [
            file._replace(tokens=self.tokens[end - len(file.tokens) : end])
            for file, end in zip(files, self._ends, strict=True)
        ]
        wide = self.tokens.astype(np.int64)
        keys = _key(wide[:-3], wide[1:-2], wide[2:-1])
        order = np.argsort(keys)
        self._keys, self._places = keys[order], (order + 3).astype(np.int32)

    def places(self, context: Sequence[int]) -> Tokens:
        key, found = _key(*np.array([GAP, GAP, GAP, *context][-3:], np.int64)), []
        for length, sample in _SAMPLE_BY_LENGTH.items():
            span = 1 << _TOKEN_BITS * (3 - length)
            first = key // span * span
            start, stop = self._keys.searchsorted([first, first + span - 1])
            found.append(self._places[start : stop : (stop - start) // sample + 1])
        places = np.sort(np.concatenate(found))
        return places[np.diff(places, prepend=-1) > 0]  # `np.unique` takes ten times as long

    def files_at(self, places: Tokens) -> NDArray[np.intp]:
        return self._ends.searchsorted(places, side="right")


class TokenIndex:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary, self._mask = vocabulary, vocabulary.encode(MASK)[-1]
        self._shards: list[_Shard] = []
        self._piece = lru_cache(2048)(self._encoded)
        self._work: Iterator[None] | None = None
        self._revision: Hashable = None
        self._resting_until = 0.0

    def update(self, sources: Sources, stop: Event) -> None:
        """Read the files that are new or have changed. If stopped, it goes on the next time."""
        for piece in sources.own():
            self._piece(piece)
        due = time.monotonic() + _LEAST_SECONDS
        while self._work or (
            sources.revision != self._revision and time.monotonic() >= self._resting_until
        ):
            if self._work is None:
                self._work, self._revision = self._steps(sources), sources.revision
            for _ in self._work:
                if stop.is_set() and time.monotonic() >= due:
                    raise StoppedError
            self._work = None

    def search(self, sources: Sources) -> "IndexSearch":
        own = np.concatenate([_MARGIN, *map(self._piece, sources.own()), _MARGIN])
        return IndexSearch(own, self._shards, sources)

    def _steps(self, sources: Sources) -> Iterator[None]:
        listed, seconds = [], 0.0
        started = time.thread_time()
        for path in sources.others():
            if (version := sources.version(path)) and version[0] <= _LARGEST_FILE:
                listed.append((sources.distance(path), path, version))
            seconds += time.thread_time() - started
            yield
            started = time.thread_time()
        wanted, room = {}, MAX_CHARACTERS
        for _, path, version in sorted(listed, key=lambda each: each[0]):
            if (room := room - version[0]) >= 0:
                wanted[path] = version
        yield from self._read(sources, wanted)
        self._resting_until = time.monotonic() + _REST_FOR_EACH_SECOND * seconds

    def _read(
        self, sources: Sources, wanted: Mapping[Path, tuple[int, Hashable]]
    ) -> Iterator[None]:
        known = {
            file.path: file
            for shard in self._shards
            for file in shard.files
            if wanted.get(file.path) == file.version
        }
        if len(known) == len(wanted) == sum(len(shard.files) for shard in self._shards):
            return
        full = (shard for shard in self._shards if len(shard.tokens) >= _SHARD_TOKENS)
        shards = [shard for shard in full if all(file.path in known for file in shard.files)]
        done, waiting, size = {file.path for each in shards for file in each.files}, [], 0
        for path in (each for each in wanted if each not in done):
            file = known.get(path) or _File(path, wanted[path], self._encoded(sources.text(path)))
            waiting.append(file)
            if (size := size + len(file.tokens)) >= _SHARD_TOKENS:
                self._shards = shards = [*shards, _Shard(waiting)]
                waiting, size = [], 0
            yield
        self._shards = [*shards, _Shard(waiting)] if waiting else shards

    def _encoded(self, text: str) -> Tokens:
        text = text.expandtabs(4).encode(errors="replace").decode()  # less any lone surrogate
        tokens = np.array(self._vocabulary.encode(text), np.int32)
        tokens[tokens == self._mask] = GAP
        return tokens


class IndexSearch:
    """Serves one request. A file that has changed or is now excluded gives no match."""

    def __init__(self, own: Tokens, shards: Sequence[_Shard], sources: Sources) -> None:
        self._own, self._shards, self._version = own, shards, cache(sources.version)
        self._found: dict[tuple[int, ...], tuple[Matches, Matches]] = {}

    def matches(self, context: Sequence[int]) -> tuple[Matches, Matches]:
        """Those in the file, and those in the rest of the project."""
        if (end := tuple(context[-LONGEST_MATCH:])) not in self._found:
            self._found[end] = matches_in(self._own, end), self._in_project(end)
        return self._found[end]

    def _in_project(self, context: Sequence[int]) -> Matches:
        found = [Matches(np.zeros((0, _CONTINUATION), np.int32), np.zeros(0, np.int32))]
        for shard in self._shards:
            places, lengths = _longest(shard.tokens, shard.places(context), context)
            files = (shard.files[number] for number in shard.files_at(places).tolist())
            is_current = [self._version(file.path) == file.version for file in files]
            found.append(_matches(shard.tokens, places[is_current], lengths[is_current]))
        continuations, lengths = map(np.concatenate, zip(*found, strict=True))
        best = np.argsort(-lengths, kind="stable")[:_MOST_MATCHES]
        return Matches(continuations[best], lengths[best])


def joined(texts: Iterable[Sequence[int] | Tokens]) -> Tokens:
    """The tokens of all, with a margin around each that no match or continuation crosses."""
    parts = [np.asarray(part, np.int32) for text in texts for part in (text, _MARGIN)]
    return np.concatenate([_MARGIN, *parts])


def matches_in(tokens: Tokens, context: Sequence[int]) -> Matches:
    """Search without an index. `tokens` are `joined`."""
    places = np.flatnonzero(tokens == context[-1]).astype(np.int32) + 1
    return _matches(tokens, *_longest(tokens, places, context))


def _matches(tokens: Tokens, places: Tokens, lengths: Tokens) -> Matches:
    return Matches(tokens[places[:, None] + np.arange(_CONTINUATION)], lengths)


def _key(third: _Keys, second: _Keys, last: _Keys) -> _Keys:
    return last << 2 * _TOKEN_BITS | second << _TOKEN_BITS | third


def _longest(tokens: Tokens, places: Tokens, context: Sequence[int]) -> tuple[Tokens, Tokens]:
    """The places before which the most of `context` stands, and how much that is."""
    places = places[tokens[places] != GAP]
    lengths, alive = np.zeros(len(places), np.int32), np.arange(len(places))
    for back, token in enumerate(reversed(context[-LONGEST_MATCH:]), 1):
        if not len(alive := alive[tokens[places[alive] - back] == token]):
            break
        lengths[alive] = back
    best = np.argsort(-lengths, kind="stable")[:_MOST_MATCHES]
    return places[best], lengths[best]
