"""What a large project, a long file and a long sitting cost."""

import asyncio
import random
import sysconfig
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import psutil

from wellform.app import engine
from wellform.core.progress import Progress
from wellform.core.text import Edit, Snapshot, apply_edits
from wellform.evaluation import passages, typist
from wellform.evaluation.bench import Figure
from wellform.evaluation.cursors import library_files
from wellform.evaluation.passages import Passage
from wellform.lsp.client import Client
from wellform.python.files.source_file import SourceFile
from wellform.python.syntax.lines import logical_lines
from wellform.settings import Settings

_TYPED_IN = "sched"
_OF_2000_LINES = "mailbox"
_OF_18000_LINES = "argparse difflib doctest inspect pydoc tarfile zipimport pickle"
_PROJECT_FILES = 10_000
_FILES = 50
_FILES_TO_FILL_THE_CACHE = 6
_EDITS = 5000
_EDITS_A_VISIT = 50


def measure(settings: Settings, progress: Progress) -> Iterator[Figure]:
    yield _rescan(settings)
    yield asyncio.run(_large_project(settings, progress))
    yield asyncio.run(_long_file(settings, progress))
    yield asyncio.run(_long_sitting(settings, progress))


def _library(names: str) -> str:
    paths = (Path(sysconfig.get_path("stdlib"), f"{name}.py") for name in names.split())
    return "".join(SourceFile.read(path).text for path in paths)


def _rescan(settings: Settings) -> Figure:
    scanner, snapshot = engine(settings), Snapshot(_library(_OF_2000_LINES))
    returns = [line for line in logical_lines(snapshot.text) if line.code.startswith("return ")]
    again, whole = [], []
    scanner.diagnose(snapshot, incremental=True)
    for line in sorted(random.Random(0).sample(returns, 15), key=lambda line: -line.start):
        snapshot = Snapshot(apply_edits(snapshot.text, [Edit(line.end, line.end, " or None")]))
        started = time.perf_counter()
        scanner.diagnose(snapshot, incremental=True)
        again.append((halfway := time.perf_counter()) - started)
        scanner.diagnose(snapshot)
        whole.append(time.perf_counter() - halfway)
    fast, slow = median(again) * 1000, median(whole) * 1000
    detail = f"{fast:.0f} ms and {slow:.0f} ms, in {snapshot.line_count:,} lines"
    return Figure(
        "Rescan after an edit, times faster than a full scan", slow / fast, "x", detail, 5
    )


async def _large_project(settings: Settings, progress: Progress) -> Figure:
    """Start a server in a workspace folder, and open a file that imports from it."""
    text, waits = "from m0 import f\n" + _library(_TYPED_IN), {1: [], _PROJECT_FILES: list[float]()}
    with TemporaryDirectory(prefix="wellform-") as scratch:
        for size in waits:
            (folder := Path(scratch, str(size))).mkdir()
            for number in range(size):
                (folder / f"m{number}.py").write_text(text)
        for size in (1, _PROJECT_FILES, _PROJECT_FILES, 1) * 2:
            client, folder = Client(progress), Path(scratch, str(size))
            async with client.serving(settings.model_dump(by_alias=True), folder):
                started = time.perf_counter()
                await client.underlines(client.open(text, folder / "m0.py"))
                waits[size].append(client.handshake_seconds + time.perf_counter() - started)
    small, large = map(median, waits.values())
    name = f"Handshake and first diagnostics among {_PROJECT_FILES:,} files, over those for one"
    return Figure(name, large / small, "x", f"{large:.2f} s and {small:.2f} s", at_most=1.2)


async def _long_file(settings: Settings, progress: Progress) -> Figure:
    """The same keys at the end of the same code, with and without much more code above it."""
    passage = passages.of_file(Snapshot(_library(_TYPED_IN)))
    assert passage
    short = _below(_library(_OF_2000_LINES), passage)
    long = _below(_library(_OF_18000_LINES), short)
    waits: dict[Passage, list[float]] = {short: [], long: []}
    # In this order a drift in the machine's speed falls on both alike.
    for turn in (short, long, long, short):
        # A new server each time, or one turn would find the prompts of the last in its cache.
        client = Client(progress)
        async with client.serving(settings.model_dump(by_alias=True)):
            progress("Typing in a long file", None)
            strokes = await typist.retype(client, turn, typist.HESITANT, seed=0)
        waits[turn] += (stroke.seconds * 1000 for stroke in strokes if stroke.kind == "warm")
    detail = ", ".join(
        f"{median(times):.0f} ms in {turn.snapshot.line_count:,} lines"
        for turn, times in waits.items()
    )
    ratio = median(waits[long]) / median(waits[short])
    return Figure("Warm wait at ten times the lines", ratio, "x", detail, at_most=1.5)


def _below(code: str, passage: Passage) -> Passage:
    snapshot = Snapshot(code + passage.snapshot.text)
    return replace(passage, snapshot=snapshot, start=len(code) + passage.start)


async def _long_sitting(settings: Settings, progress: Progress) -> Figure:
    """Hurried typing. A request that is never answered would hang this, and an error ends it."""
    client, sizes = Client(progress), []
    sources = [SourceFile.read(path).text for path in library_files()]
    async with client.serving(settings.model_dump(by_alias=True)) as process_id:
        texts = [f"# copy {n}\n{sources[n % len(sources)]}\n" for n in range(_FILES)]
        documents, visits = list(map(client.open, texts)), _EDITS // _EDITS_A_VISIT
        # Hurried typing would take all of the run to fill the cache of prompts to its budget.
        progress("Filling the cache", None)
        for document in documents[:_FILES_TO_FILL_THE_CACHE]:
            await client.complete(document, len(document.source))
        for visit in range(visits):
            progress("Editing many files", visit / visits)
            document, asked = documents[visit % _FILES], []
            for key in f"total_{visit} = sum(len(each) for each in dir())\n".rjust(
                _EDITS_A_VISIT, "\n"
            ):
                end = len(document.source)
                document = client.edit(document, Edit(end, end, key))
                asked.append(asyncio.create_task(client.complete(document, end + 1, invoked=False)))
                await asyncio.sleep(0.01)
            await asyncio.gather(*asked, client.underlines(document))
            documents[visit % _FILES] = document
            sizes.append(psutil.Process(process_id).memory_info().rss / 1e9)
    # The first visit to a file leaves things in caches, which is no leak.
    before, after = median(sizes[_FILES - 10 : _FILES]), median(sizes[-10:])
    detail = f"{before:.2f} GB and {after:.2f} GB; {_FILES} files, every request answered"
    name = f"Memory after {_EDITS:,} edits, over that after half of them"
    return Figure(name, after / before, "x", detail, at_most=1.05)
