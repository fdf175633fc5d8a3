"""Files with a JSON object on each line."""

import gzip
import json
import sys
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from wellform.core.errors import WellformError

T = TypeVar("T")


def numbered_lines(path: Path) -> Iterator[tuple[int, bytes]]:
    """The lines that are not blank. `-` is standard input, and a `.gz` file is unpacked."""
    opener = gzip.open if path.suffix == ".gz" else open
    try:
        with sys.stdin.buffer if path == Path("-") else opener(path, "rb") as file:
            yield from ((number, line) for number, line in enumerate(file, 1) if line.strip())
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise WellformError(f"{path}: {error}") from None


def parse(line: bytes) -> dict[str, Any]:
    try:
        fields = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise WellformError(f"not JSON in UTF-8: {error}") from None
    if not isinstance(fields, dict):
        raise WellformError("expected an object on each line")
    return fields


def read(path: Path, convert: Callable[[dict[str, Any]], T]) -> Iterator[T]:
    for number, line in numbered_lines(path):
        try:
            yield convert(parse(line))
        except WellformError as error:
            raise WellformError(f"{path}:{number}: {error}") from None


def read_tasks(path: Path, convert: Callable[[Any], T], expected: str) -> list[T]:
    """Like `read`, for a `convert` that takes the shape of a row on trust."""
    tasks = []
    for number, line in numbered_lines(path):
        try:
            tasks.append(convert(json.loads(line)))
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise WellformError(f"{path}:{number}: not {expected}: {error!r}") from None
    return tasks


def title(path: Path) -> str:
    """The file's name without its format's suffixes."""
    return path.name.removesuffix(".gz").removesuffix(".jsonl")
