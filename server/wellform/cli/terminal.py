"""What commands say on standard error: complaints and progress."""

import json
import re
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Never

from wellform.core.progress import Progress

if TYPE_CHECKING:  # it is imported where it is used, since most runs of `check` show no bar
    from tqdm import tqdm

FAILURE = 2
"""The exit status for bad usage, and for work that could not be done."""
_CI_COMMAND = re.compile(r"(?<=#)#(?=\w*\[)")
"""GitHub Actions, Azure Pipelines and TeamCity obey `##[`, `##vso[` and the like within a line."""


def printable(text: str, keep: str = "") -> str:
    """Escape what a terminal or a CI runner would obey or hide, except the characters in `keep`."""
    shown = "".join(
        c if c.isprintable() or c in keep or unicodedata.category(c) == "Zs" else ascii(c)[1:-1]
        for c in text
    )
    return _CI_COMMAND.sub(r"\\x23", shown)


def printable_json(value: object, indent: int | None = None) -> str:
    return _CI_COMMAND.sub(r"\\u0023", json.dumps(value, indent=indent))


def complain(problem: object) -> None:
    from tqdm import tqdm

    if isinstance(problem, OSError) and problem.filename and problem.strerror:
        problem = f"{problem.filename}: {problem.strerror}"
    tqdm.write(printable(f"wellform: {problem}"), sys.stderr)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Print a line for each step, with a bar under it once the step's size is known."""
    from tqdm import tqdm

    current: str | None = None
    bar: tqdm[Never] | None = None

    def report(step: str, share: float | None) -> None:
        nonlocal current, bar
        if step != current:
            _finish(bar)
            current, bar = step, None
            print(printable(f"{step}..."), file=sys.stderr)
        if share is not None:
            if bar is None:
                pause = 0.1 if sys.stderr.isatty() else 5
                layout = "{percentage:3.0f}%|{bar:40}| {elapsed}<{remaining}"
                bar = tqdm(total=1, bar_format=layout, mininterval=pause, miniters=0, position=0)
            bar.update(share - bar.n)

    try:
        yield report
        _finish(bar)
    finally:
        if bar is not None:
            bar.close()


def _finish(bar: "tqdm[Never] | None") -> None:
    if bar is not None:
        bar.update(1 - bar.n)
        bar.close()
