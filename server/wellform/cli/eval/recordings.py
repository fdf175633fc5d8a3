"""On recorded suggestions: what the filter keeps, what ranking gains, and how long both take."""

import argparse
from pathlib import Path

from wellform.app import ranking_engine
from wellform.cli import evaluating, flags
from wellform.cli.terminal import progress_bar
from wellform.core.errors import WellformError
from wellform.evaluation import figures, json_lines, ranking, recordings
from wellform.evaluation.journal import Journal

ALIASES = ("filter",)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", metavar="FILE", nargs="+", type=Path, help="As for `rank`.")
    flags.add_language(parser)
    evaluating.add_output(parser)
    evaluating.add_run_code(parser, "For NDCG@10, on Python prompts that have HumanEval's tests")
    flags.add_settings(parser, "profile", "disabled-rules", *flags.JAVA)


def run(arguments: argparse.Namespace) -> int:
    if arguments.run_code and arguments.language != "python":
        raise WellformError("--run-code runs only Python")
    named = evaluating.named(arguments.files)
    files = {name: list(json_lines.read(path, recordings.Recording.of)) for name, path in named}
    if empty := [name for name, recorded in files.items() if not recorded]:
        raise WellformError(f"{empty[0]} has no prompts")
    settings, passes = flags.settings_for(None, arguments), evaluating.runner(arguments)
    journal: Journal[ranking.RankingResult] = evaluating.journal(
        arguments, settings, arguments.language
    )
    with progress_bar() as progress:
        engine = ranking_engine(settings, progress, arguments.language)
        for name, recorded in files.items():
            left = [each for each in recorded if each not in journal]
            done = len(recorded) - len(left)
            for batch in recordings.batches(engine, left):
                progress(f"Ranking {name}", done / len(recorded))
                for each, result in zip(batch, ranking.measure(engine, batch, passes), strict=True):
                    journal.record(each, result, persist=not result["unchecked"])
                done += len(batch)
    results = {name: [journal[each] for each in recorded] for name, recorded in files.items()}
    evaluating.publish(arguments, settings, list(figures.of_recordings(results)), results)
    return 0
