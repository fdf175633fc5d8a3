"""Rewrite a query's pieces with placeholders, and choose how its values get to the driver."""

import ast
import re
from collections import defaultdict
from dataclasses import replace

from wellform.core.text import Edit
from wellform.embedded.text import HOLE
from wellform.python.repairs.sql import passing
from wellform.python.repairs.sql.collecting import Collector
from wellform.python.repairs.sql.passing import Item
from wellform.python.repairs.sql.query import Parameter, Query
from wellform.python.repairs.writing.literals import Splice, builtin, quoted, splice
from wellform.python.repairs.writing.pieces import rewrite_piece
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.assembly import Piece
from wellform.python.semantics.effects import can_move, can_reorder
from wellform.python.semantics.libraries.drivers import ASYNCPG, SQLALCHEMY
from wellform.python.semantics.reaching import uses
from wellform.python.semantics.source import UnsureError
from wellform.python.semantics.string_templates import Template


class Binder:
    def __init__(self, rewrite: Rewrite, query: Query) -> None:
        self._rewrite, self._query, self._runner = rewrite, query, query.runner
        self._source, self._driver = query.assembly.source, query.runner.driver
        self._by_name = self._driver is SQLALCHEMY or not set(query.old) <= {"?", "%s"}
        self.changes: list[str] = []
        self._marks: dict[Parameter, Splice] = {}
        """For each list, the variable that holds its placeholders."""
        self._items = {each: self._item(each) for each in query.parameters}

    def gather(self) -> list[Item] | None:
        """Have the values at hand where the query is used. None if they are passed already."""
        query = self._query
        if (order := query.fixed_order) and self._can_wait(order):
            is_numbered = self._driver is ASYNCPG
            return [self._items[each] for each in (dict.fromkeys(order) if is_numbered else order)]
        by_piece = defaultdict[Piece, list[Item]](list)
        for parameter, item in self._items.items():
            by_piece[parameter.at.piece].append(item)
        collector = Collector(self._rewrite, self._source, query.assembly, by_piece)
        if query.escapes():
            self.changes.append("without values, a `%` may stay doubled")
        if collector.repeats() and not self._driver.pastes_values:
            self.changes.append("the database limits their number")
        if not query.is_in_order or collector.is_interleaved():
            is_django = self._driver.may_be_sqlite and self._driver.doubles_percent
            if (query.old or is_django) and not self._by_name:
                raise UnsureError
            self._by_name = True
        has_lists = any(each.value.is_list for each in self._items)
        if self._driver is ASYNCPG or (self._by_name and (collector.repeats() or has_lists)):
            raise UnsureError
        if not self._by_name and collector.into_old(self._runner.given):
            return None
        places = {item.old_before for item in self._items.values()}
        if len(places) > 1 and not self._by_name:
            raise UnsureError
        return [Item(collector.into_new(by_name=self._by_name), "", places.pop(), is_spread=True)]

    def pass_on(self, items: list[Item]) -> None:
        query, runner = self._query, self._runner
        if self._driver is not SQLALCHEMY and bool(query.old) != runner.has_values:
            raise UnsureError
        if self._by_name:
            lists = [each.name for each in self._items if each.value.is_list]
            passing.pass_by_name(self._rewrite, runner, items, lists)
        else:
            passing.pass_in_order(self._rewrite, runner, items, len(query.old))

    def packed(self, items: list[Item]) -> str:
        if self._by_name and any(each.value.is_list for each in self._items):
            raise UnsureError
        return passing.mapping(self._source, items) if self._by_name else passing.sequence(items)

    def rewrite_pieces(self, identifiers: str = "") -> list[Piece]:
        """Return those that change. With `identifiers`, that module of psycopg's quotes names."""
        query, edits = self._query, self._query.escapes()
        if any(old != self._placeholder(re.sub(r"\W+s?$|\W", "", old)) for old in query.old):
            raise UnsureError
        for number, each in enumerate(dict.fromkeys(query.fixed_order or query.parameters), 1):
            edits[each.at.piece].append(self._edit(each, number))
        pieces = list(edits) or (query.assembly.pieces if identifiers else [])
        for piece in pieces:
            text, splices = piece.template.edited(edits[piece], ()), self._splices(piece)
            if identifiers:
                names = ", ".join(f"{identifiers}.Identifier({each.code})" for each in splices)
                rewrite_piece(
                    self._rewrite, self._source, replace(piece, form=None), _as_format(text), []
                )
                self._rewrite.around(piece.node, f"{identifiers}.SQL(", f").format({names})")
            else:
                rewrite_piece(self._rewrite, self._source, piece, text, splices)
        return pieces

    def _edit(self, parameter: Parameter, number: int) -> Edit:
        piece, start, end = parameter.at
        mark = self._placeholder(parameter.name, number)
        if parameter in self._marks:
            mark = f"({HOLE})" if parameter.place.lacks_brackets else HOLE
        elif parameter.value.is_list and not parameter.place.lacks_brackets:
            start, end = start - 1, end + 1  # SQLAlchemy writes the brackets
            if piece.template.text[start:end][:: end - start - 1] != "()":
                raise UnsureError
            mark = mark if piece.template.text[:start].endswith(" ") else f" {mark}"
        return Edit(start, end, mark.join(parameter.spacing))

    def _splices(self, piece: Piece) -> list[Splice]:
        """For the holes that a piece keeps, and those that its lists get."""
        own = [each for each in self._items if each.at.piece is piece]
        found = {each.at.start: self._marks[each] for each in own if each in self._marks}
        marks = re.finditer(HOLE, piece.template.text)
        for mark, hole in zip(marks, piece.template.holes, strict=True):
            if not any(each.at.start <= mark.start() < each.at.end for each in own):
                found[mark.start()] = splice(self._source, hole)
        return [found[at] for at in sorted(found)]

    def _placeholder(self, name: str, number: int = 0) -> str:
        mark = self._driver.named.format(name) if self._by_name else self._driver.positional
        if not mark:
            raise UnsureError
        return mark.format(number)

    def _can_wait(self, order: list[Parameter]) -> bool:
        """Whether the values can be computed where the query is used, instead of where they are."""
        source, root = self._source, self._query.assembly.root
        values = [hole.node for each in order for hole in each.holes]
        pieces = {each.at.piece for each in order}
        is_mixed = not self._by_name and any(e.old_before < len(self._query.old) for e in order)
        together = [*filter(None, [self._runner.given]), *values]
        if (is_mixed or len(pieces) > 1) and not can_reorder(together):
            return False
        is_sure = not any(piece.may_be_lost for piece in pieces)
        return is_sure and all(can_move(source, value, root) for value in values)

    def _item(self, parameter: Parameter) -> Item:
        item = Item(parameter.value.code, parameter.name, parameter.old_before)
        if not parameter.value.is_list:
            return item
        self._drop_join(parameter)
        return item if self._driver is SQLALCHEMY else self._spread(parameter, item)

    def _drop_join(self, parameter: Parameter) -> None:
        source, hole, joined = self._source, parameter.holes[0].node, parameter.value.joined
        if joined is None or joined is hole:
            return
        scope = source.scopes.scope
        free = (n for n in ast.walk(joined) if isinstance(n, ast.Name) and scope(n) is scope(hole))
        if not all(can_move(source, each, hole) for each in free):
            raise UnsureError
        if uses(source, joined) == [hole]:
            self._rewrite.delete(source.statement(joined))

    def _spread(self, parameter: Parameter, item: Item) -> Item:
        """Write the lines that make a placeholder for each value of a list."""
        source, hole, lines = self._source, parameter.holes[0].node, []
        mark, values = self._driver.positional, item.code
        if mark not in ("?", "%s") or self._by_name:
            raise UnsureError
        if not values.isidentifier():
            values = self._rewrite.fresh_name("values")
            lines.append(f"{values} = {item.code}")
        marks = quoted(source, mark) if mark == "?" else f"[{quoted(source, mark)}]"
        count, name = builtin(source, "len", hole), self._rewrite.fresh_name("placeholders")
        lines.append(f"{name} = {quoted(source, ', ')}.join({marks} * {count}({values}))")
        self._rewrite.above(source.statement(hole), *lines)
        self._marks[parameter] = Splice(name, is_text=True)
        return item._replace(code=values, is_spread=True)


def _as_format(text: Template) -> Template:
    marks = re.finditer(f"[{{}}{HOLE}]", text.text)
    return text.edited([Edit(*m.span(), "{}" if m[0] == HOLE else m[0] * 2) for m in marks], ())
