"""This Wellform against an earlier one, whose command `WELLFORM_EARLIER` names, on one model."""

import asyncio
import os
import sys
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from wellform.core.progress import Progress
from wellform.core.text import Edit
from wellform.evaluation import passages, releases
from wellform.evaluation.bench import Figure
from wellform.evaluation.processor import until_idle
from wellform.lsp.client import Client
from wellform.lsp.documents import Document
from wellform.models.lm.loading import thread_count
from wellform.settings import Settings

_PASSAGES = 12
_LINES = 3
_PREFILLS = 7
_PREFILL_LINES = 50


@dataclass
class _Server:
    client: Client
    process_id: int
    waits: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    exact: int = 0

    async def ask(self, kind: str, document: Document, cursor: int) -> str:
        """Time an invoked request. Then let the work ahead end, as it would in a pause."""
        started = time.perf_counter()
        ghosts = await self.client.complete(document, cursor)
        self.waits[kind].append(time.perf_counter() - started)
        await until_idle(self.process_id)
        return ghosts[0].edit.text if ghosts else ""


def measure(settings: Settings, progress: Progress) -> Iterator[Figure]:
    if not (earlier := os.environ.get("WELLFORM_EARLIER")):
        progress("Leaving out the earlier release, which WELLFORM_EARLIER must name", None)
        return
    # Only settings that every release knows.
    shared = {"model": settings.model, "threads": thread_count(settings), "generator": "lm"}
    yield asyncio.run(_prefill(earlier, shared, progress))
    now, then = asyncio.run(_invoked(earlier, shared, progress))
    for kind in ("Cold", "Warm"):
        name = f"{kind} wait for an invoked request, times shorter than the earlier release's"
        yield _ratio(name, now.waits[kind], then.waits[kind], at_least=1.5)
    detail = f"{now.exact} and {then.exact} of {sum(map(len, now.waits.values()))}"
    name = "Exact first lines, more than the earlier release's"
    yield Figure(name, now.exact - then.exact, "", detail, at_least=0)


@asynccontextmanager
async def _both(
    earlier: str, settings: Mapping[str, object], progress: Progress
) -> AsyncIterator[list[_Server]]:
    async with AsyncExitStack() as stack:
        own = [sys.executable, "-P", "-m", "wellform", "serve", "--instruct-model=none"]
        clients = Client(progress, own), Client(progress, [earlier, "serve"])
        yield [_Server(c, await stack.enter_async_context(c.serving(settings))) for c in clients]


async def _prefill(earlier: str, settings: Mapping[str, object], progress: Progress) -> Figure:
    """A request for one token in a new text, less the same request again."""
    one_token = {"max-tokens": 1, "candidates": 1, "automatic": False}
    async with _both(earlier, {**settings, **one_token}, progress) as servers:
        for turn in range(_PREFILLS):
            progress("Prefilling", turn / _PREFILLS)
            text = "".join(f"v{turn}_{line} = {line}\n" for line in range(_PREFILL_LINES)) + "x = "
            for server in servers:
                document = server.client.open(text)
                for kind in ("new", "again"):
                    await server.ask(kind, document, len(text))
    now, then = (
        [new - again for new, again in zip(each.waits["new"], each.waits["again"], strict=True)]
        for each in servers
    )
    return _ratio("Prefill, times as fast as the earlier release's", now, then, at_least=2)


async def _invoked(
    earlier: str, settings: Mapping[str, object], progress: Progress
) -> list[_Server]:
    with TemporaryDirectory(prefix="wellform-") as folder:
        chosen = passages.cut_out(releases.REPORTING, Path(folder), _PASSAGES)
        async with _both(earlier, settings, progress) as servers:
            for done, passage in enumerate(chosen):
                progress("Asking both releases", done / len(chosen))
                for server in servers:
                    await _ask_at_each_line(server, passage)
    return servers


async def _ask_at_each_line(server: _Server, passage: passages.Passage) -> None:
    document = server.client.open(passage.snapshot.text, passage.snapshot.path)
    cursor, kind = passage.start, "Cold"
    for line in passages.lines(passage.text)[:_LINES]:
        ghost = await server.ask(kind, document, cursor)
        if ghost.partition("\n")[0].rstrip() == line.rstrip():
            server.exact += 1
        document = server.client.edit(document, Edit(cursor, cursor, line))
        cursor, kind = cursor + len(line), "Warm"


def _ratio(name: str, now: Sequence[float], then: Sequence[float], at_least: float) -> Figure:
    detail = f"p50 of {len(now)}: {median(now) * 1000:.0f} and {median(then) * 1000:.0f} ms"
    return Figure(name, median(then) / median(now), "x", detail, at_least)
