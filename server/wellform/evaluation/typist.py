"""A typist who writes real files again, a key at a time, in an editor that asks at every key."""

import asyncio
import random
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from wellform.core.text import Edit, Snapshot
from wellform.lsp.client import Client
from wellform.python.abridging import functions
from wellform.python.lines import logical_lines
from wellform.python.source_file import SourceFile

_SECONDS_A_KEY = (0.1, 0.25)
_SECONDS_AT_A_LINE = (0.3, 1.2)
_KEYS_TO_NOTICE = 2
"""How far the typist types along a right suggestion before pressing Tab."""
_PASSAGE_CHARACTERS = range(120, 260)
_KEY = re.compile(r"\s*\n[ \t]*|.")
"""The editor indents a new line by itself."""


@dataclass(frozen=True)
class Passage:
    """The last statements of a function, and their file as it is without them."""

    snapshot: Snapshot
    start: int
    text: str


@dataclass(frozen=True)
class Keystroke:
    snapshot: Snapshot
    cursor: int
    seconds: float
    """From the key until the answer."""
    kind: str
    """`cold` right after a jump, `through` if the key was part of the suggestion, else `warm`."""
    is_right: bool | None
    """None if there was no suggestion."""
    saved: int
    """The keys that Tab stood for, less itself."""


def passages(paths: Sequence[Path], seed: int) -> list[Passage]:
    """One for each file that has a function of the right length."""
    chance, found = random.Random(seed), []
    for path in chance.sample(list(paths), len(paths)):
        if options := list(_endings(SourceFile.read(path).snapshot)):
            found.append(chance.choice(options))
    return found


def _endings(snapshot: Snapshot) -> Iterator[Passage]:
    text = snapshot.text
    for function in functions(text):
        body = (line for line in logical_lines(function.text)[1:] if not line.is_string)
        starts = (function.start + line.code_start for line in body)
        if start := next((at for at in starts if function.end - at in _PASSAGE_CHARACTERS), None):
            without = replace(snapshot, text=text[:start] + text[function.end :])
            yield Passage(without, start, text[start : function.end])


def keys_in(text: str) -> int:
    return len(_KEY.findall(text))


async def retype(client: Client, passage: Passage, seed: int) -> list[Keystroke]:
    """Never types on before the answer has come, so that every wait is measured to its end."""
    chance, strokes = random.Random(seed), []
    document = client.open(passage.snapshot.text, passage.snapshot.path)
    cursor, left, ghost, followed, started = passage.start, passage.text, "", 0, time.perf_counter()
    key = ""
    while left:
        is_through = bool(key) and ghost.startswith(key) and bool(ghost[len(key) :].strip())
        ghosts = await client.complete(document, cursor, invoked=False)
        seconds, ghost = time.perf_counter() - started, ghosts[0].edit.text if ghosts else ""
        is_right = bool(ghost) and f"{left}\n".startswith(f"{ghost}\n")
        followed = followed + 1 if is_right and is_through else 0
        kind = "through" if is_through else "warm" if key else "cold"
        pause = chance.uniform(*(_SECONDS_AT_A_LINE if "\n" in key or not key else _SECONDS_A_KEY))
        key = ghost if followed >= _KEYS_TO_NOTICE else _KEY.findall(left)[0]
        verdict = is_right if ghost else None
        strokes.append(
            Keystroke(document.snapshot, cursor, seconds, kind, verdict, keys_in(key) - 1)
        )
        await asyncio.sleep(pause - seconds)
        started = time.perf_counter()
        document = client.edit(document, Edit(cursor, cursor, key))
        cursor, left = cursor + len(key), left[len(key) :]
    return strokes
