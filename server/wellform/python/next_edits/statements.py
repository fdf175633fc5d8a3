"""Find the statement or the comment at an offset, without reading the rest of a long file."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from wellform.python.next_edits.trees import Node, tree
from wellform.python.syntax.lexer import comments
from wellform.python.syntax.lines import logical_lines

_UP_TO_A_DEFINITION = re.compile(
    r"""(?: [^\n\#'"]++
          | \# [^\n]*+
          | \"\"\" (?: [^"\\]++ | \\. | "(?!"") )*+ \"\"\"
          | '''  (?: [^'\\]++ | \\. | '(?!'') )*+ '''
          | " (?: [^"\\\n]++ | \\. )*+ "?
          | ' (?: [^'\\\n]++ | \\. )*+ '?
          | \n (?! [ \t]*+ (?:async[ ]def|def|class)[ ] )
        )*+ \n?""",
    re.VERBOSE | re.DOTALL,
)


@dataclass(frozen=True)
class Statement:
    """A logical line, or a comment. The offsets of its nodes count from its start."""

    start: int
    code: str

    @property
    def end(self) -> int:
        return self.start + len(self.code)

    @property
    def tree(self) -> Node | None:
        return tree(self.code)

    @property
    def is_comment(self) -> bool:
        return self.code.startswith("#")

    @property
    def is_import(self) -> bool:
        return self.code.startswith(("import ", "from "))


def statements_in(text: str, start: int, end: int) -> list[Statement]:
    """Those that overlap a stretch of `text`, or that hold its place if it is empty."""
    cuts, found = _cuts(text), []
    for index in range(bisect_right(cuts, start) - 1, min(bisect_right(cuts, end), len(cuts) - 1)):
        for offset, code in _read(text[cuts[index] : cuts[index + 1]]):
            if start - len(code) < (at := cuts[index] + offset) < end:
                found.append(Statement(at, code))
    return found


def statements_at(text: str, offsets: Iterable[int]) -> Iterator[Statement]:
    """Each comes once."""
    seen = set[Statement]()
    for offset in offsets:
        for statement in statements_in(text, offset, offset + 1):
            if statement not in seen:
                seen.add(statement)
                yield statement


def from_the_cursor(offsets: Iterable[int], text: str, cursor: int) -> list[int]:
    """Those from the cursor's line on, and then those above it."""
    start = text.rfind("\n", 0, cursor) + 1
    return sorted(offsets, key=lambda offset: (offset < start, offset))


@lru_cache(8)
def _cuts(text: str) -> list[int]:
    return [each.start() for each in _UP_TO_A_DEFINITION.finditer(text)]


@lru_cache(1024)
def _read(part: str) -> list[tuple[int, str]]:
    found = [(line.code_start, line.code) for line in logical_lines(part)]
    return found + [(each.start(), each[0].rstrip()) for each in comments(part)]
