"""Cursors in real code, as they stood while that code was being typed."""

import random
import sysconfig
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from wellform.core.text import Edit, Snapshot, apply_edits
from wellform.python.files.source_file import SourceFile
from wellform.python.syntax.lexer import ending
from wellform.python.syntax.lines import logical_lines

_LIBRARY = "bisect calendar cmd configparser csv fnmatch glob netrc queue sched shlex textwrap wave"


@dataclass(frozen=True)
class Cursor:
    snapshot: Snapshot
    """Lacks the rest of the statement, except for the brackets that an editor closes by itself."""
    offset: int
    original: str

    def is_restored_by(self, edit: Edit) -> bool:
        return apply_edits(self.snapshot.text, [edit]) == self.original


def library_files() -> list[Path]:
    """Some modules of the standard library, which every machine with Python has."""
    return [Path(sysconfig.get_path("stdlib"), f"{name}.py") for name in _LIBRARY.split()]


def sample(paths: Sequence[Path], seed: int) -> Iterator[Cursor]:
    """Yield random cursors without end, each in a statement and outside strings and comments."""
    rng = random.Random(seed)
    snapshots = [SourceFile.read(path).snapshot for path in paths]
    statements = [
        (snapshot, line)
        for snapshot in snapshots
        for line in logical_lines(snapshot.text)
        if not line.is_string
    ]
    while statements:
        snapshot, line = rng.choice(statements)
        cut = rng.randrange(len(line.code))
        typed = ending(line.code[:cut])
        if not typed.in_prose:
            offset, text = line.code_start + cut, snapshot.text
            unfinished = text[:offset] + typed.closers * rng.randrange(2) + text[line.end :]
            yield Cursor(replace(snapshot, text=unfinished), offset, text)
