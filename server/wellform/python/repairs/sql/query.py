"""A query's holes, sorted into the values to bind and the names to check."""

import ast
import re
from collections import defaultdict
from dataclasses import dataclass

from wellform.core.text import Edit
from wellform.embedded.text import HOLE
from wellform.python.repairs.rule import IsTainted
from wellform.python.repairs.sql.values import Value, list_for, may_be_sql, value_for
from wellform.python.semantics.assembly import Assembly, Piece, Reading, Segment
from wellform.python.semantics.calls import name_for
from wellform.python.semantics.libraries.runners import Runner
from wellform.python.semantics.libraries.sql import BoundValue, Fragment, Statement
from wellform.python.semantics.scopes import first_free, position
from wellform.python.semantics.source import UnsureError
from wellform.python.semantics.string_templates import Hole, Template

_AROUND_NAME = re.compile(r"^%\(|\)s$|^:")
_STARTS_A_STATEMENT = re.compile(r"(?i)\s*(?:select|insert|update|delete|with|replace|attach)\b")
_HAS_A_CONDITION = re.compile(r"(?i)[=<>]|\b(?:like|in)\b")


@dataclass(frozen=True)
class Parameter:
    at: Segment
    place: BoundValue
    holes: tuple[Hole, ...]
    value: Value
    name: str
    old_before: int
    """How many of the placeholders that were there already stand before it."""
    spacing: tuple[str, str]
    """Quotes may have kept the value apart from a word or a cast beside it."""


@dataclass(frozen=True)
class Name:
    hole: Hole
    piece: Piece
    place: Fragment

    @property
    def is_one_word(self) -> bool:
        """It is all of a table's or a column's name, without quotes."""
        return self.place.kind == "name" and self.place.end - self.place.start == 1


