"""`wellform serve`."""

import argparse

from wellform.cli import flags
from wellform.lsp.server import serve


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="The default, and the only transport.")
    flags.add_settings(parser, *flags.MODEL, *flags.DECODING, *flags.RANKING, "ruff-diagnostics")


def run(arguments: argparse.Namespace) -> int:
    serve(flags.layer(arguments))
