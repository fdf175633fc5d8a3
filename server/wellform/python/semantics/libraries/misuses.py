"""The arguments of a call that the library models hold to be wrong when they are constant."""

import ast
from collections.abc import Iterator

from wellform.python.library_models.loading import bundled
from wellform.python.library_models.rows import MisuseRow
from wellform.python.semantics.calls import argument
from wellform.python.semantics.origins import origin
from wellform.python.semantics.source import Source


def misused_arguments(
    source: Source, call: ast.Call, *kinds: str
) -> Iterator[tuple[ast.expr, str]]:
    """Each comes with the one of `kinds` that a row names for it."""
    table = bundled()
    package, dot, rest = origin(source, call.func).partition(".")
    for row in table.about(f"{table.canonical(table.canonical(package) + dot + rest)}()"):
        if isinstance(row, MisuseRow) and row.kind in kinds and row.when:
            for place in row.when.argument:
                if given := argument(call, str(place), place if isinstance(place, int) else None):
                    yield given, row.kind
