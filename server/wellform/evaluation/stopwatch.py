"""Wall-clock timing for the measurements."""

import time
from contextlib import ContextDecorator
from typing import Self


class Stopwatch(ContextDecorator):
    """Adds up the time spent in its `with` blocks, and in the functions that it decorates."""

    seconds = 0.0

    def __enter__(self) -> Self:
        self._started = time.perf_counter()
        return self

    def __exit__(self, *_: object) -> None:
        self.seconds += time.perf_counter() - self._started
