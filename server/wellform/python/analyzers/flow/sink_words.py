"""Whether a function may lead to a sink, told from its words alone.

Models' fields are read everywhere, and following each read would treble the time of a check.
So stored data is followed only towards the calls that rows name as grave sinks.
"""

import re
from collections import defaultdict
from functools import lru_cache

from wellform.core.findings import Level
from wellform.python.files.conventions import PAGE_SUFFIXES
from wellform.python.library_models import kinds
from wellform.python.library_models.rows import (
    CodeRow,
    LibraryRow,
    RequestRow,
    ResponseRow,
    SinkRow,
)
from wellform.python.library_models.table import Table
from wellform.python.library_models.weaknesses import WEAKNESSES
from wellform.python.semantics.index.codebase import Codebase
from wellform.python.semantics.index.names import Index
from wellform.python.semantics.index.symbols import ClassSymbol, FunctionSymbol
from wellform.python.semantics.index.units import Unit

MOST_CALLS = 2
_SINKS = re.compile(
    r"processes\.(?:run|spawn|git|replace)|queries\.(?:probable_)?sql|functions\.run_code"
    r"|documents\.(?:load|search)|flask\.(?:send_file|make_response)|django\.(?:extra|format_html)"
)
"""The functions of `code` rows that are sinks."""
_CALL = re.compile(r"(?<![\w.])(?<!def )([\w.]+)\(")
_IMPORT = re.compile(r"(?:import|from) (\w+)")


def leads_to_sink(codebase: Codebase, table: Table, unit: Unit, calls: int = MOST_CALLS) -> bool:
    """Whether it has a sink or names a template, or gets to one within so many calls by name."""

    def find() -> bool:
        called = sorted(set(_CALL.findall(unit.text)))
        if any(_is_sink(codebase, table, unit, each) for each in called):
            return True
        if any(each in unit.text for each in PAGE_SUFFIXES):
            return True
        callees = (each for name in called for each in _functions(codebase, unit, name))
        return bool(calls) and any(leads_to_sink(codebase, table, u, calls - 1) for u in callees)

    return codebase.remembered(unit.path, (leads_to_sink, table.digest, unit, calls), find)


def _is_sink(codebase: Codebase, table: Table, unit: Unit, called: str) -> bool:
    owner, _, word = called.rpartition(".")
    if f"{owner.rpartition('.')[2]}.{word}" in _words(table):
        return True
    for package, is_method in _words(table).get(word, ()):
        if package in ("*", "builtins"):
            if package == "*" or not owner:
                return True
        elif package in codebase.imports(unit.path) or package in _IMPORT.findall(unit.text):
            known = Index(codebase).lookup(unit.path, called)
            if is_method or not known or any(isinstance(each, str) for each in known):
                return True
    return False


def _functions(codebase: Codebase, unit: Unit, called: str) -> list[Unit]:
    index, (owner, _, name) = Index(codebase), called.rpartition(".")
    if owner in ("self", "cls") and unit.owner:
        found = index.member(ClassSymbol(unit.path, unit.owner), name)
    else:
        is_bound = codebase.units(unit.path, called.partition(".")[0])
        found = index.lookup(unit.path, called) if is_bound else ()
    return [each.unit for each in found if isinstance(each, FunctionSymbol)]


@lru_cache(maxsize=8)
def _words(table: Table) -> dict[str, set[tuple[str, bool]]]:
    """For the last word of each sink, the packages that have it, and whether as a method.

    One that goes by its object's name, as `*.session.get()` does, is listed under both words.
    """
    frameworks = {name.partition(".")[0] for row in table.every(RequestRow) for name in row.names}
    found = defaultdict(set)
    for name in (name for row in filter(_is_grave, table.rows) for name in row.names):
        first, *_, last = [*re.findall(r"\w+|\*", name)] * 2
        package, is_method = "*" if name in table.own_names else first, "()." in name
        if first == "*":
            found[name[2:].rstrip("()[]=")].add((package, is_method))
        elif not (is_method and package in frameworks):  # every view imports those
            found[last].add((package, is_method))
    return found


def _is_grave(row: LibraryRow) -> bool:
    if isinstance(row, SinkRow):
        weakness = WEAKNESSES[row.kind]
        return weakness.severity > Level.LOW and bool(weakness.dangers & kinds.TEXT)
    if isinstance(row, CodeRow):
        return bool(_SINKS.match(row.function))
    return isinstance(row, ResponseRow) and row.html
