"""Concrete syntax trees of single statements: every word and operator is a leaf.

Layout is no part of a tree. It leaves out white space, the commas between brackets, and which
quote a string has.
"""

import ast
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from keyword import iskeyword
from operator import attrgetter

from wellform.core.text import Snapshot
from wellform.python.syntax.grammar import children, parse, walk
from wellform.python.syntax.lexer import CLOSER_OF
from wellform.python.syntax.lines import wrapping

NAME, LITERAL, TOKEN, PROSE = "name", "literal", "token", "prose"
"""The kinds of leaf. Prose is a word or a mark in a string or a comment."""
ITEMS = "items"
"""What stands between two brackets, with a child for each item."""

_TOKEN = re.compile(r"#.*|\w+|->|\.+|[-+*/%@&|^<>=!:]=|[*/<>]{2}=?|[^\s\\]")
_PROSE = re.compile(r"\w+|\s+|\\.|.", re.DOTALL)
_QUOTES = re.compile(r"""["']{1,3}""")
_FIELD_END = re.compile(r"[!:=}]")
_START, _END = attrgetter("lineno", "col_offset"), attrgetter("end_lineno", "end_col_offset")
_LONGEST = 20_000


@dataclass(frozen=True, eq=False)
class Node:
    kind: str
    """That of a leaf, `ITEMS`, or the name of a class in `ast`."""
    start: int
    end: int
    shape: str
    """The same for trees that differ only in layout. A leaf's is its text."""
    children: tuple["Node", ...] = ()

    @property
    def is_word(self) -> bool:
        """Whether it is a leaf that the programmer chose, and not one of Python's syntax."""
        return self.kind in (NAME, LITERAL) or (self.kind == PROSE and self.shape[0].isalnum())

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def paths(self) -> Iterator[tuple["Node", ...]]:
        """For each node that is no leaf, the nodes from this one down to it."""
        stack: list[tuple[Node, ...]] = [(self,)]
        while stack:
            yield (path := stack.pop())
            inner = reversed(path[-1].children)
            stack += ((*path, each) for each in inner if each.children or each.kind == ITEMS)


def branch(kind: str, start: int, end: int, parts: Sequence[Node]) -> Node:
    return Node(kind, start, end, f"{kind}({' '.join(p.shape for p in parts)})", tuple(parts))


@lru_cache(4096)
def tree(code: str) -> Node | None:
    """Of a logical line or a comment. None if it does not parse, or is too long to matter."""
    if len(code) > _LONGEST:
        return None
    if code.startswith("#"):
        return branch("comment", 0, len(code), _prose(code, 0, len(code)))
    before, after = wrapping(code)
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        reader = _Reader(code, before + code + after, -len(before))
        inside = reader.inside(parse(reader.program.text))
        return branch("statement", 0, len(code), reader.parts(0, len(code), inside))
    return None


class _Reader:
    """`program` holds a part of `code`, whose offsets are the program's plus `shift`."""

    def __init__(self, code: str, program: str, shift: int) -> None:
        self._code, self.program, self._shift = code, Snapshot(program), shift

    def inside(self, outer: ast.AST) -> list[Node]:
        """The outermost nodes in `outer` that have a place in the code, in order."""
        found = []
        for node in children(outer):
            start, end = self._span(node) if hasattr(node, "lineno") else (-1, -1)
            if 0 <= start < end <= len(self._code):
                found.append(self._node(node, start, end))
            else:
                found += self.inside(node)
        return sorted(found, key=lambda each: each.start)

    def parts(self, start: int, end: int, inner: Sequence[Node]) -> list[Node]:
        """`inner` with the tokens between them, and the items between brackets grouped."""
        flat = list[Node]()
        for node in inner:
            flat += [*self._tokens(start, node.start), node]
            start = node.end
        levels = [list[Node]()]
        for node in [*flat, *self._tokens(start, end)]:
            if node.kind == TOKEN and node.shape in CLOSER_OF.values() and len(levels) > 1:
                items = _items(levels.pop())
                levels[-1].append(branch(ITEMS, levels[-1][-1].end, node.start, items))
            levels[-1].append(node)
            if node.kind == TOKEN and node.shape in CLOSER_OF:
                levels.append([])
        return [node for level in levels for node in level]

    def _node(self, node: ast.AST, start: int, end: int) -> Node:
        match node:
            case ast.Name():
                return Node(NAME, start, end, self._code[start:end])
            case ast.JoinedStr() | ast.Constant(str() | bytes()):
                return branch("string", start, end, self._string(node, start, end))
            case ast.Constant():
                return Node(LITERAL, start, end, self._code[start:end])
        return branch(type(node).__name__, start, end, self.parts(start, end, self.inside(node)))

    def _string(self, node: ast.AST, start: int, end: int) -> list[Node]:
        """Python 3.11 does not say where the fields of an f-string are, so they are looked for."""
        code, parts = self._code, list[Node]()
        fields = {ast.dump(n.value) for n in walk(node) if isinstance(n, ast.FormattedValue)}
        for brace in re.compile(r"\{\{|\{" if fields else "(?!)").finditer(code, start, end):
            if brace[0] == "{" and brace.start() >= start:
                ends = (each.start() for each in _FIELD_END.finditer(code, brace.end(), end))
                tried = (self._field(brace.end(), at, fields) for at in ends)
                if field := next(filter(None, tried), None):
                    parts += [*_prose(code, start, field.start), field]
                    start = field.end
        return parts + _prose(code, start, end)

    def _field(self, start: int, end: int, expected: set[str]) -> Node | None:
        reader = _Reader(self._code, f"({self._code[start:end]})", start - 1)
        with suppress(SyntaxError, ValueError):
            match parse(reader.program.text).body:
                case [ast.Expr(value) as statement] if ast.dump(value) in expected:
                    return reader.inside(statement)[0]
        return None

    def _tokens(self, start: int, end: int) -> Iterator[Node]:
        for found in _TOKEN.finditer(self._code, start, end):
            if not (text := found[0]).startswith("#"):
                is_name = text.isidentifier() and not iskeyword(text)
                yield Node(NAME if is_name else TOKEN, *found.span(), text)

    def _span(self, node: ast.AST) -> tuple[int, int]:
        ends = _START(node), _END(node)
        start, end = (self.program.offset(self.program.point_in_utf8(*each)) for each in ends)
        return start + self._shift, end + self._shift


def _items(nodes: Sequence[Node]) -> list[Node]:
    runs = [list[Node]()]
    for node in nodes:
        if node.kind == TOKEN and node.shape == ",":
            runs.append([])
        else:
            runs[-1].append(node)
    return [
        branch("item", run[0].start, run[-1].end, run) if run[1:] else run[0]
        for run in filter(None, runs)
    ]


def _prose(code: str, start: int, end: int) -> list[Node]:
    found = _PROSE.finditer(code, start, end)
    return [Node(PROSE, *each.span(), _QUOTES.sub('"', each[0])) for each in found]
