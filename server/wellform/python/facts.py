"""The project's memory of what it has derived from source text."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import lru_cache
from threading import Lock
from typing import Any, TypeVar, TypeVarTuple

T = TypeVar("T")
Ts = TypeVarTuple("Ts")

_BUDGET_BYTES = 48_000_000
_ENTRY_BYTES = 400


class Facts:
    """A bounded cache that any thread may use. Keys hold the content, so no entry goes stale.

    A whole text is seldom seen again after the next keystroke. Its facts are kept apart, so that
    typing does not push out those of functions, cells and saved files, which do recur.
    """

    def __init__(self, budget: int = _BUDGET_BYTES) -> None:
        self._recent: dict[Callable[..., Any], Callable[..., Any]] = {}
        self.budget = self._room = budget
        self._lasting = OrderedDict[Hashable, tuple[Any, int]]()
        """Hashing the keys is much of the cost, and cachetools does that twice as often."""
        self._lock = Lock()

    def recent(self, derive: Callable[[*Ts], T], *inputs: *Ts, versions: int = 4) -> T:
        """`derive(*inputs)`, remembered for the last few `versions` of the inputs."""
        if derive not in self._recent:
            self._recent[derive] = lru_cache(versions)(derive)
        fact: T = self._recent[derive](*inputs)
        return fact

    def lasting(self, derive: Callable[[str, *Ts], T], text: str, *more: *Ts) -> T:
        """`derive(text, *more)`, remembered within the budget. It counts as long as `text`."""
        fact: T | None = self.recall(key := (derive, text, *more))
        if fact is None:
            self.keep(key, fact := derive(text, *more), 2 * len(text))
        return fact

    def recall(self, key: Hashable) -> Any:
        """What was kept under `key`, or None."""
        with self._lock:
            if (entry := self._lasting.get(key)) is None:
                return None
            self._lasting.move_to_end(key)
            return entry[0]

    def keep(self, key: Hashable, fact: object, size: int) -> None:
        """`size` estimates the bytes of key and fact. The least recently used make room."""
        if (size := size + _ENTRY_BYTES) <= self.budget:
            with self._lock:
                self._room += self._lasting.pop(key, (None, 0))[1] - size
                self._lasting[key] = fact, size
                while self._room < 0:
                    self._room += self._lasting.popitem(last=False)[1][1]
