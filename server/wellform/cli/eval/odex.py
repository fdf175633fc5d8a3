"""On ODEX: how often the first suggestion after a comment passes the task's tests."""

import argparse
from dataclasses import replace
from functools import cache
from pathlib import Path

from wellform.app import lazy_engine
from wellform.cli import flags
from wellform.cli.terminal import complain, progress_bar
from wellform.core.errors import WellformError
from wellform.evaluation import odex, sandbox
from wellform.evaluation.tables import share, table

_GENERATORS = ("tree", "lm", "merged")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, help="ODEX's JSON Lines.")
    parser.add_argument(
        "--run-code",
        action="store_true",
        help="Required: agree to run generated code, in a child process with limits.",
    )
    flags.add_settings(parser, "generator", *flags.DECODING, *flags.MODEL)
    parser.epilog = "Measures all three generators, unless --generator names one."


def run(arguments: argparse.Namespace) -> int:
    if not arguments.run_code:
        raise WellformError("this runs code that a model wrote; give --run-code to allow that")
    settings, tasks = flags.settings_for(None, arguments), odex.read(arguments.file)
    if not sandbox.network_barrier():
        complain("this system cannot cut the generated code off from the network")
    names = [arguments.generator] if arguments.generator else _GENERATORS
    passed, passes = dict.fromkeys([*names, "reference solutions"], 0), cache(sandbox.passes)
    with progress_bar() as progress:
        shared = lazy_engine(settings, progress)
        for done, task in enumerate(tasks):
            for name in names:
                engine = replace(shared, settings=settings.model_copy(update={"generator": name}))
                passed[name] += passes(task.with_suggestion(engine))
            passed["reference solutions"] += passes(task.with_solution())
            progress("Writing and testing", done / len(tasks))
    rows = [(name, count, len(tasks), share(count, len(tasks))) for name, count in passed.items()]
    print(table(("Generator", "Passed", "Tasks", "pass@1"), rows))
    return 0
