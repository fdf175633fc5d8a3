"""Train the tree model with each of its four switches off, and score each on the dev set."""

import argparse
from pathlib import Path

from wellform.cli import flags
from wellform.cli.terminal import complain, progress_bar
from wellform.cli.train import add_recipe, chosen_recipe
from wellform.core.errors import WellformError
from wellform.evaluation import ablation
from wellform.evaluation.report import table
from wellform.models.tree.architecture import BILSTM
from wellform.training import corpus

_FULL_SEEDS = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", type=Path, help="As for `wellform train`.")
    parser.add_argument(
        "--output",
        metavar="FOLDER",
        type=Path,
        required=True,
        help="Where the models go. The same command again goes on where it was cut off.",
    )
    parser.add_argument(
        "--full", action="store_true", help="All 16 combinations, each with five seeds."
    )
    add_recipe(parser)


def run(arguments: argparse.Namespace) -> int:
    settings, skipped = flags.settings_for(None, arguments), corpus.Skipped()
    if chosen_recipe(arguments).encoder == BILSTM:
        raise WellformError("name a pretrained encoder: the ablation compares it with the BiLSTM")
    data = corpus.Data(*corpus.train_and_dev(arguments.data, skipped))
    for line in skipped.lines():
        complain(line)
    seeds, rows = range(1, _FULL_SEEDS + 1 if arguments.full else 2), []
    for switches in ablation.grid(full=arguments.full):
        scores = []
        for seed in seeds:
            recipe = chosen_recipe(arguments, **switches.keys, seed=seed)
            folder = arguments.output / f"{switches.name}-seed-{seed}"
            with progress_bar() as progress:
                scores.append(ablation.trial(recipe, data, folder, settings, progress, complain))
        rows.append(ablation.row(switches, scores))
    print(table(ablation.HEADER, rows))
    return 0
