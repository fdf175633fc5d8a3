"""The eager typist on the tuning projects, for choosing settings. It runs only when named."""

import asyncio
from collections.abc import Iterator

from wellform.core.progress import Progress
from wellform.evaluation import releases, typist
from wellform.evaluation.bench import Figure
from wellform.evaluation.bench.typing import PASSAGES, run_typist, savings
from wellform.settings import Settings


def measure(settings: Settings, progress: Progress) -> Iterator[Figure]:
    run = asyncio.run(run_typist(releases.TUNING, PASSAGES, typist.EAGER, settings, progress))
    yield from savings("Eager typist", run)
