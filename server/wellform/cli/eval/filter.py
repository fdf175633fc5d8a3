"""On recorded suggestions: how many compile before cleaning, and how many are kept after it."""

import argparse
import time
from pathlib import Path

from wellform.app import engine
from wellform.cli import flags
from wellform.cli.terminal import progress_bar
from wellform.core.progress import Progress
from wellform.engine.pipeline import Engine
from wellform.evaluation import recordings
from wellform.evaluation.tables import share, table
from wellform.python.grammar import parses

_HEADER = (
    "Recording",
    "Suggestions",
    "Parse as recorded",
    "Kept, with a real body",
    "Prompts with one",
    "Time a suggestion",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", metavar="FILE", nargs="+", type=Path, help="As for `rank`.")
    flags.add_settings(parser, "profile", "disabled-rules")


def run(arguments: argparse.Namespace) -> int:
    ranker = engine(flags.settings_for(None, arguments))
    with progress_bar() as progress:
        rows = [_row(ranker, path, progress) for path in arguments.files]
    print(table(_HEADER, rows))
    return 0


def _row(ranker: Engine, path: Path, progress: Progress) -> tuple[object, ...]:
    recorded = list(recordings.read(path))
    texts = [text for recording in recorded for text in recording.texts]
    kept, started = [], time.perf_counter()
    for done, recording in enumerate(recorded):
        progress(f"Ranking {path.name}", done / len(recorded))
        kept.append(len(ranker.rank(recording.prompt, recording.texts, repair=False)))
    milliseconds = (time.perf_counter() - started) * 1000 / max(len(texts), 1)
    return (
        path.name.partition(".jsonl")[0],
        len(texts),
        share(sum(map(parses, texts)), len(texts)),
        share(sum(kept), len(texts)),
        share(sum(map(bool, kept)), len(recorded)),
        f"{milliseconds:.1f} ms",
    )
