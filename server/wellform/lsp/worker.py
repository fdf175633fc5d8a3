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


COMPLETIONS = (Kind.AUTOMATIC, Kind.INVOKED)


@dataclass(frozen=True)
class _Job:
    kind: Kind
    file: str | None
    stop: Event = field(default_factory=Event)
    withdrawn: asyncio.Event = field(default_factory=asyncio.Event)


class Worker:
    """Runs jobs in the order in which they come. Call it from the event loop only."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "model")
        self._jobs: set[_Job] = set()

    @property
    def has_long_job(self) -> bool:
        """Whether a new job might have to wait for a load or a repair."""
        return any(job.kind is not Kind.AUTOMATIC and not job.stop.is_set() for job in self._jobs)

    async def run(self, work: Callable[[Event], T], kind: Kind, file: str | None = None) -> T:
        """Raises `StoppedError` as soon as the job is withdrawn, even if it is still queued."""
        job = _Job(kind, file)
        self._jobs.add(job)
        result = asyncio.wrap_future(self._thread.submit(work, job.stop))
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
                job.stop.set()
                job.withdrawn.set()
