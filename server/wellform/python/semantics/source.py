"""A parsed file: its nodes, where each stands in the text, and what stands around it."""

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, Self, TypeVar, TypeVarTuple

from wellform.core.text import Snapshot, Span, indent_of, line_start
from wellform.python.semantics.scopes import Function, Scopes, position
from wellform.python.syntax.grammar import children, parse, parses
from wellform.python.syntax.indentation import indent_unit
from wellform.python.syntax.lexer import LEXEME

_Node = TypeVar("_Node", bound=ast.AST)
T = TypeVar("T")
Ts = TypeVarTuple("Ts")


class UnsureError(Exception):
    """A rule cannot be sure that its rewrite is right, and so declines."""


class Source:
    def __init__(self, text: str, module: ast.Module | None = None) -> None:
        self.text = text
        self.module = module or parse(text)
        self._derived: dict[object, Any] = {}
        self._snapshot = Snapshot(text)
        self._parents: dict[ast.AST, ast.AST] = {}
        self._by_type: dict[type, list[Any]] = defaultdict(list)
        self._by_line: dict[int, list[ast.AST]] = defaultdict(list)
        waiting: list[ast.AST] = [self.module]
        for node in waiting:
            self._by_type[type(node)].append(node)
            self._by_line[getattr(node, "lineno", 0)].append(node)
            for child in children(node):
                self._parents[child] = node
                waiting.append(child)

    @cached_property
    def scopes(self) -> Scopes:
        return Scopes(self.module)

    @cached_property
    def quote(self) -> str:
        """The quote mark that the file prefers."""
        marks = Counter(lexeme["short"] for lexeme in LEXEME.finditer(self.text))
        return "'" if marks["'"] > marks['"'] else '"'

    @cached_property
    def strings(self) -> dict[ast.Constant, str]:
        """The string constants, docstrings aside."""
        return {
            node: node.value
            for node in self.every(ast.Constant)
            if isinstance(node.value, str) and not isinstance(self.parent(node), ast.Expr)
        }

    def once(self, derive: Callable[[Self, *Ts], T], *inputs: *Ts) -> T:
        """Compute `derive(self, *inputs)` once, for all the findings in the file to share."""
        if (key := (derive, *inputs)) not in self._derived:
            self._derived[key] = derive(self, *inputs)
        fact: T = self._derived[key]
        return fact

    @cached_property
    def indent_unit(self) -> str:
        return indent_unit(self.text) or "    "

    def on_line(self, line: int) -> list[ast.AST]:
        """The nodes that start on it."""
        return self._by_line.get(line, [])

    def every(self, kind: type[_Node]) -> list[_Node]:
        return self._by_type.get(kind, [])

    def flagged(self, span: Span, kind: type[_Node]) -> _Node | None:
        """The node that a finding is about. It may underline just a header or a keyword."""
        for node in self.once(Source._by_column, span.start.line).get(span.start.column, ()):
            is_block = isinstance(getattr(node, "body", None), list)
            if is_block or self.end(node) == self._snapshot.offset(span.end):
                found = self.parent(node) if isinstance(node, ast.keyword) else node
                if isinstance(found, kind) and self.is_located(found):
                    return found
        return None

    def parent(self, node: ast.AST) -> ast.AST:
        return self._parents[node]

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self._parents:
            node = self._parents[node]
            yield node

    def statement(self, node: ast.AST) -> ast.stmt:
        while not isinstance(node, ast.stmt):
            node = self._parents[node]
        return node

    def function(self, node: ast.AST) -> Function | None:
        return next((n for n in self.ancestors(node) if isinstance(n, Function)), None)

    def block(self, statement: ast.stmt) -> list[ast.stmt]:
        """`statement` and its siblings."""
        return self.once(Source._blocks, self.parent(statement))[statement]

    def start(self, node: Any) -> int:
        return self._offset(node.lineno, node.col_offset)

    def end(self, node: Any) -> int:
        return self._offset(node.end_lineno, node.end_col_offset)

    def code(self, node: ast.AST) -> str:
        """Return the source of `node`, without any parentheses around it."""
        return self._slice(node) if self.is_located(node) else ast.unparse(node)

    def indent(self, statement: ast.stmt) -> str:
        """Return a statement's indentation. Raises `UnsureError` if it shares a line."""
        start = self.start(statement)
        before = self.text[line_start(self.text, start) : start]
        is_continued = self.text.endswith("\\\n", 0, start - len(before))
        is_last = _LINE_ENDING.match(self.text, self.end(statement))
        if before != indent_of(before) or is_continued or not is_last:
            raise UnsureError
        return before

    def is_located(self, node: ast.AST) -> bool:
        """Whether `node` has its true position. Before Python 3.12, one in an f-string may not."""
        if not any(isinstance(outer, ast.FormattedValue) for outer in self.ancestors(node)):
            return True
        if isinstance(node, ast.keyword):
            return self.is_located(self.parent(node))
        code = f"({self._slice(node)})"
        return parses(code) and ast.unparse(parse(code)) == ast.unparse(node)

    def _blocks(self, outer: ast.AST) -> dict[ast.stmt, list[ast.stmt]]:
        fields = (value for _, value in ast.iter_fields(outer) if isinstance(value, list))
        return {each: block for block in fields for each in block if isinstance(each, ast.stmt)}

    def _by_column(self, line: int) -> dict[int, list[ast.AST]]:
        nodes = defaultdict(list)
        for node in self.on_line(line):
            nodes[self._snapshot.point_in_utf8(*position(node)).column].append(node)
        return nodes

    def _slice(self, node: ast.AST) -> str:
        return self.text[self.start(node) : self.end(node)]

    def _offset(self, line: int, utf8_offset: int) -> int:
        return self._snapshot.offset(self._snapshot.point_in_utf8(line, utf8_offset))


_LINE_ENDING = re.compile(r"[ \t\f]*(?:#|\n|\Z)")
