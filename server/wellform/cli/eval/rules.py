"""On recorded suggestions: how many of the findings that they introduce the rules repair."""

import argparse
from pathlib import Path

from wellform.evaluation.rule_coverage import measure


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", metavar="FILE", nargs="+", type=Path, help="As for `rank`.")


def run(arguments: argparse.Namespace) -> int:
    print(measure(arguments.files))
    return 0
