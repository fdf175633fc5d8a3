"""What each row of the library models does to abstract values.

`plain.py` serves the rows that are only data. A `code` row names a function in another module
here, as in `processes.run`. It takes the call, and returns its result or None.
"""

from functools import lru_cache, partial
from importlib import import_module

from wellform.python.analyzers.flow.effects import handlers, plain
from wellform.python.analyzers.flow.library import Effect, Library
from wellform.python.library_models.rows import CodeRow, LibraryRow, RequestRow
from wellform.python.library_models.table import Table


@lru_cache(maxsize=8)
def library(table: Table) -> Library:
    return Library(table, effect_of, partial(handlers.prepare, table.every(RequestRow)))


def effect_of(row: LibraryRow) -> Effect:
    if not isinstance(row, CodeRow):
        return partial(plain.EFFECTS[type(row)], row)
    module, _, name = row.function.partition(".")
    function: Effect = getattr(import_module(f"{__name__}.{module}"), name)
    return function
