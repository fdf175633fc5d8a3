"""Results that are kept as they come, so that a long evaluation goes on where it was stopped."""

import json
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Generic, TypeVar

from wellform import __version__

T = TypeVar("T")

_FORMAT = 1


class Journal(Generic[T]):
    """A result is found again only for the same task, under the same conditions and release."""

    def __init__(self, folder: Path | None, conditions: object) -> None:
        self._path = folder and folder / "journal.jsonl"
        self._conditions = conditions
        self._results: dict[str, T] = {}
        if self._path:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.touch()
            for line in self._path.read_bytes().splitlines():
                with suppress(ValueError):  # a line cut short when the last run stopped
                    self._take(json.loads(line))

    def __contains__(self, task: object) -> bool:
        return self._key(task) in self._results

    def __getitem__(self, task: object) -> T:
        return self._results[self._key(task)]

    def record(self, task: object, result: T, *, persist: bool) -> None:
        """Without `persist` the result is not saved, so the next run retries a failed analysis."""
        self._take(entry := {"format": _FORMAT, "key": self._key(task), "result": result})
        if self._path and persist:
            with self._path.open("a", encoding="utf-8") as file:
                file.write(f"\n{json.dumps(entry)}")

    def _take(self, entry: object) -> None:
        match entry:
            case {"format": version, "key": str(key), "result": result} if version == _FORMAT:
                self._results[key] = result

    def _key(self, task: object) -> str:
        return sha256(ascii((__version__, self._conditions, task)).encode()).hexdigest()
