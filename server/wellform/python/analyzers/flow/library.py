"""The library models as the interpreter uses them: the values of names and the effects of calls."""

from collections.abc import Callable, Sequence, Set
from functools import lru_cache

from wellform.python.analyzers.flow.call import Call
from wellform.python.analyzers.flow.domain.taints import Taint
from wellform.python.analyzers.flow.domain.values import LOST, UNKNOWN, Value
from wellform.python.analyzers.flow.signature import Signature
from wellform.python.library_models import kinds
from wellform.python.library_models.rows import LibraryRow, RequestRow
from wellform.python.library_models.table import Table

Effect = Callable[[Call], Value | None]
"""What a row does at a call. It returns the result, if it has anything to say about that."""

_LONGEST_ORIGIN = 120


class Library:
    """`prepare` gives a function's parameters what its framework would pass to them."""

    def __init__(
        self,
        table: Table,
        effect_of: Callable[[LibraryRow], Effect],
        prepare: Callable[[Signature], None],
    ) -> None:
        self.table, self.prepare, self._effect_of = table, prepare, effect_of
        self._requests = {name for row in table.every(RequestRow) for name in row.names}
        self.effects = lru_cache(8192)(lambda name: self._effects(table.about(name)))
        self.exact_effects = lru_cache(1024)(lambda name: self._effects(table.exactly(name)))
        self.own_effects = lru_cache(1024)(lambda name: self._effects(table.about_own(name)))
        self.value = lru_cache(4096)(self._value)

    def request(self, parameter: str, imports: Set[str]) -> Value | None:
        """What a parameter of this name is taken for, in a module with these imports."""
        rows = (row for row in self.table.every(RequestRow) if parameter in row.parameters)
        return next((self.value(row.names[0]) for row in rows if row.holds_with(imports)), None)

    def _effects(self, rows: Sequence[LibraryRow]) -> Sequence[Effect]:
        return [self._effect_of(row) for row in rows]

    def _value(self, name: str) -> Value:
        """The object of that name. Its origin is kept only while a row might know it."""
        name = self.table.canonical(name)
        if name in self._requests:
            return Value((Taint((name,), kinds.REQUEST),), origins=(name,))
        is_plain = not (LOST in name or "()" in name or len(name) > _LONGEST_ORIGIN)
        if is_plain or name in self.table.starts:
            return Value(origins=(name,))
        package = name.partition(".")[0]
        is_open = package in self.table.open_packages
        return Value(origins=(f"{package}.{LOST}",)) if is_open else UNKNOWN
