"""What the evaluations share: running generated code, resuming, and publishing their figures."""

import argparse
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from wellform import __version__
from wellform.cli.terminal import complain
from wellform.evaluation import json_lines, report, sandbox
from wellform.evaluation.journal import Journal
from wellform.settings import Settings


def add_run_code(parser: argparse.ArgumentParser, purpose: str) -> None:
    parser.add_argument(
        "--run-code",
        action="store_true",
        help=f"{purpose}: agree to run generated code, in a child process with limits.",
    )


def runner(arguments: argparse.Namespace) -> Callable[[str], bool] | None:
    if not arguments.run_code:
        return None
    if not sandbox.network_barrier():
        complain("this system cannot cut the generated code off from the network")
    return cache(sandbox.passes)


def add_output(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--output",
        metavar="FOLDER",
        type=Path,
        help="For results.json, tables.md and chart.png. A run that was stopped goes on from here.",
    )


def named(paths: Sequence[Path]) -> list[tuple[str, Path]]:
    """Label each file with its name, or with its path if another file has that name."""
    titles = Counter(map(json_lines.title, paths))
    return [(name if titles[name := json_lines.title(p)] == 1 else str(p), p) for p in paths]


def journal(arguments: argparse.Namespace, settings: Settings, subject: str) -> Journal[Any]:
    if arguments.output:
        report.check_chart_library()
    conditions = settings.model_dump(exclude={"threads", "endpoint_timeout"})
    return Journal(arguments.output, (subject, arguments.run_code, conditions))


def publish(
    arguments: argparse.Namespace,
    settings: Settings,
    tables: Sequence[report.ResultTable],
    prompts: Mapping[str, object],
) -> None:
    print(report.markdown(tables))
    if arguments.output:
        used = settings.model_dump(by_alias=True)
        details = {"wellform": __version__, "settings": used, "prompts": prompts}
        report.write(arguments.output, tables, details)
