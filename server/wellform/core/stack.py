"""Room for the frames of deep recursion."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

_SLOTS = 2**17


def with_large_stack(work: Callable[[], T]) -> T:
    """CPython keeps frames in blocks of 16 kB, and asks the system anew each time that a call
    crosses into the next. A frame of just over 1 MB gets a block of 2 MB, whose rest serves `work`.
    """
    return work()


with_large_stack.__code__ = with_large_stack.__code__.replace(co_stacksize=_SLOTS)
