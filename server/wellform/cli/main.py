"""The `wellform` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType
from typing import NoReturn

from wellform import __version__
from wellform.cli.terminal import FAILURE, complain, printable
from wellform.core.errors import WellformError
from wellform.core.installation import explaining_missing_libraries
from wellform.core.stack import with_large_stack

COMMANDS = {
    "serve": "Run the language server on standard input and output.",
    "demo": "Drive a real server on a sample: ranked completions, then repairs.",
    "complete": "Print ranked completions at a position in a file.",
    "generate": "Write the code that a sentence describes.",
    "rank": "Clean, filter and rank any model's output.",
    "check": "Report security findings in files, and repair them.",
    "rule": "Explain a finding's code: the weakness, an example, and what to do.",
    "setup": "Download and prepare the model.",
    "doctor": "Say what is installed, what loads and what is wrong.",
    "train": "Train a model that turns sentences into code.",
    "eval": "Measure the quality of suggestions and repairs.",
    "bench": "Measure speed and memory against their targets.",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """It may quote a file's name, which a shell's `*` has put among the flags."""
        super().error(printable(message))


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    _write_any_character()
    # Looking for them reads every installed package's metadata, and none is meant for Wellform.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    try:
        with explaining_missing_libraries():
            arguments = _parser(argv[0] if argv else None).parse_args(argv)
            status: int = with_large_stack(lambda: arguments.run(arguments))
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FAILURE
    except (WellformError, OSError) as error:
        complain(error)
        return FAILURE
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return status


def _write_any_character() -> None:
    """Redirected output is UTF-8. Windows would use a code page, which lacks most characters."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def _parser(chosen: str | None) -> argparse.ArgumentParser:
    parser = _Parser(
        prog="wellform",
        description="Python completions from a local model, checked before you see them.",
    )
    parser.add_argument("--version", action="version", version=f"wellform {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        subparser = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if name == chosen:  # no command pays for the imports of another
            module = _imported(f"wellform.cli.{name}")
            module.add_arguments(subparser)
            subparser.set_defaults(run=module.run)
    return parser


def _imported(name: str) -> ModuleType:
    """Modules hold no garbage. Searching them for it, now and at exit, would slow a short run."""
    gc.disable()
    try:
        return import_module(name)
    finally:
        gc.freeze()
        gc.enable()
