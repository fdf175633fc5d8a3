"""The ends of functions that the typist writes again.

The choice uses only Python's parser and a checksum, so no change to Wellform can move it.
"""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from pathlib import Path
from zlib import crc32

from wellform.core.text import Point, Snapshot
from wellform.evaluation.releases import Release

_CHARACTERS = range(120, 260)
_KEY = re.compile(r"\s*\n[ \t]*|.")
"""One keystroke. A line break and its indentation are one, as the editor indents by itself."""


@dataclass(frozen=True)
class Passage:
    """The last statements of a function, and their file as it is without them."""

    snapshot: Snapshot
    start: int
    text: str


def keys(text: str) -> list[str]:
    return _KEY.findall(text)


def lines(text: str) -> list[str]:
    """Each with the keystroke that leads to the start of the next."""
    return re.findall(r"\S.*\s*", text)


def cut_out(releases: Sequence[Release], folder: Path, count: int) -> list[Passage]:
    """Unpack the releases in `folder`, and take passages from each in turn, one a file.

    The files are saved without them, so the answer is nowhere on disk.
    """
    for release in releases:
        release.unpack(folder / release.name)
    turns = zip_longest(*(_of_project(folder / release.name) for release in releases))
    chosen = list(islice((each for turn in turns for each in turn if each), count))
    for snapshot in (passage.snapshot for passage in chosen):
        assert snapshot.path
        snapshot.path.write_text(snapshot.text, "utf-8")
    return sorted(chosen, key=lambda each: str(each.snapshot.path))  # a project at a time


def _of_project(root: Path) -> Iterator[Passage]:
    paths = sorted(root.rglob("*.py"), key=lambda p: crc32(p.relative_to(root).as_posix().encode()))
    return filter(None, (of_file(Snapshot.of(path.read_text("utf-8"), path)) for path in paths))


def of_file(snapshot: Snapshot) -> Passage | None:
    """Pick one passage from a file; None if no function has an ending of the right length."""
    return min(_endings(snapshot), key=lambda each: crc32(each.text.encode()), default=None)


def _endings(snapshot: Snapshot) -> Iterator[Passage]:
    text = snapshot.text
    for function in ast.walk(ast.parse(text)):
        if isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef) and function.end_lineno:
            end = snapshot.offset(snapshot.line_span(function.end_lineno).end)
            body = function.body if ast.get_docstring(function) is None else function.body[1:]
            starts = (snapshot.offset(Point(each.lineno, each.col_offset + 1)) for each in body)
            if start := next((at for at in starts if end - at in _CHARACTERS), None):
                without = Snapshot(text[:start] + text[end:], snapshot.path)
                yield Passage(without, start, text[start:end])
