"""Next edits on the changes between real releases: how many are right, and what they foresee."""

import argparse

from wellform.cli.terminal import progress_bar
from wellform.evaluation import replay
from wellform.evaluation.report import ResultTable, Share


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--half", choices=replay.HALVES, default="reporting")


def run(arguments: argparse.Namespace) -> int:
    packages, tallies = replay.packages(arguments.half), {}
    with progress_bar() as progress:
        for done, (name, releases) in enumerate(packages.items()):
            progress(f"Replaying {name}", done / len(packages))
            tallies[name] = replay.of_package(releases)
    rows = [_row(name, each) for name, each in tallies.items()]
    print(ResultTable(f"Next edits, {arguments.half}", [*rows, _row("All", *tallies.values())]))
    return 0


def _row(name: str, *tallies: replay.Tally) -> dict[str, object]:
    right = Share.of(is_right for each in tallies for _, is_right in each.offers)
    later = sum(each.later for each in tallies)
    return {
        "Package": name,
        "Offers": right.whole,
        "Right": right,
        "Later in-place changes": later,
        "Foreseen": Share(sum(each.foreseen for each in tallies), later),
    }
