"""The one thread that uses the model."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from enum import Enum, auto
from threading import Event
from typing import TypeVar

from wellform.core.errors import StoppedError

T = TypeVar("T")


class Kind(Enum):
    LOAD = auto()
    AUTOMATIC = auto()
    INVOKED = auto()
    REPAIR = auto()
    IDLE = auto()
    """Prefetching, which any other job stops."""


COMPLETIONS = (Kind.AUTOMATIC, Kind.INVOKED)
REQUESTS = (*COMPLETIONS, Kind.REPAIR)


@dataclass(frozen=True)
class _Job:
    kind: Kind
    file: str | None
    pause: float
    stop: Event = field(default_factory=Event)
    withdrawn: asyncio.Event = field(default_factory=asyncio.Event)

    def run(self, work: Callable[[Event], T]) -> T:
        if self.stop.wait(self.pause):
            raise StoppedError
        return work(self.stop)

    def withdraw(self) -> None:
        self.stop.set()
        self.withdrawn.set()


class Worker:
    """Runs jobs in the order in which they come. Call it from the event loop only."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "model")
        self._jobs: set[_Job] = set()

    @property
    def has_long_job(self) -> bool:
        """Whether a new job might have to wait for a load or a repair."""
        brief = (Kind.AUTOMATIC, Kind.IDLE)
        return any(job.kind not in brief and not job.stop.is_set() for job in self._jobs)

    async def run(
        self, work: Callable[[Event], T], kind: Kind, file: str | None = None, pause: float = 0
    ) -> T:
        """Raises `StoppedError` as soon as the job is withdrawn, even if it is still queued.

        The work starts `pause` seconds after its turn comes, in case it is withdrawn by then.
        """
        if kind is not Kind.IDLE:
            for idle in (job for job in self._jobs if job.kind is Kind.IDLE):
                idle.withdraw()
        job = _Job(kind, file, pause)
        self._jobs.add(job)
        result = asyncio.wrap_future(self._thread.submit(job.run, work))
        withdrawn = asyncio.ensure_future(job.withdrawn.wait())
        try:
            await asyncio.wait((result, withdrawn), return_when=asyncio.FIRST_COMPLETED)
            if not result.done():
                raise StoppedError
            return result.result()
        finally:  # also when the client cancels the request
            job.stop.set()
            result.cancel()
            withdrawn.cancel()
            self._jobs.remove(job)

    def withdraw(self, file: str, kinds: tuple[Kind, ...] = tuple(Kind)) -> None:
        for job in self._jobs:
            if job.file == file and job.kind in kinds:
                job.withdraw()
