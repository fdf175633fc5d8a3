"""A string that is put together over several statements, read as the texts that it can become.

Each expression that writes some of it is a piece. A reading has one choice of each variable's first
value, and everything that may be added to it.
"""

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, product
from typing import NamedTuple

from wellform.embedded.text import HOLE
from wellform.python.semantics.calls import last_name, method_call, passed_to, string
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.provenance import products
from wellform.python.semantics.reaching import definition, is_only_reported
from wellform.python.semantics.scopes import Comprehension, position
from wellform.python.semantics.source import UnsureError
from wellform.python.semantics.string_templates import Hole, Template, filled, template
from wellform.python.semantics.updates import Loop, Update, updates

_MOST_READINGS = 64
_QUOTED = re.compile(r"""'[^']*'|"[^"]*\"""")
_SHOWS = re.compile(r"render\w*|jsonify|flash|\w*Response|json_response")
_PROSE = re.compile(r"</?[a-z]\w*>|\b(?:[Ee]rror|[Ff]ailed|[Ee]xecuted|Query|Command)\b")
_CHOICES = ast.If | ast.IfExp | ast.BoolOp | ast.match_case | ast.ExceptHandler | ast.Try | Loop


@dataclass(eq=False)
class Piece:
    node: ast.expr
    template: Template
    form: ast.expr | None = None
    """The literal elsewhere that `node` fills in, as for `QUERY % name`."""
    holders: frozenset[Update] = frozenset()
    """The updates by which it gets into the whole."""
    may_be_lost: bool = False
    """It may be computed and yet not end up in the whole, or end up there several times."""


class Segment(NamedTuple):
    """A stretch of a piece's text."""

    piece: Piece
    start: int
    end: int


@dataclass(frozen=True)
class Reading:
    segments: tuple[Segment, ...] = ()

    def __add__(self, other: "Reading") -> "Reading":
        return Reading(self.segments + other.segments)

    @cached_property
    def text(self) -> str:
        return "".join(piece.template.text[start:end] for piece, start, end in self.segments)

    def locate(self, start: int, end: int) -> Segment:
        """Where a stretch of `text` is written. Raises `UnsureError` if that is not one place."""
        for piece, first, last in self.segments:
            if start >= 0 and end <= last - first:
                return Segment(piece, first + start, first + end)
            start, end = start - (last - first), end - (last - first)
        raise UnsureError

    def holes(self, start: int = 0, end: int | None = None) -> list[Hole]:
        every = [h for piece, a, b in self.segments for h in piece.template.holes_in(a, b)]
        return every[self.text.count(HOLE, 0, start) : self.text.count(HOLE, 0, end)]


