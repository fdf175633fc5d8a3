"""Pairs of a sentence and its code, from CoNaLa, Django or a team's own JSON Lines."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from wellform.core.errors import WellformError
from wellform.training import django

_DEV_SIZE = 200
_DJANGO_PARTS = {"train": slice(16_000), "dev": slice(16_000, 17_000), "test": slice(17_000, None)}


@dataclass(frozen=True)
class Pair:
    intent: str
    snippet: str
    origin: str = ""
    """The file and the line or item that the pair came from."""
    question: str = ""
    """Pairs with the same question stay on the same side of a split."""


@dataclass(frozen=True)
class Data:
    train: Sequence[Pair]
    dev: Sequence[Pair]
    pretraining: Sequence[Pair] = ()


class Skipped:
    """The rows that were left out, by reason."""

    def __init__(self) -> None:
        self.origins: dict[str, list[str]] = defaultdict(list)

    def add(self, reason: str, origin: str) -> None:
        self.origins[reason].append(origin)

    def lines(self) -> list[str]:
        return [
            f"Skipped {len(origins):,} {'row' if len(origins) == 1 else 'rows'}: {reason} "
            f"(first: {origins[0]})"
            for reason, origins in self.origins.items()
        ]


def read(path: Path, skipped: Skipped) -> list[Pair]:
    """Read a JSON list, or JSON Lines, of objects with an `intent` and a `snippet`."""
    pairs = []
    for origin, row in _rows(path):
        fields = row if isinstance(row, dict) else {}
        intent = fields.get("rewritten_intent") or fields.get("intent")
        snippet = fields.get("snippet")
        if isinstance(intent, str) and isinstance(snippet, str):
            pairs.append(Pair(intent, snippet, origin, str(fields.get("question_id") or intent)))
        elif isinstance(row, ValueError):
            skipped.add("not JSON", origin)
        else:
            skipped.add('not an object with an "intent" and a "snippet" string', origin)
    if not pairs:
        raise WellformError("; ".join([f"{path} has no pairs", *skipped.lines()]))
    return pairs


def read_django(folder: Path, part: str) -> list[Pair]:
    """Read the `train`, `dev` or `test` lines, completing the code and quoting its names."""
    comments = _text(folder / "all.anno").rstrip().split("\n")
    codes = _text(folder / "all.code").rstrip().split("\n")
    if len(comments) != len(codes):
        raise WellformError(
            f"{folder}: all.anno has {len(comments):,} lines, but all.code has {len(codes):,}"
        )
    pairs = []
    for index in range(len(codes))[_DJANGO_PARTS[part]]:
        snippet, origin = django.whole(codes[index]), f"{folder / 'all.code'}:{index + 1}"
        pairs.append(Pair(django.aligned(comments[index].strip(), snippet), snippet, origin))
    if not pairs:
        raise WellformError(f"{folder} has only {len(codes):,} lines, and so no {part} part")
    return pairs


def train_and_dev(path: Path, skipped: Skipped) -> tuple[list[Pair], list[Pair]]:
    """Split a file of pairs, or the folder of the Django corpus, into train and dev sets."""
    if path.is_dir():
        return read_django(path, "train"), read_django(path, "dev")
    pairs = sorted(read(path, skipped), key=_split_key)
    size = min(_DEV_SIZE, max(len(pairs) // 10, 1))
    held = {pair.question for pair in pairs[:size]}
    train = [pair for pair in pairs if pair.question not in held]
    return train, pairs[: len(pairs) - len(train)]


def _split_key(pair: Pair) -> bytes:
    """A hash keeps the dev set the same for every seed, and nearly so when the corpus grows."""
    return hashlib.sha256(pair.question.encode(errors="replace")).digest()


def _rows(path: Path) -> Iterator[tuple[str, object]]:
    text = _text(path)
    if text.lstrip().startswith("["):
        rows = _parsed(text)
        if not isinstance(rows, list):
            raise WellformError(f"{path} is not valid JSON: {rows}")
        yield from ((f"{path}, item {number}", row) for number, row in enumerate(rows, 1))
    else:
        lines = enumerate(text.split("\n"), 1)
        yield from ((f"{path}:{number}", _parsed(line)) for number, line in lines if line.strip())


def _parsed(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        return ValueError(error)


def _text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise WellformError(f"{path} is not UTF-8 (byte {error.start}); save it as UTF-8") from None
