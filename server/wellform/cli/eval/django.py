"""On the Django corpus: exact match and BLEU of a tree model that was trained on it."""

import argparse
import ast
from pathlib import Path

from wellform.app import load_translator
from wellform.cli import flags
from wellform.cli.terminal import progress_bar
from wellform.core.errors import WellformError
from wellform.evaluation import translation
from wellform.evaluation.report import table
from wellform.training import corpus


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="FOLDER", type=Path, help="With all.anno and all.code.")
    parser.add_argument("--dev", action="store_true", help="The dev part, not the test part.")
    flags.add_settings(parser, "tree-model", "profile", "threads")


def run(arguments: argparse.Namespace) -> int:
    settings, part = flags.settings_for(None, arguments), "dev" if arguments.dev else "test"
    if not settings.tree_model:
        raise WellformError("give --tree-model: the shipped model was not trained on this corpus")
    pairs = corpus.read_django(arguments.folder, part)
    render = translation.with_astor() if settings.profile == "paper" else ast.unparse
    with progress_bar() as progress:
        model = load_translator(settings, progress)
        answer = translation.model_only(model, blocks=("def", "while"))
        scores = translation.scores(answer, pairs, render, progress)
    print(table(("Part", "Lines", *translation.HEADER), [(part, len(pairs), *scores.cells)]))
    return 0
