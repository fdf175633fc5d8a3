"""`wellform rank`."""

import argparse
import json
from functools import cache
from pathlib import Path

from wellform.app import ranking_engine
from wellform.cli import flags
from wellform.cli.terminal import FAILURE, complain, progress_bar
from wellform.core.candidates import Suggestion
from wellform.core.errors import (
    EndpointError,
    ModelError,
    NotInstalledError,
    ToolError,
    WellformError,
)
from wellform.core.text import Snapshot, apply_edits
from wellform.engine.pipeline import RankingEngine
from wellform.evaluation import json_lines, recordings
from wellform.evaluation.recordings import Recording

_warn_once = cache(complain)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        metavar="FILE",
        type=Path,
        help='JSON Lines of {"prompt", "suggestions"}, plain or .gz; - for standard input.',
    )
    flags.add_language(parser)
    parser.add_argument(
        "--repair", action="store_true", help="Try a repair when the best suggestion is flagged."
    )
    flags.add_settings(
        parser, *flags.RANKING, *flags.JAVA, *flags.MODEL, "max-tokens", "context-tokens"
    )


def run(arguments: argparse.Namespace) -> int:
    """A bad line is reported and keeps its place in the output, and the rest go on."""
    status = 0
    with progress_bar() as progress:
        engine = ranking_engine(flags.settings_for(None, arguments), progress, arguments.language)
        for batch in recordings.batches(engine, json_lines.numbered_lines(arguments.file)):
            readable = filter(None, (_if_readable(line) for _, line in batch))
            recordings.prepare_batch(engine, readable)
            for number, line in batch:
                output, error = _answer(engine, line, repair=arguments.repair)
                if error:
                    complain(f"{arguments.file}:{number}: {error}")
                    output["error"] = str(error)
                    status = FAILURE
                print(json.dumps(output), flush=True)
    return status


def _if_readable(line: bytes) -> Recording | None:
    try:
        return Recording.of(json_lines.parse(line))
    except WellformError:
        return None


def _answer(
    engine: RankingEngine, line: bytes, *, repair: bool
) -> tuple[dict[str, object], WellformError | None]:
    output: dict[str, object] = {"input": line.decode(errors="replace").strip()}
    try:
        recording = Recording.of(json_lines.parse(line))
        output = recording.fields
        ranked = engine.rank(recording.prompt, recording.texts, repair=repair)
    except EndpointError as error:  # the line keeps its ranking, and later ones may fare better
        return _answer(engine, line, repair=False)[0], error
    except NotInstalledError as error:
        _warn_once(f"only the rules repair: {error}")
        by_rule = [each for each in engine.settings.repair_methods if each == "rules"]
        return _answer(engine.configured(repair_methods=by_rule), line, repair=repair)
    except (ModelError, ToolError):
        raise
    except WellformError as error:
        return output | {"ranked": []}, error
    return output | {"ranked": [_to_json(recording.prompt, each) for each in ranked]}, None


def _to_json(prompt: Snapshot, suggestion: Suggestion) -> dict[str, object]:
    program = apply_edits(prompt.text, suggestion.edits)
    return {
        "index": suggestion.candidate.index,
        "code": prompt.with_own_newlines(program + "\n"),
        **suggestion.to_json(),
    }
