"""What the token index of a large project costs a typist, while it is built and afterwards."""

import asyncio
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import psutil

from wellform.core.progress import Progress
from wellform.evaluation import passages, releases, typist
from wellform.evaluation.bench import Figure
from wellform.evaluation.bench.memory import PeakMemory
from wellform.evaluation.passages import Passage
from wellform.evaluation.processor import until_idle
from wellform.lsp.client import Client
from wellform.settings import Settings

_FILES = 5000
_PAUSE_SECONDS = 1


def measure(settings: Settings, progress: Progress) -> Iterator[Figure]:
    with TemporaryDirectory(prefix="wellform-") as scratch:
        small, large = (_project(Path(scratch, str(size)), size) for size in (0, _FILES))
        # In this order a drift in the machine's speed falls on both alike.
        runs = [
            asyncio.run(_type(each, settings, progress)) for each in (small, large, large, small)
        ]
    few, many = (median(a[0] + b[0]) * 1000 for a, b in (runs[::3], runs[1:3]))
    detail = f"p50: {many:.0f} ms and {few:.0f} ms"
    name = f"Warm wait among {_FILES:,} files, over that in a small project"
    yield Figure(name, many / few, "x", detail, at_most=1.2)
    peak = max(peak for _, peak in runs[1:3])
    yield Figure(f"Peak memory among {_FILES:,} files", peak / 1e9, " GB", at_most=1.4)


def _project(folder: Path, size: int) -> list[Passage]:
    """Two passages of a small project, which is filled up to `size` with another's files."""
    own = releases.REPORTING[1]
    chosen, root = passages.cut_out([own], folder, 2), folder / own.name
    releases.WEB_APPLICATION.unpack(other := folder / "other")
    missing = max(size - len(list(root.rglob("*.py"))), 0)
    for number, path in enumerate(islice(cycle(sorted(other.rglob("*.py"))), missing)):
        (package := root / f"package{number // 50}").mkdir(exist_ok=True)
        (package / f"module{number}.py").write_bytes(path.read_bytes())
    return chosen


async def _type(
    chosen: list[Passage], settings: Settings, progress: Progress
) -> tuple[list[float], int]:
    """The warm waits and the peak memory. Between passages, the index is left to finish."""
    client, waits = Client(progress), list[float]()
    async with (
        client.serving(typist.as_in_an_editor(settings)) as process_id,
        PeakMemory(psutil.Process(process_id)) as peak,
    ):
        for passage in chosen:
            progress("Typing", None)
            strokes = await typist.retype(client, passage, typist.HESITANT, seed=0)
            waits += (stroke.seconds for stroke in strokes if stroke.kind == "warm")
            progress("Waiting for the index", None)
            await asyncio.sleep(_PAUSE_SECONDS)
            await until_idle(process_id)
    return waits, peak.bytes
