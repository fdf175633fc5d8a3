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
_KINDS = _COLD, _WARM, _BETWEEN = "Cold wait", "Warm wait", "Warm wait between lines"


@dataclass
class _Server:
    client: Client
    process_id: int
    waits: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    exact: int = 0

    async def ask_for(self, line: str, kind: str, document: Document, cursor: int) -> None:
        """Time an invoked request. Then let the work ahead end, as it would in a pause."""
        started = time.perf_counter()
        ghosts = await self.client.complete(document, cursor)
        self.waits[kind].append(time.perf_counter() - started)
        await until_idle(self.process_id)
        first = ghosts[0].edit.text.partition("\n")[0] if ghosts else ""
        self.exact += first.rstrip() == line.rstrip()


def measure(settings: Settings, progress: Progress) -> Iterator[Figure]:
    if not (earlier := os.environ.get("WELLFORM_EARLIER")):
        progress("Leaving out the earlier release, which WELLFORM_EARLIER must name", None)
        return
    # Only settings that every release knows.
    shared = {"model": settings.model, "threads": thread_count(settings), "generator": "lm"}
    now, then = asyncio.run(_invoked(earlier, shared, progress))
    for kind in _KINDS:
        name = f"{kind} for an invoked request, times shorter than the earlier release's"
        yield _ratio(name, now.waits[kind], then.waits[kind])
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
    cursor, kind = passage.start, _COLD
    *lines, missing, last = passages.lines(passage.text)
    for line in lines:
        await server.ask_for(line, kind, document, cursor)
        document = server.client.edit(document, Edit(cursor, cursor, line))
        cursor, kind = cursor + len(line), _WARM
    below = missing.removeprefix(missing.rstrip()) + last
    document = server.client.edit(document, Edit(cursor, cursor, below))
    await server.ask_for(missing, _BETWEEN, document, cursor)


def _ratio(name: str, now: Sequence[float], then: Sequence[float]) -> Figure:
    detail = f"p50 of {len(now)}: {median(now) * 1000:.0f} and {median(then) * 1000:.0f} ms"
    return Figure(name, median(then) / median(now), "x", detail, at_least=1.5)
