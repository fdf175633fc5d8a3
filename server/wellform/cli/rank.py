"""`wellform rank`."""

import argparse
import json
from pathlib import Path

from wellform.app import lazy_engine
from wellform.cli import flags
from wellform.cli.terminal import FAILURE, complain, progress_bar
from wellform.core.candidates import Suggestion
from wellform.core.errors import ModelError, WellformError
from wellform.core.text import Snapshot, apply_edits
from wellform.evaluation.recordings import Recording, numbered_lines


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        metavar="FILE",
        type=Path,
        help='JSON Lines of {"prompt", "suggestions"}, plain or .gz; - for standard input.',
    )
    parser.add_argument("--language", choices=["python"], default="python")
    parser.add_argument(
        "--repair", action="store_true", help="Try a repair when the best suggestion is flagged."
    )
    flags.add_settings(parser, *flags.RANKING, *flags.MODEL, "max-tokens", "context-tokens")


def run(arguments: argparse.Namespace) -> int:
    """A bad line is reported and keeps its place in the output, and the rest go on."""
    status = 0
    with progress_bar() as progress:
        engine = lazy_engine(flags.settings_for(None, arguments), progress)
        for number, line in numbered_lines(arguments.file):
            output: dict[str, object] = {"input": line.decode(errors="replace").strip()}
            try:
                recording = Recording.parse(line)
                output = recording.fields
                ranked = engine.rank(recording.prompt, recording.texts, repair=arguments.repair)
                output["ranked"] = [_to_json(recording.prompt, each) for each in ranked]
            except ModelError:
                raise
            except WellformError as error:
                complain(f"{arguments.file}:{number}: {error}")
                output |= {"ranked": [], "error": str(error)}
                status = FAILURE
            print(json.dumps(output), flush=True)
    return status


def _to_json(prompt: Snapshot, suggestion: Suggestion) -> dict[str, object]:
    program = apply_edits(prompt.text, suggestion.edits)
    return {
        "index": suggestion.candidate.index,
        "code": prompt.with_own_newlines(program + "\n"),
        **suggestion.to_json(),
    }
