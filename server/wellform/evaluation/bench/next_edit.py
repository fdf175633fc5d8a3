"""How long a real server takes to answer a request for the next edit, in a long file."""

import asyncio
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from wellform.core.progress import Progress
from wellform.core.text import Snapshot
from wellform.evaluation import replay
from wellform.evaluation.bench import Figure
from wellform.evaluation.release_edits import Revision
from wellform.lsp.client import Client
from wellform.settings import Settings

_PACKAGE, _FILE = "click", "click/core.py"


def measure(settings: Settings, progress: Progress) -> Iterator[Figure]:
    """Replays the changes to the file, and asks at once after each."""
    first, *_, last = replay.packages("tuning")[_PACKAGE]
    with TemporaryDirectory(prefix="wellform-") as folder:
        first.unpack(root := Path(folder, "old"))
        last.unpack(later := Path(folder, "new"))
        old, new = ((each / _FILE).read_text("utf-8") for each in (root, later))
        revision = Revision(Snapshot(old, root / _FILE), new)
        waits = asyncio.run(_waits(settings, root, revision, progress))
    lines = revision.snapshot.line_count
    for name, own in (("any answer", waits[True] + waits[False]), ("an offer", waits[True])):
        detail = f"{len(own)} of them in {lines:,} lines; the median is {median(own):.0f} ms"
        slow = quantiles(own, n=20)[-1]
        yield Figure(f"Next edits: the wait for {name}, p95", slow, " ms", detail, at_most=50)


async def _waits(
    settings: Settings, root: Path, revision: Revision, progress: Progress
) -> dict[bool, list[float]]:
    """In milliseconds, by whether the answer had an edit."""
    client, total = Client(progress), len(revision.pending)
    waits: dict[bool, list[float]] = {True: [], False: []}
    async with client.serving({"model": settings.model, "automatic": False}, root):
        document = client.open(revision.snapshot.text, revision.snapshot.path)
        await client.underlines(document)  # as an editor does with a file that it opens
        while revision.pending:
            progress("Editing", 1 - len(revision.pending) / total)
            edit = revision.pending[0].edit
            revision.make(revision.pending[:1])
            document, started = client.edit(document, edit), time.perf_counter()
            offer = await client.next_edit(document, edit.start)
            waits[offer is not None].append(1000 * (time.perf_counter() - started))
    return waits
