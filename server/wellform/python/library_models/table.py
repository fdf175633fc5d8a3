"""Rows, looked up by the names that code uses."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from hashlib import sha256
from typing import Any, TypeVar

from wellform.python.library_models.patterns import matching
from wellform.python.library_models.rows import (
    AliasRow,
    EntryPointRow,
    HandlerRow,
    LibraryRow,
    Provenance,
    RequestRow,
    RouteRow,
    SinkRow,
    SourceRow,
    ViewRow,
)

_Row = TypeVar("_Row", bound=LibraryRow)

_END_OF_PART = re.compile(r"\(\)|\w\b")


class Table:
    """`own` are the user's rows, which may also describe the functions of their project."""

    def __init__(self, bundled: Sequence[LibraryRow], own: Sequence[LibraryRow] = ()) -> None:
        self.rows = [*bundled, *own]
        self.own_names = {name for row in own for name in row.names}
        self.digest = sha256(repr(own).encode()).hexdigest()
        """Tables with the same digest have the same rows."""
        self._by_role: dict[type, list[Any]] = defaultdict(list)
        for row in self.rows:
            self._by_role[type(row)].append(row)
        self._aliases = {name: row.same_as for row in self.every(AliasRow) for name in row.names}
        self._by_name: dict[str, list[LibraryRow]] = defaultdict(list)
        for row in self.rows:
            for name in () if isinstance(row, AliasRow | RequestRow | HandlerRow) else row.names:
                self._by_name[name].append(row)
        known = {*self._by_name, *self._aliases, *self._aliases.values()}
        known.update(name for row in self.every(RequestRow) for name in row.names)
        self.starts = {name[: end.end()] for name in known for end in _END_OF_PART.finditer(name)}
        """Each name that a row has, or that is the start of one."""
        self.open_packages = {name.partition(".")[0] for name in known if ".*" in name}
        """Those for which a row has a wildcard."""

    def every(self, role: type[_Row]) -> Sequence[_Row]:
        return self._by_role.get(role, ())

    def exactly(self, name: str) -> Sequence[LibraryRow]:
        return self._by_name.get(name, ())

    def about(self, name: str) -> Sequence[LibraryRow]:
        """All the rows of the most specific pattern that has any."""
        return next(filter(None, map(self._by_name.get, matching(name))), ())

    def sink_kinds(self, function: str) -> set[str]:
        """The weaknesses that a call of `function` has, if it gets untrusted data."""
        rows = self.exactly(f"{self.canonical(function)}()")
        return {row.kind for row in rows if isinstance(row, SinkRow)}

    def about_own(self, dotted: str) -> Sequence[LibraryRow]:
        """The user's rows on a function of their project, given its whole path with dots."""
        calls = (name for name in self.own_names if name.endswith("()"))
        names = (name for name in calls if f".{dotted}".endswith(f".{name.replace('()', '')}"))
        return [row for name in sorted(names) for row in self.exactly(name)]

    def canonical(self, name: str) -> str:
        """What an alias stands for, or else `name`. One that rows spell out matches no wildcard."""
        spellings = [name] if name in self.starts else matching(name)
        return next(filter(None, map(self._aliases.get, spellings)), name)

    def may_have_source(self, code: bytes) -> bool:
        """Guess quickly, from its words, whether untrusted data enters the program in this code."""
        words = {each.decode() for each in re.findall(rb"\w+", code)}
        return any(each <= words for each in self._words_of_sources)

    @cached_property
    def words_of_entry_points(self) -> list[set[str]]:
        """A module that defines an entry point has all the words of one of these sets."""
        return [
            {name[:-2].rpartition(".")[2], *row.parameters, *filter(None, [package])}
            for row in self.every(EntryPointRow)
            for name in row.names
            for package in row.imports or [""]
        ]

    @cached_property
    def _words_of_sources(self) -> list[set[str]]:
        """A request may come from anywhere. Any other source is named along with its package."""
        found = [{word} for row in self.every(RequestRow) for word in row.parameters[:1]]
        sources = (row for row in self.every(SourceRow) if row.from_ != Provenance.PROGRAM)
        rows = (*sources, *self.every(RouteRow), *self.every(ViewRow))
        for name in (name for row in rows for name in row.names):
            words = re.findall(r"\w+", name.removeprefix("builtins."))
            found.append({words[-1]} if name in self.own_names else {words[0], words[-1]})
        return found + self.words_of_entry_points
