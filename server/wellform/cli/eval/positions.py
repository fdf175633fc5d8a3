"""Ask for completions at random places in real code, and compile the file with each one in it."""

import argparse
import statistics
import time
from itertools import islice
from pathlib import Path
from threading import Event

from wellform.app import lazy_engine
from wellform.cli import flags
from wellform.cli.terminal import complain, progress_bar
from wellform.core.errors import WellformError
from wellform.core.text import apply_edits
from wellform.evaluation.cursors import library_files, sample
from wellform.evaluation.report import table
from wellform.python.syntax.grammar import syntax_error


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", metavar="FILE", nargs="*", type=Path, help="Default: part of the standard library."
    )
    parser.add_argument("--count", type=flags.positive, default=100)
    parser.add_argument("--seed", type=int, default=0)
    flags.add_settings(parser, *flags.MODEL, *flags.DECODING)


def run(arguments: argparse.Namespace) -> int:
    cursors = islice(sample(arguments.files or library_files(), arguments.seed), arguments.count)
    answered = exact = offered = broken = 0
    waits = []
    with progress_bar() as progress:
        engine = lazy_engine(flags.settings_for(None, arguments), progress)
        engine.generator()
        for done, cursor in enumerate(cursors):
            progress("Completing", done / arguments.count)
            snapshot, started = cursor.snapshot, time.perf_counter()
            suggestions = engine.complete(snapshot, cursor.offset, Event())
            waits.append(time.perf_counter() - started)
            point = snapshot.point(cursor.offset)
            place = f"{snapshot.path}:{point.line}:{point.column}"
            if not suggestions:
                complain(f"{place}: no suggestion")
            for suggestion in suggestions:
                if error := syntax_error(apply_edits(snapshot.text, suggestion.edits)):
                    complain(f"{place}: {suggestion.edit.text!r} leaves an error: {error.msg}")
                    broken += 1
            if suggestions:
                answered += 1
            offered += len(suggestions)
            if suggestions and cursor.is_restored_by(suggestions[0].edit):
                exact += 1
    if not waits:
        raise WellformError("the files hold no code")
    rows = [
        ("Requests", len(waits)),
        ("Requests with a suggestion", answered),
        ("First suggestion is the original statement", exact),
        ("Suggestions", offered),
        ("Suggestions that leave a syntax error", broken),
        ("Median wait, nothing cached", f"{statistics.median(waits):.1f} s"),
    ]
    print(table(("Measure", "Result"), rows))
    return 0
