"""The project's code for the token index: which files may be used, and what is masked in them."""

import re
from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from wellform.core.errors import SourceError
from wellform.core.protocols import MASK
from wellform.core.text import Snapshot, line_end, line_start
from wellform.python.files.source_file import SourceFile
from wellform.python.files.walk import MODULE_SUFFIXES
from wellform.python.semantics.masking import without_secrets
from wellform.python.semantics.project import Project

_REACH = 100_000
"""How many characters of the file count, on each side of the cursor."""
_BEFORE_A_FUNCTION = re.compile(r"(?=\n[ \t]*(?:async )?def )")


@dataclass(frozen=True)
class ProjectSources:
    project: Project
    root: Path
    path: Path
    file_text: str
    cursor: int
    statement_end: int

    def own(self) -> list[str]:
        text, facts = self.file_text, self.project.facts
        start, end = max(line_start(text, self.cursor) - 1, 0), line_end(text, self.statement_end)
        above = _BEFORE_A_FUNCTION.split(text[max(start - _REACH, 0) : start])
        if start > _REACH:
            del above[0]  # it may start in the middle of a string
        below = _BEFORE_A_FUNCTION.split(text[end : end + _REACH])
        return [facts.lasting(without_secrets, each) for each in (*above, MASK, *below)]

    def others(self) -> Iterator[Path]:
        """A link may lead to a file that is left out."""
        found = self.project.files.saved_sources(self.root, is_root=True)
        return (path for path in found if path.suffix in MODULE_SUFFIXES and not path.is_symlink())

    def distance(self, path: Path) -> int:
        return len(set(path.parents) ^ set(self.path.parents))

    def version(self, path: Path) -> tuple[int, Hashable] | None:
        if path == self.path or not path.is_relative_to(self.root) or self.project.excludes(path):
            return None
        if (buffer := self.project.files.buffers.get(path)) is not None:
            return len(buffer), hash(buffer)
        try:
            status = path.stat()
        except OSError:
            return None
        return status.st_size, (status.st_mtime_ns, status.st_ctime_ns)

    def text(self, path: Path) -> str:
        with suppress(OSError, SourceError):
            content = self.project.files.content(path)
            source = content if isinstance(content, str) else SourceFile.of(content).text
            return without_secrets(Snapshot.of(source).text)
        return ""

    @property
    def revision(self) -> Hashable:
        files = self.project.files
        edited = (text for path, text in files.buffers.items() if path != self.path)
        return self.path, files.revision, hash(tuple(edited))
