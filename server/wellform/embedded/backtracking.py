"""Finds a text on which a regular expression backtracks for too long.

The pattern becomes a position automaton whose edges are counted, since a backtracking matcher walks
every path before it gives up. A text is reported only if its paths grow exponentially with its
length, or at least as the square, which takes cubic time, and none of them is a match.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice, product
from typing import NamedTuple

from wellform.embedded.patterns import (
    AT_END,
    AT_LAST_LINE,
    CONDITION,
    PREFERRED,
    Barred,
    Character,
    Choice,
    Node,
    Nodes,
    Pattern,
    Repeat,
)
from wellform.embedded.text import END

_MOST_STATES = 300
_MOST_PAIRS = 3000
_AS_GOOD_AS_ENDLESS = 20
_PUMPS = 12
_GROWTH = 3
"""Twice the text gives twice the paths in a quadratic pattern, and four times in a cubic one."""
_EXPONENTIAL_GROWTH = 48
_Paths = Counter[int]
"""For each state, the number of ways to get there."""


class SlowText(NamedTuple):
    """`start + pump * n + end`."""

    start: str
    pump: str
    end: str
    is_exponential: bool = False


class _Fragment(NamedTuple):
    first: _Paths
    last: _Paths
    empty: int
    """The number of ways in which it matches nothing."""


class _TooLargeError(Exception):
    pass


@lru_cache(maxsize=512)
def slow_text(pattern: Pattern, *, to_end: bool) -> SlowText | None:
    """The worst kind, if one is found. `to_end` if all of the text has to match."""
    try:
        automaton = _Automaton((*pattern.nodes, AT_END) if to_end else pattern.nodes)
    except _TooLargeError:
        return None
    return max(automaton.slow_texts(), key=lambda each: each.is_exponential, default=None)


class _Automaton:
    """State 0 is the start, and each other state has just read one of its characters."""

    def __init__(self, nodes: Nodes) -> None:
        self._allowed = [frozenset[str]()]
        self._next = defaultdict[int, _Paths](Counter)
        self._looping, self._steps = set[int](), 0
        whole = self._then(_Fragment(Counter(), Counter([0]), 0), self._sequence(nodes, True))
        self._final = set(whole.last)
        kinds = {tuple(each in own for own in self._allowed): each for each in reversed(PREFERRED)}
        self._characters = sorted(kinds.values(), key=PREFERRED.index)
        """One for each set of characters that the pattern does not tell apart."""

    def slow_texts(self) -> Iterator[SlowText]:
        for state, start in self._shortest_texts().items():
            if state not in self._looping or not (paths := self._run(Counter([0]), start)):
                continue
            own = (each for each in self._characters if each in self._allowed[state])
            for pump in filter(None, (self._ambiguous_cycle(state), *own)):
                once = self._run(paths, pump * _PUMPS)
                twice = self._run(once, pump * _PUMPS)
                if once and twice.total() >= _GROWTH * once.total():
                    ends = (
                        each for each in ("", *self._characters, "\n!") if self._fails(twice, each)
                    )
                    is_exponential = twice.total() >= _EXPONENTIAL_GROWTH * once.total()
                    yield from (SlowText(start, pump, e, is_exponential) for e in islice(ends, 1))

    def _run(self, paths: _Paths, text: str) -> _Paths:
        """There are none left if the matcher finds a match on the way, as it then stops."""
        for character in text:
            paths = self._step(paths, character)
            if not self._final.isdisjoint(paths):
                return Counter()
        return paths

    def _fails(self, paths: _Paths, end: str) -> bool:
        return all(self._final.isdisjoint(paths := self._step(paths, each)) for each in end + END)

    def _step(self, paths: _Paths, character: str) -> _Paths:
        following = Counter[int]()
        for state, count in paths.items():
            for target, ways in self._next[state].items():
                if character in self._allowed[target]:
                    following[target] += count * ways
        return following

    def _shortest_texts(self) -> dict[int, str]:
        texts, waiting = {0: ""}, [0]
        for state in waiting:
            for target in self._next[state]:
                if target not in texts and (character := self._common(target, target)):
                    texts[target] = texts[state] + character
                    waiting.append(target)
        return texts

    def _ambiguous_cycle(self, state: int) -> str:
        """The shortest text that leads from a state back to it by two different paths."""
        texts, waiting = {(state, state, False): ""}, [(state, state, False)]
        for at in waiting:
            one, other, has_parted = at
            for a, b in product(*(self._looping.intersection(self._next[n]) for n in (one, other))):
                pair = a, b, has_parted or a != b or self._next[one][a] > 1
                if pair not in texts and (character := self._common(a, b)):
                    texts[pair] = texts[at] + character
                    waiting.append(pair)
            if (state, state, True) in texts or len(texts) > _MOST_PAIRS:
                break
        return texts.get((state, state, True), "")

    def _common(self, one: int, other: int) -> str:
        first, second = self._allowed[one], self._allowed[other]
        return next((each for each in self._characters if each in first and each in second), "")

    def _sequence(self, nodes: Nodes, may_loop: bool) -> _Fragment:
        """What comes before a condition may be possessive or atomic, so it gets no loops."""
        self._steps += 1
        if self._steps > 10 * _MOST_STATES:
            raise _TooLargeError
        last_condition = max((at for at, n in enumerate(nodes) if n == CONDITION), default=-1)
        whole = _Fragment(Counter(), Counter(), 1)
        for at, node in enumerate(nodes):
            whole = self._then(whole, self._fragment(node, may_loop and at > last_condition))
        return whole

    def _fragment(self, node: Node, may_loop: bool) -> _Fragment:
        match node:
            case Character(allowed):
                return self._state(allowed)
            case Choice(options):
                return _either(self._sequence(each, may_loop) for each in options)
            case Repeat():
                return self._repeat(node, may_loop)
            case _ if node == AT_END:
                return self._state(frozenset(END))
            case _ if node == AT_LAST_LINE:
                return self._then(
                    _optional(self._state(frozenset("\n"))), self._state(frozenset(END))
                )
        return _Fragment(Counter(), Counter(), 1)

    def _repeat(self, node: Repeat, may_loop: bool) -> _Fragment:
        body, least, most = node
        is_bounded_run = len(body) == 1 and isinstance(body[0], Character) and most < 1000
        is_loop = most - least >= _AS_GOOD_AS_ENDLESS and not is_bounded_run
        if is_loop and may_loop and not _has_condition(body):
            before = len(self._allowed)
            rest = self._sequence(body, may_loop)
            self._looping.update(range(before, len(self._allowed)))
            self._then(rest, rest)
            rest, least = (rest, least - 1) if least else (_optional(rest._replace(empty=0)), 0)
        else:
            rest = _Fragment(Counter(), Counter(), 1)
            for _ in range(min(most - least, 2)):
                rest = _optional(self._then(self._sequence(body, may_loop), rest))
        for _ in range(least):
            rest = self._then(self._sequence(body, may_loop), rest)
        return rest

    def _state(self, allowed: frozenset[str]) -> _Fragment:
        if (state := len(self._allowed)) > _MOST_STATES:
            raise _TooLargeError
        self._allowed.append(allowed)
        return _Fragment(Counter([state]), Counter([state]), 0)

    def _then(self, one: _Fragment, other: _Fragment) -> _Fragment:
        for state, count in one.last.items():
            self._next[state] += _times(other.first, count)
        first, last = _times(other.first, one.empty), _times(one.last, other.empty)
        return _Fragment(one.first + first, other.last + last, one.empty * other.empty)


def _either(options: Iterable[_Fragment]) -> _Fragment:
    firsts, lasts, empties = zip(*options, strict=True)
    return _Fragment(sum(firsts, Counter()), sum(lasts, Counter()), sum(empties))


def _optional(fragment: _Fragment) -> _Fragment:
    return fragment._replace(empty=fragment.empty + 1)


def _times(paths: _Paths, factor: int) -> _Paths:
    return Counter({state: count * factor for state, count in paths.items() if factor})


def _has_condition(nodes: Nodes) -> bool:
    """A test such as `\\b` may be what keeps the paths of a loop apart."""
    for node in nodes:
        inner = (
            node.options
            if isinstance(node, Choice)
            else [node.body]
            if isinstance(node, Repeat)
            else []
        )
        if node == CONDITION or isinstance(node, Barred) or any(map(_has_condition, inner)):
            return True
    return False
