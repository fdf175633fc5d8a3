"""Collect a query's values in a variable, each beside the statement that adds its placeholder."""

import ast
from collections.abc import Mapping, Sequence

from wellform.python.repairs.sql.passing import Item, mapping, sequence
from wellform.python.repairs.writing.literals import quoted
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.assembly import Assembly, Piece
from wellform.python.semantics.effects import has_effects
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.scopes import Comprehension, position
from wellform.python.semantics.source import UnsureError
from wellform.python.semantics.updates import Loop, updates

Items = Mapping[Piece, Sequence[Item]]


class Collector:
    def __init__(
        self, rewrite: Rewrite, source: ProjectFile, assembly: Assembly, items: Items
    ) -> None:
        self._rewrite, self._source, self._items = rewrite, source, items
        self._root = assembly.root
        function = source.function(self._root)
        if any(source.function(piece.node) is not function for piece in items):
            raise UnsureError
        near = (piece.node for piece in assembly.pieces if source.function(piece.node) is function)
        holders = (update.statement for piece in items for update in piece.holders)
        self._statements = sorted(
            {*map(source.statement, (*near, self._root)), *holders}, key=position
        )
        self._block = self._common_block()

    def repeats(self) -> set[Loop]:
        """The loops in which values are added."""
        source, outside = self._source, set(self._source.ancestors(self._block[0]))
        around = (outer for piece in self._items for outer in source.ancestors(piece.node))
        return {each for each in around if isinstance(each, Loop)} - outside

    def is_interleaved(self) -> bool:
        """Whether one loop adds to two variables, whose values would then be mixed up."""
        for loop in self.repeats():
            inside = [piece for piece in self._items if loop in self._source.ancestors(piece.node)]
            if len({_target(self._source.statement(piece.node)) for piece in inside}) > 1:
                return True
        return False

    def into_new(self, *, by_name: bool) -> str:
        """Return the variable's name."""
        source, name = self._source, self._rewrite.fresh_name("params")
        first, *others = self._items
        statement, opening = source.statement(first.node), self._statements[0]
        if statement in self._block and self._condition(first) is None:
            own = self._items[first]
            self._write(
                first, [f"{name} = {mapping(source, own) if by_name else sequence(own, '[]')}"]
            )
        else:
            others.insert(0, first)
            empty = f"{name} = {'{}' if by_name else '[]'}"
            if opening in self._block and opening is not statement:
                self._rewrite.below(opening, empty)
            else:
                self._rewrite.above(self._top(opening), empty)
        for piece in others:
            self._add(piece, name, by_name=by_name)
        return name

    def into_old(self, given: ast.expr | None) -> bool:
        """Add to the list that the code keeps in step with its placeholders, if there is one."""
        source = self._source
        if not isinstance(given, ast.Name):
            return False
        found = updates(source, given.id, given)
        counts = [1 if u.is_item else _length(u.value) for u in found]
        is_list = (
            found and isinstance(found[0].value, ast.List) and found[0].statement in self._block
        )
        if not is_list or None in counts or not all(update.is_added for update in found[1:]):
            return False
        for piece, items in self._items.items():
            at = position(source.statement(piece.node))
            earlier = [
                c or 0 for u, c in zip(found, counts, strict=True) if position(u.statement) < at
            ]
            if not earlier or {item.old_before for item in items} != {sum(earlier)}:
                return False
        for piece in self._items:
            self._add(piece, given.id, by_name=False)
        return True

    def _add(self, piece: Piece, name: str, *, by_name: bool) -> None:
        source, items = self._source, self._items[piece]
        if by_name:
            lines = list({f"{name}[{quoted(source, e.name)}] = {e.code}": None for e in items})
        elif len(items) == 1:
            lines = [f"{name}.{'extend' if items[0].is_spread else 'append'}({items[0].code})"]
        else:
            lines = [f"{name}.extend({sequence(items, '[]')})"]
        if (test := self._condition(piece)) is not None:
            lines = [f"if {test}:", *(source.indent_unit + each for each in lines)]
        self._write(piece, lines)

    def _write(self, piece: Piece, lines: list[str]) -> None:
        """Below the statement, unless that changes what they read, or they may raise in a `try`."""
        source, statement = self._source, self._source.statement(piece.node)
        values = [hole.node for hole in piece.template.holes]
        names = {node.id for value in values for node in ast.walk(value) if type(node) is ast.Name}
        handlers = set(source.ancestors(statement)) - set(source.ancestors(self._root))
        may_be_caught = any(isinstance(each, ast.Try) for each in handlers)
        is_last = statement is source.statement(self._root)
        adds_to_itself = any(
            update.start for update in piece.holders if update.statement is statement
        )
        if is_last or may_be_caught or (_target(statement) in names and not adds_to_itself):
            self._rewrite.above(statement, *lines)
        else:
            self._rewrite.below(statement, *lines)

    def _condition(self, piece: Piece) -> str | None:
        """The test under which a piece of `a if test else b` is computed."""
        source, inner, tests = self._source, piece.node, list[str]()
        for outer in source.ancestors(piece.node):
            if not isinstance(outer, ast.expr | ast.keyword):
                break
            if isinstance(outer, ast.BoolOp | ast.Lambda | Comprehension):
                raise UnsureError
            if isinstance(outer, ast.IfExp):
                if (
                    has_effects(outer.test)
                    or inner is not outer.body
                    or tests
                    or outer.test.lineno != outer.test.end_lineno
                ):
                    raise UnsureError
                tests.append(source.code(outer.test))
            inner = outer if isinstance(outer, ast.expr) else inner
        return next(iter(tests), None)

    def _common_block(self) -> list[ast.stmt]:
        source, first = self._source, self._statements[0]
        for outer in (first, *source.ancestors(first)):
            if isinstance(outer, ast.stmt):
                block = source.block(outer)
                if all(self._top(each, block) in block for each in self._statements):
                    return block
        raise UnsureError

    def _top(self, statement: ast.stmt, block: list[ast.stmt] | None = None) -> ast.stmt:
        """The statement of the block that holds it; itself if there is none."""
        around = {statement, *self._source.ancestors(statement)}
        return next((each for each in block or self._block if each in around), statement)


def _length(value: ast.expr | None) -> int | None:
    if isinstance(value, ast.List | ast.Tuple) and ast.Starred not in map(type, value.elts):
        return len(value.elts)
    return None


def _target(statement: ast.stmt) -> str:
    """The variable that a statement sets or adds to."""
    names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
    return min(names, key=position).id
