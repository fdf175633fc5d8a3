"""On ODEX: how often the first suggestion after a comment passes the task's tests."""

import argparse
import random
from pathlib import Path

from wellform.app import lazy_engine
from wellform.cli import evaluating, flags
from wellform.cli.terminal import progress_bar
from wellform.core.errors import WellformError
from wellform.evaluation import json_lines, odex
from wellform.evaluation.journal import Journal
from wellform.evaluation.report import Share, table

_GENERATORS = ("tree", "lm", "merged")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, help="ODEX's JSON Lines.")
    parser.add_argument(
        "--limit", metavar="N", type=flags.positive, help="Only so many, in a fixed random order."
    )
    parser.add_argument(
        "--output", metavar="FOLDER", type=Path, help="A run that was stopped goes on from here."
    )
    evaluating.add_run_code(parser, "Required")
    flags.add_settings(parser, "generator", *flags.DECODING, *flags.LOCAL_MODEL)
    parser.epilog = "Measures all three generators, unless --generator names one."


def run(arguments: argparse.Namespace) -> int:
    if not (passes := evaluating.runner(arguments)):
        raise WellformError("this runs code that a model wrote; give --run-code to allow that")
    settings = flags.settings_for(None, arguments)
    if not (tasks := json_lines.read_tasks(arguments.file, odex.OdexTask.of, "an ODEX task")):
        raise WellformError(f"{arguments.file} has no tasks")
    names = [arguments.generator] if arguments.generator else _GENERATORS
    passed = dict.fromkeys([*names, "reference solutions"], 0)
    random.Random(0).shuffle(tasks)
    tasks = tasks[: arguments.limit]
    with progress_bar() as progress:
        shared = lazy_engine(settings, progress)
        is_instructed = names != ["tree"] and bool(shared.instruct_model())
        conditions = is_instructed, settings.model_dump(exclude={"threads", "generator"})
        programs: Journal[str] = Journal(arguments.output, conditions)
        for done, task in enumerate(tasks):
            for name in names:
                # The instruct model is not merged with the tree model.
                key = "lm" if is_instructed and name == "merged" else name, task
                if key not in programs:
                    program = task.with_suggestion(shared.configured(generator=name))
                    programs.record(key, program, persist=True)
                if passes(programs[key]):
                    passed[name] += 1
            if passes(task.with_solution()):
                passed["reference solutions"] += 1
            progress("Writing and testing", done / len(tasks))
    rows = [(name, count, len(tasks), Share(count, len(tasks))) for name, count in passed.items()]
    print(table(("Generator", "Passed", "Tasks", "pass@1"), rows))
    return 0
