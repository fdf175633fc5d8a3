"""`wellform bench`."""

import argparse
import json
import pkgutil
import platform
from dataclasses import asdict
from importlib import import_module

import psutil

from wellform.cli import flags
from wellform.cli.terminal import progress_bar
from wellform.evaluation import bench
from wellform.evaluation.bench import Figure
from wellform.evaluation.processor import instruction_sets

_NAMES = [module.name for module in pkgutil.iter_modules(bench.__path__)]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "names",
        metavar="NAME",
        nargs="*",
        type=_known,
        help=f"Any of: {', '.join(_NAMES)}. Default: all but tuning.",
    )
    parser.add_argument("--json", action="store_true", help="Print a JSON line for each figure.")
    flags.add_settings(parser, *flags.LOCAL_MODEL, *flags.DECODING)


def run(arguments: argparse.Namespace) -> int:
    """Exits with 1 if a target is missed."""
    settings, status = flags.settings_for(None, arguments), 0
    sets = instruction_sets()
    if not arguments.json:
        machine = f"{psutil.cpu_count()} CPUs ({' '.join([platform.machine(), *sets])})"
        print(f"{settings.model}, {machine}, Python {platform.python_version()}", flush=True)
    for name in arguments.names or [each for each in _NAMES if each != "tuning"]:
        with progress_bar() as progress:
            figures = list(import_module(f"{bench.__name__}.{name}").measure(settings, progress))
        for figure in figures:
            row = {
                "benchmark": name,
                **asdict(figure),
                "met": figure.is_met,
                "instruction_sets": sets,
            }
            print(json.dumps(row) if arguments.json else _to_text(figure), flush=True)
            status |= not figure.is_met
    return status


def _known(name: str) -> str:
    if name not in _NAMES:
        raise argparse.ArgumentTypeError(f"there is no benchmark {name!r}; try {', '.join(_NAMES)}")
    return name


def _to_text(figure: Figure) -> str:
    verdict = figure.target and f"  [{'met' if figure.is_met else 'MISSED'}: {figure.target}]"
    detail = figure.detail and f"\n    {figure.detail}"
    return f"{figure.name}: {figure.value:.3g}{figure.unit}{verdict}{detail}"
