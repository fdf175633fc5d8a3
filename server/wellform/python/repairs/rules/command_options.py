"""A value that a program can take for an option

Unsafe: ends the options with `--` for common programs, and for others refuses a value that starts
with `-`. A line that is split into arguments becomes a list, so that each value is one of them.

```diff
-subprocess.run(["git", "clone", url])
+subprocess.run(["git", "clone", "--", url])
```

Declines when the value is the program, or code for it.
"""

import ast
from collections.abc import Iterator, Sequence
from itertools import chain

from wellform.core.fixes import Fix, Safety
from wellform.python.repairs.commands.lists import arguments
from wellform.python.repairs.commands.values import REFUSES_OPTIONS, Values
from wellform.python.repairs.rule import IsTainted, rule_along_flow
from wellform.python.repairs.writing.literals import quoted
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.calls import last_name
from wellform.python.semantics.libraries.shell import CommandLine
from wellform.python.semantics.origins import origin
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.reaching import definition, uses
from wellform.python.semantics.source import UnsureError
from wellform.python.semantics.string_templates import Template, template
from wellform.python.semantics.updates import updates


@rule_along_flow("B603", "B606")
def repair(source: ProjectFile, call: ast.expr, is_tainted: IsTainted | None) -> Iterator[Fix]:
    if not (is_tainted and isinstance(call, ast.Call) and call.args):
        return
    values, first = Values(rewrite := Rewrite(source, call), source, is_tainted), call.args[0]
    command = definition(source, first)
    if text := _split(source, command):
        yield _as_list(values, command, text)
        return
    found = updates(source, first.id, first) if isinstance(first, ast.Name) else []
    listed = command if isinstance(command, ast.List | ast.Tuple) else None
    holder = call if last_name(call.func) == "create_subprocess_exec" else listed
    if len(found) > 1:
        parts = ([u.value] if u.is_item else getattr(u.value, "elts", [None]) for u in found)
        values.end_options(_words(source, [*chain(*parts)]), may_use_dashes=False)
    elif holder:
        items = getattr(holder, "elts", call.args)
        if (at := values.end_options(_words(source, items))) is not None:
            rewrite.insert(holder, at, quoted(source, "--"))
    if holder and not values.stops_options:  # the analysis may have lost their order
        values.refuse_dashes(_words(source, getattr(holder, "elts", call.args))[1:])
    for value, name in values.variables.items():
        rewrite.replace(value, name)
    if values.stops_options:
        yield rewrite.fix(f"Keep values apart from options ({REFUSES_OPTIONS})", Safety.UNSAFE)


def _as_list(values: Values, command: ast.expr, text: ast.expr) -> Fix:
    source, line = values.source, definition(values.source, text)
    if uses(source, line) != [text]:
        raise UnsureError
    words = arguments(values, CommandLine.reading(source, line, template(source, line)))
    if line is text:
        values.rewrite.replace(command, f"[{words}]")
    else:
        values.rewrite.replace(line, f"[{words}]").replace(command, source.code(text))
    return values.rewrite.fix("Pass the arguments as a list (each value is one)", Safety.UNSAFE)


def _split(source: ProjectFile, command: ast.expr) -> ast.expr | None:
    match command:
        case ast.Call(function, [text], []) if origin(source, function) == "shlex.split":
            return text
        case ast.Call(ast.Attribute(text, "split"), [] | [ast.Constant(" ")], []):
            return text
    return None


def _words(source: ProjectFile, items: Sequence[ast.expr | None]) -> list[Template]:
    """An item that cannot be seen stands as a word that starts with no value."""
    return [
        Template("?") if item is None or isinstance(item, ast.Starred) else _word(source, item)
        for item in items
    ]


def _word(source: ProjectFile, item: ast.expr) -> Template:
    made = template(source, definition(source, item))
    return made if not made.holes else template(source, item)
