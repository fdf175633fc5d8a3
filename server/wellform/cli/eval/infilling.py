"""On HumanEval's single-line infilling: how often a suggestion is the missing line."""

import argparse
from pathlib import Path
from threading import Event

from wellform.app import lazy_engine
from wellform.cli import flags
from wellform.cli.terminal import progress_bar
from wellform.core.errors import WellformError
from wellform.engine.pipeline import Silence
from wellform.evaluation import infilling, json_lines
from wellform.evaluation.report import Share, table

_FIFTHS = 5
_HEADER = ("Request", "Tasks", "With a suggestion", "Exact, of those", "Exact, of all")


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
    every = json_lines.read_tasks(arguments.file, infilling.InfillingTask.of, "an infilling task")
    if not (tasks := [each for each in every if each.problem % _FIFTHS in arguments.fifths]):
        raise WellformError(f"{arguments.file} has no such tasks")
    results: dict[str, list[bool]] = {"invoked": [], "automatic": []}
    with progress_bar() as progress:
        engine = lazy_engine(flags.settings_for(None, arguments), progress)
        requests = {"invoked": engine.complete, "automatic": engine.complete_automatic}
        for done, task in enumerate(tasks):
            progress("Filling in lines", done / len(tasks))
            # In this order, so that the automatic request finds the prompt cached, as in an editor.
            for kind, suggest in requests.items():
                found = suggest(task.snapshot, task.cursor, Event())
                if found and not isinstance(found, Silence):
                    results[kind].append(task.is_solved_by(found[0]))
    count = len(tasks)
    rows = [
        (kind, count, Share(len(r), count), Share(sum(r), len(r)), Share(sum(r), count))
        for kind, r in results.items()
    ]
    print(table(_HEADER, rows))
    return 0
