"""A path that a request can lead out of its folder

Unsafe: a name that leaves the folder now ends the request, with 404 in Flask and 400 in Django.
Flask's `send_file` becomes `send_from_directory`, and any other `os.path.join` becomes `safe_join`.

```diff
-send_file(os.path.join(UPLOADS, name))
+send_from_directory(UPLOADS, name)
-open(os.path.join(UPLOADS, name))
+open(safe_join(UPLOADS, name) or abort(404))
```

Declines without Flask or Django, when the path is not joined in this function, and when the folder
itself comes from the request.
"""

import ast
from collections.abc import Iterator

from wellform.core.fixes import Fix, Safety
from wellform.core.text import Edit
from wellform.embedded.text import HOLE
from wellform.python.repairs.rule import rule
from wellform.python.repairs.writing.literals import literal
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.calls import unpacks
from wellform.python.semantics.origins import imported_modules, origin
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.reaching import definition
from wellform.python.semantics.string_templates import Template, template

_REFUSES = "(a name that leaves the folder is refused)"


@rule("WF101", on=ast.Call)
def repair(source: ProjectFile, call: ast.Call) -> Iterator[Fix]:
    is_sent = origin(source, call.func) == "flask.send_file" and len(call.args) == 1
    if is_sent and (parts := _folder_and_name(source, call.args[0])):
        rewrite = Rewrite(source, call).redirect(call.func, "flask", "send_from_directory")
        rewrite.replace(call.args[0], ", ".join(parts))
        yield rewrite.fix(f"Use `send_from_directory` {_REFUSES}", Safety.UNSAFE)
        return
    for path in (definition(source, each) for each in call.args):
        if isinstance(path, ast.Call) and _is_join(source, path):
            yield from _joined_safely(source, path)


def _is_join(source: ProjectFile, call: ast.Call) -> bool:
    return origin(source, call.func) == "os.path.join" and len(call.args) > 1 and not unpacks(call)


def _folder_and_name(source: ProjectFile, path: ast.expr) -> list[str]:
    match path:
        case ast.Call(args=[folder, name]) if _is_join(source, path):
            return [source.code(folder), source.code(name)]
        case ast.BinOp(folder, ast.Div(), name):
            return [source.code(folder), source.code(name)]
    whole = template(source, path)
    folder_text, slash, name_text = whole.text.rpartition("/")
    if not folder_text or HOLE not in name_text:
        return []
    ends = ((0, len(folder_text)), (len(folder_text + slash), len(whole.text)))
    return [_written(source, whole.part(a, b, whole.text[a:b]), path) for a, b in ends]


def _written(source: ProjectFile, part: Template, at: ast.expr) -> str:
    return source.code(part.holes[0].node) if part.text == HOLE else literal(source, part, at)


def _joined_safely(source: ProjectFile, join: ast.Call) -> Iterator[Fix]:
    imported, rewrite = source.once(imported_modules), Rewrite(source, join)
    if "flask" in imported:  # Werkzeug's gives None for a name that it refuses
        end, abort = source.end(join), rewrite.name("flask", "abort", prefer_from=True)
        rewrite.replace(join.func, rewrite.name("werkzeug.utils", "safe_join", prefer_from=True))
        rewrite.edit(Edit(end, end, f" or {abort}(404)"))
    elif "django" in imported:
        rewrite.replace(join.func, rewrite.name("django.utils._os", "safe_join", prefer_from=True))
    else:
        return
    yield rewrite.fix(f"Join with `safe_join` {_REFUSES}", Safety.UNSAFE)
