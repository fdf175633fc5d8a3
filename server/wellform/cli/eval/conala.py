"""On CoNaLa, or any pairs of intent and snippet: BLEU, exact match and the share that is valid."""

import argparse
from pathlib import Path

from wellform.app import load_translator
from wellform.cli import flags
from wellform.cli.terminal import complain, progress_bar
from wellform.evaluation import translation
from wellform.evaluation.report import table
from wellform.training import corpus


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, help="Such as conala-test.json.")
    parser.add_argument(
        "--dev", action="store_true", help="Only the pairs that `wellform train` holds out of FILE."
    )
    parser.epilog = (
        "Scores the first candidate of `wellform generate`. With `--profile paper`, scores the "
        "tree model's own first choice, with both it and the reference written out by astor."
    )
    flags.add_settings(parser, "generator", "profile", *flags.LOCAL_MODEL)
    parser.set_defaults(generator="tree")


def run(arguments: argparse.Namespace) -> int:
    settings, skipped, file = flags.settings_for(None, arguments), corpus.Skipped(), arguments.file
    pairs = corpus.train_and_dev(file, skipped)[1] if arguments.dev else corpus.read(file, skipped)
    for line in skipped.lines():
        complain(line)
    with progress_bar() as progress:
        if settings.profile == "paper":
            name, render = "tree, the paper's profile", translation.with_astor()
            answer = translation.model_only(load_translator(settings, progress))
        else:
            name, render = f"generate --generator {settings.generator}", None
            answer = translation.through_generate(settings, progress)
        scores = translation.scores(answer, pairs, render, progress)
    print(table(("System", "Pairs", *translation.HEADER), [(name, len(pairs), *scores.cells)]))
    return 0
