"""A predictable path in a shared temporary folder

Unsafe: a scratch path that the code keeps in a variable and creates itself moves into a new private
folder, so other programs no longer find it. `dir="/tmp"` in a call to `tempfile` is dropped.

```diff
-path = "/tmp/report.csv"
+path = os.path.join(tempfile.mkdtemp(), "report.csv")
 with open(path, "w") as file:
```

A path that is written straight into the call is moved only if you pick the fix. Declines when the
path is read or appended to first, or is spelled out again elsewhere. `tempfile.gettempdir()` is
never used: it would hide the finding and leave the name predictable.
"""

import ast
import re
from collections.abc import Iterator

from wellform.core.fixes import Fix, Safety
from wellform.embedded.text import HOLE
from wellform.python.repairs.rule import rule
from wellform.python.repairs.writing.literals import Splice, literal, splice
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.calls import argument, passed_to
from wellform.python.semantics.libraries.paths import is_made_folder, write_mode
from wellform.python.semantics.origins import origin
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.reaching import holder, is_only_reported, uses
from wellform.python.semantics.string_templates import Template, template, whole_string

_SHARED = re.compile(r"/(?:var/)?tmp(?:/|\Z)")


@rule("B108", on=ast.Constant)
def repair(source: ProjectFile, piece: ast.Constant) -> Iterator[Fix]:
    node = whole_string(source, piece)
    path = template(source, node)
    folder = _SHARED.match(path.text)
    if folder is None:
        return
    name = path.part(folder.end(), len(path.text), path.text[folder.end() :])
    call = passed_to(source, node)
    if call and origin(source, call.func).startswith("tempfile."):
        if argument(call, "dir") is node and path.text.rstrip("/") == "/tmp":
            rewrite = Rewrite(source, node).remove(call, node)
            yield rewrite.fix("Use the default temporary folder (follows `TMPDIR`)", Safety.UNSAFE)
        return
    rewrite, whole = Rewrite(source, node), node
    if name.text:
        code = _in_private_folder(source, rewrite, node, name)
    elif call and origin(source, call.func) == "os.path.join" and call.args[:-1] == [node]:
        whole, name = call, template(source, call.args[-1])
        code = f"{rewrite.name('tempfile', 'mkdtemp')}()"
    else:
        return
    if _is_scratch(source, whole, name) and not _is_named_again(source, piece):
        title = "Use a new private folder (other programs will not find it)"
        safety = Safety.UNSAFE if holder(source, whole) else Safety.MANUAL
        yield rewrite.replace(node, code).fix(title, safety)


def _is_scratch(source: ProjectFile, node: ast.expr, name: Template) -> bool:
    places = [use for use in uses(source, node) or () if not is_only_reported(source, use)]
    # A folder between the new one and the file would not exist.
    if not places or "/" in name.text.rstrip("/"):
        return False
    first = places[0]
    is_created = (write_mode(source, first) or "a")[0] != "a" or is_made_folder(source, first)
    return is_created and source.function(first) is source.function(node)


def _is_named_again(source: ProjectFile, piece: ast.Constant) -> bool:
    own = source.strings[piece].partition("{")[0].partition("%")[0]
    others = (text for node, text in source.strings.items() if node is not piece)
    return any(own in text or (_SHARED.match(text) and own.startswith(text)) for text in others)


def _in_private_folder(
    source: ProjectFile, rewrite: Rewrite, node: ast.expr, name: Template
) -> str:
    folder = f"{rewrite.name('tempfile', 'mkdtemp')}()"
    if name.text.startswith(HOLE):
        # `os.path.join` would let a value that starts with a slash replace the folder.
        splices = [Splice(folder, is_text=True), *(splice(source, hole) for hole in name.holes)]
        return literal(source, Template(f"{HOLE}/") + name, node, splices)
    return f"{rewrite.name('os', 'path')}.join({folder}, {literal(source, name, node)})"
