"""Python source on disk."""

import tokenize
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from wellform.core.errors import SourceError
from wellform.core.text import Snapshot, refuse_oversized


@dataclass(frozen=True)
class SourceFile:
    path: Path
    text: str
    """With the line ends that it has on disk."""
    encoding: str

    @classmethod
    def read(cls, path: Path) -> Self:
        refuse_oversized(path.stat().st_size)
        try:
            with tokenize.open(path) as file:
                file.reconfigure(newline="")  # type: ignore[attr-defined]
                return cls(path, file.read(), file.encoding)
        except (SyntaxError, UnicodeError, LookupError) as error:
            raise SourceError(f"Python cannot decode the file: {error}") from None

    @property
    def snapshot(self) -> Snapshot:
        return Snapshot.of(self.text, self.path)