class Assembly:
    def __init__(self, source: ProjectFile, root: ast.expr) -> None:
        """Raises `UnsureError` unless some of the text that `root` gives is written in the file."""
        self.source, self.root = source, root
        self._pieces: dict[ast.expr, Piece] = {}
        self._followed: dict[ast.Name, list[Update]] = {}
        self._path: list[tuple[Update, bool]] = []
        """The updates that lead to the expression in hand, and whether each may lose its value."""
        self.readings = self._text(root)
        if not self.readings:
            raise UnsureError
        used = {segment.piece for reading in self.readings for segment in reading.segments}
        self.pieces = sorted(used, key=lambda piece: position(piece.node))

    def other_uses(self, pieces: Iterable[Piece]) -> list[ast.Name]:
        """The reads that get text from these pieces for another purpose."""
        source, holders = self.source, {update for piece in pieces for update in piece.holders}
        passing = (read for read, found in self._followed.items() if not holders.isdisjoint(found))
        starts = {update.start for found in self._followed.values() for update in found}
        variables = {source.scopes.variable(read.id, read) for read in passing}
        if any(isinstance(variable.scope, ast.ClassDef) for variable in variables):
            raise UnsureError
        return [
            read
            for variable in variables
            for read in variable.reads
            if read not in self._followed and read not in starts and not _is_idle(source, read)
            if not holders.isdisjoint(updates(source, read.id, read))
        ]

    def _text(self, node: ast.expr) -> list[Reading]:
        """There are none unless it is built from literals."""
        match node:
            case ast.Name():
                return self._variable(node, None)
            case ast.IfExp(_, first, second):
                choices = self._text(first), self._text(second)
                return [*choices[0], *choices[1]] if all(choices) else []
            case ast.Call(ast.Attribute(separator, "join"), [items]) if string(separator):
                return self._items(items, self._piece(separator)[0])
            case ast.Call(ast.Attribute(inner, "strip"), []):
                return self._text(inner)
            case ast.Call(function, [inner]) if last_name(function) == "dedent":
                return self._text(inner)
            case ast.BinOp(name, ast.Mod()) | ast.Call(ast.Attribute(name, "format")) if isinstance(
                name, ast.Name
            ) and string(form := definition(self.source, name)):
                return self._piece(node, form)
        if template(self.source, node).quote:
            return self._piece(node)
        match node:
            case ast.BinOp(left, ast.Add(), right):
                sides = self._text(left), self._text(right)
                if any(sides):
                    return _joined([sides[0] or self._piece(left), sides[1] or self._piece(right)])
        return []

    def _piece(self, node: ast.expr, form: ast.expr | None = None) -> list[Reading]:
        if node not in self._pieces:
            own = filled(self.source, node, form) if form else template(self.source, node)
            self._pieces[node] = Piece(node, own, form)
        piece = self._pieces[node]
        piece.holders |= {update for update, _ in self._path}
        piece.may_be_lost |= any(is_lost for _, is_lost in self._path)
        text, parts, done = piece.template.text, list[list[Reading]](), 0
        for mark, hole in zip(re.finditer(HOLE, text), piece.template.holes, strict=True):
            is_quoted = re.search("['\"]", _QUOTED.sub("", text[: mark.start()]))
            if is_quoted or hole.conversion in ("repr", "int") or hole.node is node:
                continue
            if inner := self._text(hole.node):
                parts += [[Reading((Segment(piece, done, mark.start()),))], inner]
                done = mark.end()
        return _joined([*parts, [Reading((Segment(piece, done, len(text)),))]])

    def _items(self, items: ast.expr, separator: Reading) -> list[Reading]:
        if isinstance(items, ast.Name):
            return self._variable(items, separator)
        if not isinstance(items, ast.List | ast.Tuple) or ast.Starred in map(type, items.elts):
            return []
        own = [self._text(item) or self._piece(item) for item in items.elts]
        return _joined([part for each in own for part in ([separator], each)][1:])

    def _variable(self, read: ast.Name, separator: Reading | None) -> list[Reading]:
        """With a `separator`, the variable is a list that is joined."""
        if any(update.start is read for update, _ in self._path):
            return [Reading()]
        found = updates(self.source, read.id, read)
        if not all(update.value for update in found) or set(found) & dict(self._path).keys():
            return []
        texts = {update: self._update(update, read, found, separator) for update in found}
        if not all(texts.values()):
            return []
        readings = []
        for first in (update for update in found if not update.is_added):
            added = [texts[u] for u in found if u.is_added and first in self._before(read, u)]
            parts = [part for each in added for part in ([separator or Reading()], each)]
            is_empty = separator and not any(reading.text for reading in texts[first])
            readings += _joined(parts[1:] if is_empty else [texts[first], *parts])
        self._followed[read] = found
        return _limited(readings)

    def _update(
        self, update: Update, read: ast.Name, found: list[Update], separator: Reading | None
    ) -> list[Reading]:
        assert update.value
        is_lost = self._is_optional(read, update) or self._is_overwritten(read, update, found)
        self._path.append((update, is_lost))
        try:
            if separator and not update.is_item:
                return self._items(update.value, separator)
            return self._text(update.value) or (
                self._piece(update.value) if update.is_added else []
            )
        finally:
            self._path.pop()

    def _before(self, read: ast.Name, update: Update) -> list[Update]:
        return updates(self.source, read.id, update.statement)

    def _is_optional(self, read: ast.Name, update: Update) -> bool:
        """Whether the read may be skipped or repeated. `if parts:` skips only an empty one."""
        shared = _branches(self.source, update.statement) | _branches(self.source, self.root)
        return not all(
            isinstance(choice, ast.If | ast.IfExp)
            and last_name(choice.test) == read.id
            and is_first
            for choice, is_first in _branches(self.source, read) - shared
        )

    def _is_overwritten(self, read: ast.Name, update: Update, found: list[Update]) -> bool:
        """A loop around the whole starts afresh in each round, so it overwrites nothing."""
        around = set(self.source.ancestors(self.root))
        for other in (each for each in found if not each.is_added):
            is_later = position(other.statement) > position(update.statement)
            loops = (n for n in self.source.ancestors(other.statement) if isinstance(n, Loop))
            if (is_later or not around.issuperset(loops)) and update in self._before(read, other):
                return True
        return False


