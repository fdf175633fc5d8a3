"""A temporary name that someone else can take first

Creates the file along with its name. The variable is still a string, and no descriptor stays open.
Safe when the path is only opened and removed. Unsafe when it goes elsewhere, since only its owner
can read the file.

```diff
-path = tempfile.mktemp(".csv")
+fd, path = tempfile.mkstemp(".csv")
+os.close(fd)
 with open(path, "w") as file:
```

`open(mktemp(), "w")` becomes a `NamedTemporaryFile` that is not deleted. Declines unless the first
use writes the file, and so before `mkdir`, `symlink`, `bind` or mode `"x"`.
"""

import ast
from collections.abc import Iterator

from wellform.core.fixes import Fix, Safety
from wellform.python.repairs.rule import rule
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.calls import argument, passed_to, unpacks
from wellform.python.semantics.effects import can_move
from wellform.python.semantics.libraries.paths import write_mode
from wellform.python.semantics.origins import origin
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.reaching import holder, is_only_reported, uses
from wellform.python.semantics.scopes import Function
from wellform.python.semantics.source import UnsureError

_STAYS_HERE = ("builtins.open", "os.remove", "os.unlink")
_TITLE = "Create the file along with its name"
_OWNER_ONLY = " (only its owner can read it)"


@rule("B306", on=ast.Call)
def repair(source: ProjectFile, call: ast.Call) -> Iterator[Fix]:
    if origin(source, call.func) != "tempfile.mktemp" or unpacks(call):
        return
    places = [use for use in uses(source, call) or () if not is_only_reported(source, use)]
    mode = write_mode(source, places[0]) if places else None
    if mode is None or "x" in mode:
        return
    if name := holder(source, call):
        yield _made_first(source, call, name, places)
    elif (opening := passed_to(source, call)) and origin(source, opening.func) == "builtins.open":
        yield _opened_at_once(source, call, opening)


def _made_first(source: ProjectFile, call: ast.Call, name: ast.Name, places: list[ast.expr]) -> Fix:
    statement, rewrite = source.statement(call), Rewrite(source, call)
    # A file made on a path that never writes it would be left behind.
    detours = set(source.ancestors(places[0])) - set(source.ancestors(statement))
    may_not_write = any(isinstance(outer, ast.If | Function) for outer in detours)
    if argument(call, "dir", 2) and not can_move(source, call, places[0]):
        raise UnsureError  # the folder may be made in between
    if isinstance(statement, ast.AnnAssign) or may_not_write:
        raise UnsureError
    descriptor = rewrite.fresh_name("fd")
    rewrite.replace(name, f"{descriptor}, {name.id}").redirect(call.func, "tempfile", "mkstemp")
    rewrite.below(statement, f"{rewrite.name('os', 'close')}({descriptor})")
    takers = [passed_to(source, place) for place in places]
    if all(taker and origin(source, taker.func) in _STAYS_HERE for taker in takers):
        return rewrite.fix(_TITLE, Safety.SAFE)
    return rewrite.fix(_TITLE + _OWNER_ONLY, Safety.UNSAFE)


def _opened_at_once(source: ProjectFile, call: ast.Call, opening: ast.Call) -> Fix:
    shared = ("mode", "buffering", "encoding", "errors", "newline")
    has_other_keywords = any(named.arg not in shared for named in opening.keywords)
    if len(opening.args) > 4 or unpacks(opening) or has_other_keywords:
        raise UnsureError
    positional = zip(("suffix", "prefix", "dir"), call.args, strict=False)
    naming = [f"{name}={source.code(value)}" for name, value in positional]
    naming += [source.code(named) for named in call.keywords]
    rewrite = Rewrite(source, call).redirect(opening.func, "tempfile", "NamedTemporaryFile")
    rewrite.remove(opening, call)
    rewrite.insert(opening, len(opening.args) + len(opening.keywords), *naming, "delete=False")
    return rewrite.fix(_TITLE + _OWNER_ONLY, Safety.UNSAFE)
