"""Tells a statement by its syntax, whatever its place, layout, quotes and comments."""

import ast
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cache
from hashlib import sha256

from wellform.core.findings import Identity
from wellform.core.text import Point, Snapshot
from wellform.python.syntax.grammar import parse
from wellform.python.syntax.lexer import without_comments

_BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")
_NOT_SYNTAX = frozenset({"ctx", "kind", "type_comment"})
_LITERALS = (str, bytes, int)
_DIGITS = 16
_NOTHING = ast.Pass()


class Fingerprints:
    def __init__(self, text: str) -> None:
        """`text` must compile."""
        self._snapshot = Snapshot(text)
        self._statements = list(_with_scopes(parse(text)))
        self._digest, self._entries, self._code = cache(_digest), cache(_entries), cache(self._text)

    def at(self, point: Point) -> Identity:
        """That of the statement at `point`, or in a dict that of the entry, since tables grow."""
        node, scope = self._part(point)
        return Identity(scope, self._digest(node))

    def masked(self, point: Point, keeps: Callable[[str], bool]) -> str:
        """Its fingerprint without numbers and strings, except keys and those that it `keeps`."""
        return self._digest(self._part(point)[0], keeps)

    def code(self, point: Point) -> str:
        """The text of what `at` stands for, without comments."""
        return self._code(self._part(point)[0])

    def of_lookup(self, point: Point) -> str:
        """The fingerprint of the expression that starts at `point`, up to its first key."""
        place, (statement, _) = self._place(point), self._part(point)
        nodes = (each for _, each in _fields(statement) if isinstance(each, ast.expr | ast.arg))
        found: ast.AST = ast.Pass()
        for node in (each for each in nodes if _start(each) == place):  # the outermost first
            if isinstance(node, ast.arg):
                found = ast.Name(node.arg)
            elif isinstance(node, ast.Call):
                found = ast.Call(node.func, node.args[:1], [])
            elif isinstance(node, ast.Subscript) or (
                isinstance(node, ast.Attribute | ast.Name) and isinstance(found, ast.Pass)
            ):
                found = node
        return _digest(found)

    def _place(self, point: Point) -> tuple[int, int]:
        line = min(point.line, self._snapshot.line_count)
        return line, len(self._snapshot.line(line)[: point.column - 1].encode())

    def _part(self, point: Point) -> tuple[ast.AST, str]:
        place = self._place(point)
        after = bisect_right(self._statements, place, key=lambda each: _start(each[0]))
        if not after:
            return _NOTHING, ""
        node, scope = self._statements[after - 1]
        entries = self._entries(node)
        before = bisect_right(entries, place, key=lambda each: _start(each.elts[0]))
        if before and place < _end((entry := entries[before - 1]).elts[1]):
            return entry, scope
        return node, scope

    def _text(self, node: ast.AST) -> str:
        parts = [each for _, each in _fields(node) if isinstance(each, ast.expr)]
        if not (parts := [each for each in parts if hasattr(each, "lineno")]):
            return ""
        snapshot, ends = self._snapshot, (min(map(_start, parts)), max(map(_end, parts)))
        start, end = (snapshot.offset(snapshot.point_in_utf8(*each)) for each in ends)
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):  # with its parameters' names
            start = min(start, snapshot.offset(Point(node.lineno, 1)))
        return without_comments(snapshot.text[start:end])


def _with_scopes(module: ast.Module) -> Iterator[tuple[ast.AST, str]]:
    agenda: list[tuple[ast.AST, str]] = [(each, "") for each in reversed(module.body)]
    while agenda:
        node, scope = agenda.pop()
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            scope = f"{scope}.{node.name}".lstrip(".")
        yield node, scope
        inner = [each for block in _BLOCKS for each in getattr(node, block, ())]
        agenda += ((each, scope) for each in reversed(inner))


def _start(node: ast.AST) -> tuple[int, int]:
    if decorators := getattr(node, "decorator_list", None):
        return decorators[0].lineno, 0
    first = node.pattern if isinstance(node, ast.match_case) else node
    return getattr(first, "lineno", 0), getattr(first, "col_offset", 0)


def _end(node: ast.expr) -> tuple[int, int]:
    return node.end_lineno or 0, node.end_col_offset or 0


def _entries(statement: ast.AST) -> list[ast.Tuple]:
    """The keys and values of its dicts, in order."""
    dicts = (each for _, each in _fields(statement) if isinstance(each, ast.Dict))
    pairs = ((k, v) for each in dicts for k, v in zip(each.keys, each.values, strict=True))
    return sorted((ast.Tuple([k, v]) for k, v in pairs if k), key=lambda e: _start(e.elts[0]))


def _digest(statement: ast.AST, keeps: Callable[[str], bool] | None = None) -> str:
    """Not of `ast.dump`, whose text differs between releases of Python."""
    if statement is _NOTHING:
        return ""
    keys: set[object] = {statement.elts[0]} if isinstance(statement, ast.Tuple) else set()
    spelled, node = [], None
    for name, value in _fields(statement):
        node = node if name else value
        if isinstance(value, ast.Dict | ast.Subscript):
            keys.update(value.keys if isinstance(value, ast.Dict) else [value.slice])
        if keeps and name == "value" and node not in keys and value and type(value) in _LITERALS:
            text = value.decode("latin-1") if isinstance(value, bytes) else value
            value = value if isinstance(text, str) and keeps(text) else NotImplemented
        spelled.append(f"{name}={_spelled(value)}")
    return sha256(" ".join(spelled).encode()).hexdigest()[:_DIGITS]


def _fields(statement: ast.AST) -> Iterator[tuple[str, object]]:
    """Each node, then what its fields hold. A header counts without its block."""
    nodes = [statement]
    for node in nodes:
        yield "", node
        for name, value in ast.iter_fields(node):
            if name in _NOT_SYNTAX or (node is statement and name in _BLOCKS):
                continue
            for each in value if isinstance(value, list) else [value]:
                if isinstance(each, ast.AST):
                    nodes.append(each)
                    yield name, ...
                elif each is not None:
                    yield name, each


def _spelled(value: object) -> str:
    if isinstance(value, ast.AST):
        return type(value).__name__
    return hex(value) if type(value) is int else ascii(value)  # a long number has no decimal form