def assemblies(source: ProjectFile, node: ast.expr) -> Iterator[Assembly]:
    """The strings that a call is given, or that go on from a piece to a call or a `return`."""
    is_a_piece = not isinstance(node, ast.Call) or last_name(node.func) in ("format", "join")
    if isinstance(node, ast.Call) and not is_a_piece:
        given = [*node.args, *(each.value for each in node.keywords)]
        roots = [item for each in given for item in getattr(each, "elts", [each])]
    else:
        roots = [
            each for each in sorted(products(source, node), key=position) if _leaves(source, each)
        ]
    inside = set(ast.walk(node))
    around = {node, *source.ancestors(node)}
    for root in roots:
        try:
            assembly = Assembly(source, root)
        except UnsureError:
            continue
        if not is_a_piece or any(p.node in around or p.node in inside for p in assembly.pieces):
            yield assembly


def is_only_shown(source: ProjectFile, use: ast.expr) -> bool:
    """Whether it just ends up in a log, an error or an answer."""
    outer, statement = source.parent(use), source.statement(use)
    calls = [last_name(n.func) for n in source.ancestors(use) if isinstance(n, ast.Call)]
    taker = next((name for name in calls if name not in ("format", "str")), "")
    is_labelled = isinstance(outer, ast.Dict) or (
        isinstance(outer, ast.Assign) and all(type(each) is ast.Subscript for each in outer.targets)
    )
    words = " ".join(string(node) or "" for node in ast.walk(statement))
    is_in_page = not taker and isinstance(outer, ast.expr) and _PROSE.search(words)
    is_answered = _SHOWS.fullmatch(taker) or isinstance(statement, ast.Raise)
    return is_only_reported(source, use) or bool(is_labelled or is_in_page or is_answered)


def _leaves(source: ProjectFile, value: ast.expr) -> bool:
    outer = source.parent(value)
    is_sole_item = isinstance(outer, ast.List) and len(outer.elts) == 1
    taker = passed_to(source, outer if is_sole_item else value)
    is_inside = any(isinstance(each, Comprehension) for each in source.ancestors(value))
    return not is_inside and (isinstance(outer, ast.Return) or taker is not None)


def _is_idle(source: ProjectFile, read: ast.Name) -> bool:
    """Whether it only adds to a list, or asks if there is anything in it."""
    call, outer = method_call(source, read), source.parent(read)
    if call:
        return last_name(call.func) in ("append", "extend")
    is_tested = isinstance(outer, ast.If | ast.IfExp) and outer.test is read
    return is_tested or isinstance(outer, ast.UnaryOp)


def _branches(source: ProjectFile, node: ast.AST) -> set[tuple[ast.AST, bool]]:
    """The choices and loops around a node, each with whether it is in their first part."""
    found = set[tuple[ast.AST, bool]]()
    for inner, outer in pairwise([node, *source.ancestors(node)]):
        if isinstance(outer, _CHOICES):
            body = getattr(outer, "body", None)
            found.add((outer, inner in body if isinstance(body, list) else inner is body))
    return found


def _joined(parts: list[list[Reading]]) -> list[Reading]:
    readings = [Reading()]
    for choices in parts:
        readings = _limited([first + second for first, second in product(readings, choices)])
    return readings


def _limited(readings: list[Reading]) -> list[Reading]:
    if len(readings) > _MOST_READINGS:
        raise UnsureError
    return readings
