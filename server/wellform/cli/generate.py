"""`wellform generate`."""

import argparse
import json
import sys
from collections.abc import Iterator

from wellform.app import describer
from wellform.cli import flags, listing
from wellform.cli.terminal import FAILURE, complain, printable, progress_bar
from wellform.core.candidates import Suggestion
from wellform.core.errors import SourceError
from wellform.core.text import Edit
from wellform.engine.pipeline import Silence


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "intent",
        metavar="INTENT",
        help="Such as 'sort `rows` by the second column'. With -, one a line from standard input.",
    )
    parser.add_argument("--json", action="store_true", help="Print a JSON line for each intent.")
    flags.add_settings(
        parser, "generator", "candidates", "max-tokens", *flags.RANKING, *flags.MODEL
    )


def run(arguments: argparse.Namespace) -> int:
    status, is_stream = 0, arguments.intent == "-"
    with progress_bar() as progress:
        generate = describer(flags.settings_for(None, arguments), progress)
        for origin, intent in _lines() if is_stream else [("", arguments.intent)]:
            try:
                suggestions = generate(intent)
            except SourceError as error:
                complain(f"{origin}{error}")
                suggestions, status = [], FAILURE
            else:
                if not suggestions:
                    complain(f"{origin}{Silence.NOTHING_FITS}")
            if arguments.json:
                print(_to_json(intent, suggestions), flush=True)
            elif suggestions:
                print(f"# {printable(intent)}\n" * is_stream + _to_text(suggestions), flush=True)
    return status


def _lines() -> Iterator[tuple[str, str]]:
    for number, line in enumerate(sys.stdin.buffer, 1):
        try:
            intent = line.decode("utf-8-sig").strip()
        except UnicodeDecodeError:
            raise SourceError(f"line {number} of standard input is not UTF-8") from None
        if intent:
            yield f"line {number}: ", intent


def _to_json(intent: str, suggestions: list[Suggestion]) -> str:
    candidates = [{"code": each.candidate.text, **each.to_json()} for each in suggestions]
    return json.dumps({"intent": intent, "candidates": candidates})


def _to_text(suggestions: list[Suggestion]) -> str:
    return "\n".join(
        listing.entry(rank, each.verdict, "", Edit(0, 0, each.candidate.text), each.notes)
        for rank, each in enumerate(suggestions, 1)
    )
