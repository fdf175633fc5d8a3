"""The project's code for the token index: which files may be used, and what is masked in them."""

import re
from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from wellform.core.errors import SourceError
from wellform.core.protocols import MASK
from wellform.core.text import Snapshot, line_end, line_start
from wellform.python import secrets
from wellform.python.files.source_file import SourceFile
from wellform.python.files.walk import MODULE_SUFFIXES
from wellform.python.semantics.project import Project
from wellform.python.syntax.lexer import LEXEME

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


def without_secrets(text: str) -> str:
    """Mask each string and comment that looks like a secret, or follows a word that names one.

    The word may be anywhere before it in the statement, or name the function that returns it. That
    masks far more than secrets, which only costs a suggestion.
    """
    pieces, done, depth = list[str](), 0, 0
    is_suspect = returns_secret = False
    for lexeme in LEXEME.finditer(text):
        code, literal, done = text[done : lexeme.start()], lexeme[0], lexeme.end()
        is_named = secrets.mentions_a_secret(code) or "connect" in code.lower()
        returns_secret = is_named if "def " in code else returns_secret
        is_suspect |= is_named or (returns_secret and "return" in code)
        if lexeme["string"] or lexeme["comment"]:
            is_named = secrets.mentions_a_secret(literal)
            if is_suspect or (is_named and lexeme["comment"]) or secrets.may_hold_a_secret(literal):
                literal = literal[0] + MASK
            is_suspect |= is_named
        elif lexeme["opener"]:
            depth += 1
        elif lexeme["closer"]:
            depth = max(depth - 1, 0)
        is_suspect &= bool(depth or not lexeme["newline"])
        pieces += code, literal
    return "".join([*pieces, text[done:]])
