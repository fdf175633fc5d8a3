"""On HumanEval's single-line infilling: how often a suggestion is the missing line."""

import argparse
from pathlib import Path
from threading import Event

from wellform.app import lazy_engine
from wellform.cli import flags
from wellform.cli.terminal import progress_bar
from wellform.core.errors import WellformError
from wellform.engine.pipeline import Silence
from wellform.evaluation import infilling
from wellform.evaluation.tables import share, table

_FIFTHS = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, help="JSON Lines, which may be `.gz`.")
    parser.add_argument(
        "--fifths",
        type=int,
        nargs="+",
        default=range(_FIFTHS),
        choices=range(_FIFTHS),
        help="Only the problems whose number, divided by 5, leaves one of these. Default: all.",
    )
    flags.add_settings(parser, "confidence", *flags.DECODING, *flags.MODEL)


def run(arguments: argparse.Namespace) -> int:
    every = infilling.read(arguments.file)
    if not (tasks := [each for each in every if each.problem % _FIFTHS in arguments.fifths]):
        raise WellformError(f"{arguments.file} has no such tasks")
    results: dict[str, list[bool]] = {"invoked": [], "automatic": []}
    with progress_bar() as progress:
        engine = lazy_engine(flags.settings_for(None, arguments), progress)
        for done, task in enumerate(tasks):
            progress("Filling in lines", done / len(tasks))
            # In this order, so that the automatic request finds the prompt read, as in an editor.
            for kind, suggest in zip(
                results, (engine.complete, engine.complete_automatic), strict=True
            ):
                found = suggest(task.snapshot, task.cursor, Event())
                if found and not isinstance(found, Silence):
                    results[kind].append(task.is_solved_by(found[0]))
    count = len(tasks)
    rows = [
        (kind, count, share(len(r), count), share(sum(r), len(r)), share(sum(r), count))
        for kind, r in results.items()
    ]
    print(
        table(("Request", "Tasks", "With a suggestion", "Exact, of those", "Exact, of all"), rows)
    )
    return 0