class Query:
    """`is_tainted` is None without a flow. Then every hole must be a value."""

    def __init__(self, assembly: Assembly, runner: Runner, is_tainted: IsTainted | None) -> None:
        self.assembly, self.runner, self._is_tainted = assembly, runner, is_tainted
        self.old: list[str] = []
        """The placeholders that are there already, in the reading that has the most."""
        self.names: dict[ast.expr, Name] = {}
        self.has_other_holes = False
        self._parameters: dict[Segment, Parameter] = {}
        self._taken: set[str] = set()
        self._percents: set[Segment] = set()
        self._orders: list[list[Parameter]] = []
        statements = {reading: self._statement(reading) for reading in assembly.readings}
        for statement in statements.values():
            old = [each[0] for each in statement.placeholders()]
            self.old = max(self.old, old, key=len)
            self._taken.update(_AROUND_NAME.sub("", each) for each in old)
        self._is_formatted = runner.driver.doubles_percent and self._has_doubled_percent()
        for reading, statement in statements.items():
            self._read(reading, statement)

    @property
    def parameters(self) -> list[Parameter]:
        """In the order in which they are written."""
        found = self._parameters.values()
        return sorted(found, key=lambda each: (position(each.at.piece.node), each.at.start))

    @property
    def is_in_order(self) -> bool:
        """Whether each value that is computed has one placeholder, after those before it."""
        written = self.parameters
        ranks = ([written.index(each) for each in order] for order in self._orders)
        is_lossy = any(each.at.piece.may_be_lost for each in written)
        return not is_lossy and all(each == sorted(set(each)) for each in ranks)

    @property
    def fixed_order(self) -> list[Parameter] | None:
        """The parameters in the order of their placeholders, if every reading has them all."""
        first, *others = self._orders
        return first if all(each == first for each in others) else None

    def escapes(self) -> dict[Piece, list[Edit]]:
        """The edits that keep each literal `%` what it was, once the query has parameters."""
        edits = defaultdict(list)
        for piece, start, end in self._percents if self._parameters else ():
            if self.runner.driver.doubles_percent:
                edits[piece].append(Edit(start, end, "%%"))
            elif self.runner.driver.positional == "%s" and piece.template.text[end:].startswith(
                "s"
            ):
                raise UnsureError
        return edits

    def _statement(self, reading: Reading) -> Statement:
        if self.runner.bare and re.search(r"%%|'[^']*(?<![:\w]):\w[^']*'", reading.text):
            raise UnsureError  # `text` would read these in another way
        start = ""
        if self.runner.is_clause and not _STARTS_A_STATEMENT.match(reading.text):
            clause = "where" if _HAS_A_CONDITION.search(reading.text) else "order by"
            start = f"select a from b {clause}"
        return Statement(reading.text, binds_anywhere=self.runner.driver.pastes_values, start=start)

    def _has_doubled_percent(self) -> bool:
        """Drivers differ on empty parameters. A lone `%` shows that this one lets it be."""
        is_empty = self.runner.given and not self.runner.has_values
        if self.runner.is_formatted is None or is_empty:
            return any("%%" in reading.text for reading in self.assembly.readings)
        return self.runner.is_formatted

    def _read(self, reading: Reading, statement: Statement) -> None:
        old = [each.start() for each in statement.placeholders()]
        order, spans = [], []
        for place in statement.holes():
            old_before = sum(start < place.start for start in old)
            if isinstance(place, BoundValue) and (
                own := self._parameter(reading, place, old_before)
            ):
                order.append(own)
                spans.append(range(place.start, place.end))
            else:
                self._keep(reading, place)
        self._orders.append(order)
        for percent in re.finditer("%", reading.text) if not self._is_formatted else ():
            if percent.start() not in old and not any(percent.start() in each for each in spans):
                self._percents.add(reading.locate(*percent.span()))

    def _parameter(self, reading: Reading, place: BoundValue, old_before: int) -> Parameter | None:
        source, at = self.assembly.source, reading.locate(place.start, place.end)
        if known := self._parameters.get(at):
            if known.old_before != old_before and self.old[0] in ("?", "%s"):
                raise UnsureError
            return known
        holes = at.piece.template.holes_in(at.start, at.end)
        is_tainted = bool(self._is_tainted and self._is_tainted(holes[0].node))
        value = list_for(source, place, holes[0], is_tainted=is_tainted)
        if value is None:
            if place.lacks_brackets or may_be_sql(source, place, holes[0], is_tainted=is_tainted):
                return None
            content = place.content.replace("%%", "%") if self._is_formatted else place.content
            text = Template(content, holes, quote=at.piece.template.quote[:1])
            value = value_for(source, self.runner, place, text, is_tainted=is_tainted)
        before, after = reading.text[: place.start][-1:], reading.text[place.end :][:1]
        spacing = " " * before.isalnum(), " " * (after.isalnum() or after == ":")
        twins = (
            p for p in self._parameters.values() if p.at.piece is at.piece and p.value == value
        )
        twin = next(twins, None) if isinstance(holes[0].node, ast.Name) else None
        name = twin.name if twin else self._new_name(holes[0].node, value)
        self._parameters[at] = Parameter(at, place, holes, value, name, old_before, spacing)
        return self._parameters[at]

    def _keep(self, reading: Reading, place: BoundValue | Fragment) -> None:
        """A hole that is no value stays. If it is tainted, it has to be a name."""
        for mark in re.compile(HOLE).finditer(reading.text, place.start, place.end):
            piece, start, end = reading.locate(*mark.span())
            [hole] = piece.template.holes_in(start, end)
            if self._is_tainted is None:
                raise UnsureError
            if not self._is_tainted(hole.node):
                self.has_other_holes = True
            elif isinstance(place, Fragment) and place.kind != "clause":
                self.names[hole.node] = Name(hole, piece, place)
            else:
                raise UnsureError

    def _new_name(self, node: ast.expr, value: Value) -> str:
        stem = value.code if value.is_list and value.code.isidentifier() else name_for(node)
        name = first_free(stem or "value", self._taken.__contains__)
        self._taken.add(name)
        return name
