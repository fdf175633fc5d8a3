"""A typist who writes real code again, a key at a time, in an editor that asks at every key."""

import asyncio
import random
import re
import time
from dataclasses import dataclass

from wellform.core.text import Edit, Snapshot
from wellform.evaluation.passages import Passage, keys
from wellform.lsp.client import Client
from wellform.settings import Settings

EAGER, HESITANT = 0, 2
"""How many keys a typist types along a right suggestion before pressing Tab."""

_SECONDS_A_KEY = (0.1, 0.25)
_SECONDS_AT_A_LINE = (0.3, 1.2)


@dataclass(frozen=True)
class Keystroke:
    snapshot: Snapshot
    cursor: int
    answered: float
    """When the answer came, by `time.time`."""
    seconds: float
    """The time from the key to the answer."""
    kind: str
    """`cold` right after a jump, `through` if the key was part of the suggestion, else `warm`."""
    ghost: str
    is_right: bool | None
    """None if there was no suggestion."""
    taken: int
    """How many keys Tab stood for; 0 if it was not pressed."""


def as_in_an_editor(settings: Settings) -> dict[str, object]:
    return settings.model_dump(by_alias=True) | {"partial-suggestions": True}


async def retype(client: Client, passage: Passage, delay: int, seed: int) -> list[Keystroke]:
    """Type a passage, waiting for each answer so that every wait is measured to its end."""
    chance, strokes = random.Random(seed), []
    document = client.open(passage.snapshot.text, passage.snapshot.path)
    cursor, left, ghost, followed, started = passage.start, passage.text, "", 0, time.perf_counter()
    key = ""
    while left:
        is_through = bool(key) and ghost.startswith(key) and bool(ghost[len(key) :].strip())
        ghosts = await client.complete(document, cursor, invoked=False)
        seconds, ghost = time.perf_counter() - started, ghosts[0].edit.text if ghosts else ""
        right = is_right(ghost, left)
        followed = followed + 1 if right and is_through else 0
        kind = "through" if is_through else "warm" if key else "cold"
        pause = chance.uniform(*(_SECONDS_AT_A_LINE if "\n" in key or not key else _SECONDS_A_KEY))
        taken = len(keys(ghost)) if right and followed >= delay else 0
        key = ghost if taken else keys(left)[0]
        strokes.append(
            Keystroke(document.snapshot, cursor, time.time(), seconds, kind, ghost, right, taken)
        )
        await asyncio.sleep(pause - seconds)
        started = time.perf_counter()
        document = client.edit(document, Edit(cursor, cursor, key))
        cursor, left = cursor + len(key), left[len(key) :]
    return strokes


def is_right(ghost: str, left: str) -> bool | None:
    """Whether the text `left` to type starts with `ghost`, and `ghost` does not split a word."""
    splits_a_word = re.fullmatch(r"\w\w", left[len(ghost) - 1 : len(ghost) + 1])
    return left.startswith(ghost) and not splits_a_word if ghost else None
