"""The peak memory of a real server at work."""

import asyncio
from collections.abc import Callable, Coroutine, Iterator
from itertools import islice
from typing import Self

import psutil

from wellform.core.progress import Progress
from wellform.evaluation.bench import Figure
from wellform.evaluation.cursors import library_files, sample
from wellform.lsp.client import Client
from wellform.settings import Settings

_REQUESTS = 6
_SAMPLING_SECONDS = 0.05


class PeakMemory:
    """Watches a process for as long as the `async with` block lasts."""

    def __init__(self, process: psutil.Process) -> None:
        self._process = process
        self.bytes = 0

    async def __aenter__(self) -> Self:
        self._watching = asyncio.create_task(self._watch())
        return self

    async def __aexit__(self, *_: object) -> None:
        self._watching.cancel()

    async def _watch(self) -> None:
        while True:
            self.bytes = max(self.bytes, self._process.memory_info().rss)
            await asyncio.sleep(_SAMPLING_SECONDS)


def measure(settings: Settings, progress: Progress) -> Iterator[Figure]:
    alone = settings.model_copy(update={"generator": "lm", "instruct_model": "none"})
    peak = asyncio.run(peak_bytes(alone, progress, _work))
    detail = f"resident, over {_REQUESTS} completions and scans of library files"
    yield Figure("Peak memory of the server", peak / 1e9, " GB", detail, at_most=1.3)


async def peak_bytes(
    settings: Settings,
    progress: Progress,
    drive: Callable[[Client, Progress], Coroutine[None, None, None]],
) -> int:
    client = Client(progress)
    async with (
        client.serving(settings.model_dump(by_alias=True)) as process_id,
        PeakMemory(psutil.Process(process_id)) as peak,
    ):
        await drive(client, progress)
    return peak.bytes


async def _work(client: Client, progress: Progress) -> None:
    for done, cursor in enumerate(islice(sample(library_files(), seed=0), _REQUESTS)):
        progress("Driving a server", done / _REQUESTS)
        document = client.open(cursor.snapshot.text)
        await client.underlines(document)
        await client.complete(document, cursor.offset)
