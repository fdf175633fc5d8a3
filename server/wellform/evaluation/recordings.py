"""JSON Lines of prompts, each with the suggestions that some model made for it."""

import gzip
import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from wellform.core.errors import WellformError
from wellform.core.text import Snapshot


@dataclass(frozen=True)
class Recording:
    fields: dict[str, Any]
    """The whole line, with whatever else its maker put there."""
    prompt: Snapshot
    texts: list[str]

    @classmethod
    def parse(cls, line: bytes) -> Self:
        try:
            fields = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise WellformError(f"not JSON in UTF-8: {error}") from None
        match fields:
            case {"prompt": str(prompt), "suggestions": list(suggestions)}:
                return cls(fields, Snapshot.of(prompt), list(map(_text, suggestions)))
        raise WellformError('expected an object with a "prompt" string and a "suggestions" list')


def _text(suggestion: object) -> str:
    match suggestion:
        case str(text) | {"generated_text": str(text)}:
            return text
        case None | {"generated_text": None}:  # how some services record an empty reply
            return ""
    raise WellformError(
        'a suggestion must be a string, or an object with a "generated_text" string'
    )


def numbered_lines(path: Path) -> Iterator[tuple[int, bytes]]:
    """The lines that are not blank. `-` is standard input, and a `.gz` file is unpacked."""
    opener = gzip.open if path.suffix == ".gz" else open
    try:
        with sys.stdin.buffer if path == Path("-") else opener(path, "rb") as file:
            yield from ((number, line) for number, line in enumerate(file, 1) if line.strip())
    except (EOFError, gzip.BadGzipFile) as error:
        raise WellformError(f"{path}: {error}") from None


def read(path: Path) -> Iterator[Recording]:
    for number, line in numbered_lines(path):
        try:
            yield Recording.parse(line)
        except WellformError as error:
            raise WellformError(f"{path}:{number}: {error}") from None
