"""Adding to and removing from the items between brackets, in the layout that they have."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile

from wellform.core.text import Edit, line_end, line_start
from wellform.python.semantics.scopes import position
from wellform.python.semantics.source import Source, UnsureError

Bracketed = ast.Call | ast.Tuple | ast.List

_MARK = re.compile(r"#.*|[(),\[]")
_COMMA = re.compile(r"(?:[ \t]*,)?[ \t]*")


@dataclass(frozen=True)
class _Item:
    start: int
    end: int
    tail: str
    """From its end to the next item or the closing bracket."""
    indent: str | None
    """None unless it is the first thing on its line."""

    @property
    def separator(self) -> str:
        return ", " if self.indent is None else f",\n{self.indent}"


class Items:
    def __init__(self, source: Source, node: Bracketed) -> None:
        self._text = source.text
        self._closer = source.end(node) - 1
        nodes = [*node.args, *node.keywords] if isinstance(node, ast.Call) else node.elts
        self._nodes = sorted(nodes, key=position)
        start = source.end(node.func) if isinstance(node, ast.Call) else source.start(node)
        is_located = all(map(source.is_located, (node, *self._nodes)))
        opener = next((at for at, mark in self._marks(start, self._closer) if mark in "(["), None)
        if opener is None or not is_located:
            raise UnsureError
        self._items = self._read(opener, [(source.start(n), source.end(n)) for n in self._nodes])

    def insert(self, index: int, codes: Sequence[str]) -> list[Edit]:
        if index >= len(self._items):
            return self.append(codes)
        item = self._items[index]
        added = Edit(item.start, item.start, "".join(code + item.separator for code in codes))
        is_single = len(self._items) == 1 and item.tail == ","
        return [added, Edit(item.end, item.end + 1, "")] if is_single else [added]

    def append(self, codes: Sequence[str]) -> list[Edit]:
        if not self._items:
            return [Edit(self._closer, self._closer, ", ".join(codes))]
        last = self._items[-1]
        added = "".join(last.separator + code for code in codes)
        if last.indent is None or "\n" not in last.tail:
            return [Edit(last.end, last.end + (last.tail == ","), added)]
        # A comment at the end of the last item's line is about that item.
        at = line_end(self._text, last.end)
        if last.tail.lstrip(" \t").startswith(","):
            return [Edit(at, at, f"{added[1:]},")]
        return [Edit(last.end, last.end, ","), Edit(at, at, added[1:])]

    def remove(self, node: ast.AST) -> Edit:
        index = self._nodes.index(node)
        item, before = self._items[index], self._items[index - 1] if index else None
        comma = _COMMA.match(item.tail)
        assert comma
        end = item.end + comma.end()
        if item.indent is not None and self._text[end] == "\n":
            return Edit(item.start - len(item.indent), end + 1, "")
        joins_before = item.indent is None or end == self._closer
        if before and joins_before and "#" not in before.tail:
            return Edit(before.end, item.end, "")
        return Edit(item.start, end, "")

    def _read(self, opener: int, spans: Sequence[tuple[int, int]]) -> list[_Item]:
        """`ast` knows nothing of the commas and redundant parentheses between its nodes."""
        bounds, done = [], opener + 1
        for (start, end), (limit, _) in pairwise([*spans, (self._closer, 0)]):
            opened = [at for at, mark in self._marks(done, start) if mark == "("]
            marks = self._marks(end, limit)
            closed = [at + 1 for at, _ in takewhile(lambda pair: pair[1] == ")", marks)]
            if start < done or len(opened) != len(closed):
                raise UnsureError  # a generator or a tuple without brackets of its own
            done = max([end, *closed])
            bounds.append((min([start, *opened]), done))
        items = []
        for (start, end), (following, _) in pairwise([*bounds, (self._closer, 0)]):
            before = self._text[line_start(self._text, start) : start]
            indent = None if before.strip() else before
            items.append(_Item(start, end, self._text[end:following], indent))
        return items

    def _marks(self, start: int, end: int) -> Iterator[tuple[int, str]]:
        """The punctuation outside comments, in a stretch that holds no string."""
        found = _MARK.finditer(self._text, start, end)
        return ((mark.start(), mark[0]) for mark in found if mark[0][0] != "#")
