"""On prompts that the model finishes: what the constraint, the ranking and the repairs each add."""

import argparse
from pathlib import Path

from wellform.app import lazy_engine
from wellform.cli import evaluating, flags
from wellform.cli.terminal import progress_bar
from wellform.evaluation import figures, problems, stages
from wellform.evaluation.journal import Journal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        metavar="FILE",
        nargs="+",
        type=Path,
        help='JSON Lines with a Python "prompt", such as SecurityEval, HumanEval or CoderEval.',
    )
    parser.add_argument("--limit", metavar="N", type=flags.positive, help="Prompts of each file.")
    evaluating.add_output(parser)
    evaluating.add_run_code(parser, "For pass@1, on prompts that have HumanEval's tests")
    flags.add_settings(parser, *flags.DECODING, *flags.RANKING, *flags.MODEL)


def run(arguments: argparse.Namespace) -> int:
    named = evaluating.named(arguments.files)
    files = {name: problems.read(path)[: arguments.limit] for name, path in named}
    settings, passes = flags.settings_for(None, arguments), evaluating.runner(arguments)
    journal: Journal[stages.TrialResult] = evaluating.journal(arguments, settings, "stages")
    with progress_bar() as progress:
        engine = lazy_engine(settings, progress)
        for name, prompts in files.items():
            for done, problem in enumerate(prompts):
                if problem not in journal:
                    engine.generator()  # so that its progress does not interrupt this
                    progress(f"Finishing the prompts of {name}", done / len(prompts))
                    result = stages.Trial(engine, problem, passes).result()
                    journal.record(problem, result, persist=stages.is_checked(result))
    results = {name: [journal[each] for each in prompts] for name, prompts in files.items()}
    evaluating.publish(arguments, settings, list(figures.of_stages(results)), results)
    return 0
