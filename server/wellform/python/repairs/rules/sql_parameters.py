"""Values and names spliced into SQL

Binds values as parameters, in the style of sqlite3, psycopg, the MySQL drivers, asyncpg, pyodbc,
Django or SQLAlchemy. Parameters that are there already keep their order.

```diff
-cursor.execute(f"SELECT id FROM users WHERE name LIKE '%{name}%'")
+cursor.execute("SELECT id FROM users WHERE name LIKE ?", (f"%{name}%",))
```

The query may be built over several statements, or be returned by a function. It may be run by a
function of the project, which gets a `params` argument if it has none. A list after `IN` gets a
placeholder for each item.

```diff
 query = "SELECT id FROM users WHERE active"
+params = []
 if city:
-    query += f" AND city = '{city}'"
-cursor.execute(query)
+    query += " AND city = ?"
+    params.append(city)
+cursor.execute(query, params)
```

A table or a column from a request goes through psycopg's `sql.Identifier`. Other drivers have no
quoting that holds, so there the code refuses what is no identifier, or no `ASC` or `DESC`. With
any driver, a value that is a whole term of `ORDER BY` may be a column and its direction.

Safe when each value is known to be a number that the driver can bind, or is in single quotes and
known to be unescaped: it is raw input, or no code in the project escapes quotes. A quoted value is
bound as the text that the database saw before. Through SQLAlchemy, text is safe only if the
engine's URL or the project's dependencies rule out psycopg 3 and asyncpg. Otherwise unsafe, and the
title says what must hold.

Declines for a whole clause from a request, for a value that is escaped already, for `executemany`,
and when the driver is unknown. With psycopg 3 it also declines where the server could not type the
parameter: in most functions' arguments, in arithmetic, and in what rows are grouped by.
"""

import ast
from collections.abc import Iterator
from contextlib import suppress

from wellform.core.fixes import Fix, Safety
from wellform.core.text import Edit
from wellform.python.repairs.rule import IsTainted, rule_along_flow
from wellform.python.repairs.sql.binding import Binder
from wellform.python.repairs.sql.builders import Builder
from wellform.python.repairs.sql.names import guard_names, identifiers
from wellform.python.repairs.sql.query import Query
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.assembly import Assembly, assemblies, is_only_shown
from wellform.python.semantics.calls import last_name
from wellform.python.semantics.libraries.runners import Runner, runner
from wellform.python.semantics.origins import origin
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.source import UnsureError


@rule_along_flow("B608", "B610", "B611")
def repair(source: ProjectFile, node: ast.expr, is_tainted: IsTainted | None) -> Iterator[Fix]:
    """Bandit flags a piece of the query, and data flow the call that runs it or leads there."""
    for assembly in assemblies(source, node):
        with suppress(UnsureError):
            yield _fix(assembly, is_tainted)
            return


def _fix(assembly: Assembly, is_tainted: IsTainted | None) -> Fix:
    source, root = assembly.source, assembly.root
    builder = Builder(source, root) if isinstance(source.parent(root), ast.Return) else None
    query = Query(assembly, builder.runner if builder else runner(source, root), is_tainted)
    if not (query.parameters or query.names):
        raise UnsureError
    rewrite = Rewrite(source, root)
    binder, module = Binder(rewrite, query), identifiers(rewrite, query)
    changes = [each for parameter in query.parameters for each in parameter.value.conditions]
    if query.names:
        changes += ["a name's case now counts"] if module else guard_names(rewrite, query)
    items = binder.gather() if query.parameters else None
    others = assembly.other_uses(binder.rewrite_pieces(module))
    if not all(is_only_shown(source, use) for use in others):
        raise UnsureError
    if builder and items:
        builder.returns(rewrite, binder.packed(items))
    elif items:
        binder.pass_on(items)
    changes += binder.changes
    doubts = {
        "the printed query will not show them": others or query.runner.shows_query,
        "what else is spliced in may hold no placeholder": query.has_other_holes,
        "the driver must be the one that the project imports": query.runner.is_guess,
        "callers outside the project get a pair": builder,
        "a script no longer commits by itself": _is_script(rewrite, query.runner),
    }
    changes += [change for change, applies in doubts.items() if applies and query.parameters]
    title = (
        "Bind the values as parameters"
        if query.parameters
        else "Allow only plain names in the query"
    )
    title += f" ({'; '.join(dict.fromkeys(changes))})" if changes else ""
    return rewrite.fix(title, Safety.UNSAFE if changes else Safety.SAFE)


def _is_script(rewrite: Rewrite, runner: Runner) -> bool:
    """Turn `executescript` into `execute`, if the code goes on to commit."""
    source, call = runner.source, runner.call
    if any(last_name(each.call.func) == "executescript" for each in runner.inner):
        raise UnsureError
    if last_name(call.func) != "executescript":
        return False
    scope, end = source.function(call) or source.module, source.end(call.func)
    later = (n for n in ast.walk(scope) if isinstance(n, ast.Call) and source.start(n) > end)
    blocks = (each for each in source.ancestors(call) if isinstance(each, ast.With))
    managed = (origin(source, item.context_expr) for each in blocks for item in each.items)
    if "sqlite3.connect()" not in managed and "commit" not in (last_name(n.func) for n in later):
        raise UnsureError
    rewrite.edit(Edit(end - len("script"), end, ""))
    return True
