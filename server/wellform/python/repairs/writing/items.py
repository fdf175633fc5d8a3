"""Adding to and removing from the items between brackets, in the layout that they have.

`ast` knows nothing of commas, comments and redundant parentheses, so LibCST reads these.
"""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass

from wellform.core.text import Edit, line_end, line_start
from wellform.python.semantics.scopes import position
from wellform.python.semantics.source import Source, UnsureError

Bracketed = ast.Call | ast.Tuple | ast.List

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
        code = source.code(node)
        self._items = self._read(f"({code})" if isinstance(node, ast.Call) else f"f({code[1:-1]})")

    def insert(self, index: int, codes: Sequence[str]) -> list[Edit]:
        if index >= len(self._items):
            return self.append(codes)
        item = self._items[index]
        return [Edit(item.start, item.start, "".join(code + item.separator for code in codes))]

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

    def _read(self, code: str) -> list[_Item]:
        # Imported here, because that takes longer than most fixes, and many never need it.
        import libcst as cst

        try:
            call = cst.ensure_type(cst.parse_expression(code), cst.Call)
        except (cst.ParserSyntaxError, cst.CSTValidationError):
            raise UnsureError from None
        spell, items, end = cst.Module([]).code_for_node, [], self._closer
        for arg in reversed(call.args):
            whole = spell(arg)
            bare = arg.with_changes(
                comma=cst.MaybeSentinel.DEFAULT, whitespace_after_arg=cst.SimpleWhitespace("")
            )
            start, length = end - len(whole), len(spell(bare))
            if self._text[start:end] != whole:
                raise UnsureError
            before = self._text[line_start(self._text, start) : start]
            indent = None if before.strip() else before
            items.append(_Item(start, start + length, whole[length:], indent))
            end = start
        return items[::-1]
