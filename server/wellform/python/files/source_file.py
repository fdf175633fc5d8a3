"""Python source as it is saved, and edits that leave the rest of its bytes alone."""

import re
import tokenize
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from wellform.core.errors import SourceError
from wellform.core.text import LINE_END, Edit, Snapshot, apply_edits, refuse_oversized


@dataclass(frozen=True)
class SourceFile:
    path: Path | None
    data: bytes
    text: str
    """The decoded text, with the line ends that it has on disk."""
    encoding: str

    @classmethod
    def read(cls, path: Path) -> Self:
        refuse_oversized(path.stat().st_size)
        return cls.of(path.read_bytes(), path)

    @classmethod
    def of(cls, data: bytes, path: Path | None = None) -> Self:
        try:
            encoding, _ = tokenize.detect_encoding(iter(data.splitlines(keepends=True)).__next__)
            return cls(path, data, data.decode(encoding), encoding)
        except (SyntaxError, UnicodeError, LookupError) as error:
            raise SourceError(f"Python cannot decode the file: {error}") from None

    @cached_property
    def snapshot(self) -> Snapshot:
        return Snapshot.of(self.text, self.path)

    def edited(self, edits: Sequence[Edit]) -> Self:
        """The file after edits to its snapshot."""
        try:
            if self.text.encode(self.encoding) != self.data:
                raise SourceError(f"saving as {self.encoding} would change bytes outside the fix")
            data = apply_to_saved(self.text, edits).encode(self.encoding)
        except UnicodeEncodeError as error:
            needed = error.object[error.start : error.end]
            raise SourceError(f"the fix needs {needed!r}, which {self.encoding} lacks") from None
        result = self.of(data, self.path)
        if result.snapshot.text != apply_edits(self.snapshot.text, edits):
            raise SourceError("the fix would change how Python reads the encoding or a line end")
        return result


def readable(data: bytes) -> str:
    """The text of a file that is only read. What cannot be decoded is often just a comment."""
    try:
        return SourceFile.of(data).text
    except SourceError:
        return data.decode(errors="replace")


def apply_to_saved(saved: str, edits: Iterable[Edit]) -> str:
    """Apply edits made to the LF form of `saved`. New lines end as their neighbours do."""
    crlfs = [match.start() - before for before, match in enumerate(re.finditer("\r\n", saved))]

    def as_saved(edit: Edit) -> Edit:
        start, end = (at + bisect_left(crlfs, at) for at in (edit.start, edit.end))
        newline = LINE_END.search(saved, start) or LINE_END.search(saved)
        return Edit(start, end, edit.text.replace("\n", newline[0] if newline else "\n"))

    return apply_edits(saved, map(as_saved, edits))
