"""Commands run through a shell

Unsafe: passes the command as a list, without a shell. Each value is then one argument, and a
missing program raises an error instead of giving status 127. `os.system` becomes `subprocess.call`
only if its status is unused, and `os.popen(...).read()` becomes `subprocess.run(...).stdout`. A
constant command whose status is looked at changes only if you pick the fix.

```diff
-subprocess.run("du -s " + path, shell=True)
+subprocess.run(["du", "-s", "--", path])
```

A command keeps its shell if it needs it (a pipe, glob, redirect, `~`, `$VAR` or builtin), is built
over several statements, or is run by a function of the project. Its values are quoted for POSIX sh.
Bandit still flags that form, so Wellform shows it as a notice.

```diff
-os.system(f"sort {path} | uniq")
+os.system(f"sort {shlex.quote(path)} | uniq")
```

For common programs, `--` ends the options. For others that have dangerous ones, the code refuses a
value from a request that starts with `-`.

Declines when a value is the program, is code for it (`sh -c`, `ssh`, a `sed` script), or may be
several words or a glob, and for a command that needs Windows' shell.
"""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress

from wellform.core.fixes import Fix, Safety
from wellform.python.library_models.loading import bundled
from wellform.python.repairs.commands.lists import arguments, drop_shell, is_spread
from wellform.python.repairs.commands.quoting import quote_values
from wellform.python.repairs.commands.values import REFUSES_OPTIONS, Values
from wellform.python.repairs.rule import IsTainted, rule_along_flow
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.assembly import Assembly, assemblies, is_only_shown
from wellform.python.semantics.calls import argument, is_constant, last_name, passed_to, string
from wellform.python.semantics.libraries.shell import CommandLine
from wellform.python.semantics.origins import origin
from wellform.python.semantics.own_functions import calls_of, handed_on
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.reaching import uses
from wellform.python.semantics.source import UnsureError
from wellform.python.semantics.string_templates import template
from wellform.python.semantics.updates import updates

_MOST_WRAPPERS = 3
_STARTS_A_SHELL = re.compile(r"(?:\S*/)?(?:ba|da|z)?sh -l?c")


@rule_along_flow("B601", "B602", "B603", "B604", "B605")
def repair(source: ProjectFile, node: ast.expr, is_tainted: IsTainted | None) -> Iterator[Fix]:
    for assembly in assemblies(source, node):
        if _reaches_shell(source, assembly.root):
            with suppress(UnsureError):
                yield _without_shell(assembly, is_tainted)
            yield _with_quotes(assembly, is_tainted)
            return


def _reaches_shell(source: ProjectFile, command: ast.expr, depth: int = 0) -> bool:
    """Whether all that becomes of it is to be run, perhaps by the project's own functions."""
    if isinstance(words := source.parent(command), ast.List):
        before = " ".join(string(each) or "?" for each in words.elts[: words.elts.index(command)])
        return bool(_STARTS_A_SHELL.fullmatch(before)) or (
            words.elts == [command] and _reaches_shell(source, words, _MOST_WRAPPERS)
        )
    if call := passed_to(source, command):
        is_first = command in (*call.args[:1], argument(call, "args"))
        asks_for_shell = is_constant(argument(call, "shell"), True)
        kinds = bundled().sink_kinds(origin(source, call.func))
        if is_first and (
            asks_for_shell or "command" in kinds or last_name(call.func) == "exec_command"
        ):
            return True
    places: list[tuple[ProjectFile, ast.expr]] = []
    if depth >= _MOST_WRAPPERS:
        return False
    if isinstance(source.parent(command), ast.Return) and (function := source.function(command)):
        for each in calls_of(source, function):
            places += ((each.source, use) for use in uses(each.source, each.call) or [each.call])
    elif handed := handed_on(source, command):
        places += ((handed[0].home, read) for read in handed[1])
    running = [place for place in places if _reaches_shell(*place, depth + 1)]
    return bool(running) and all(place in running or is_only_shown(*place) for place in places)


def _without_shell(assembly: Assembly, is_tainted: IsTainted | None) -> Fix:
    source, root = assembly.source, assembly.root
    if (call := passed_to(source, root)) is None:
        raise UnsureError
    nodes = _choices(source, root)
    if assembly.other_uses(piece for piece in assembly.pieces if piece.node in nodes):
        raise UnsureError
    values = Values(rewrite := Rewrite(source, call), source, is_tainted)
    drop_shell(rewrite, source, call)
    lines = [CommandLine.reading(source, node, template(source, node)) for node in nodes]
    is_inline = is_spread(source, call) and nodes == [root]
    for line in lines:
        words = arguments(values, line)
        rewrite.replace(line.node, words if is_inline else f"[{words}]")
    if is_spread(source, call) and not is_inline:
        rewrite.around(root, "*", "")
    change = "each value is one argument; " if any(line.template.holes for line in lines) else ""
    # With nothing to inject, code that looks at the status may be there to survive a failure.
    is_probe = not change and _reads_status(source, call)
    change += f"{REFUSES_OPTIONS}; " if values.stops_options else ""
    title = f"Run without a shell ({change}a missing program raises)"
    return rewrite.fix(title, Safety.MANUAL if is_probe else Safety.UNSAFE)


def _choices(source: ProjectFile, command: ast.expr) -> list[ast.expr]:
    """The expressions of which one is all of the command."""
    match command:
        case ast.IfExp(_, first, second):
            return [*_choices(source, first), *_choices(source, second)]
        case ast.Name(name):
            found = updates(source, name, command)
            if any(update.is_added for update in found):
                raise UnsureError
            return [node for u in found if u.value for node in _choices(source, u.value)]
    return [command]


def _with_quotes(assembly: Assembly, is_tainted: IsTainted | None) -> Fix:
    source = assembly.source
    values = Values(Rewrite(source, assembly.pieces[0].node), source, is_tainted)
    changed = quote_values(values, assembly)
    others = assembly.other_uses(changed)
    is_idle = not (changed or values.stops_options)
    if is_idle or not all(is_only_shown(source, e) or _reaches_shell(source, e) for e in others):
        raise UnsureError
    change = f"; {REFUSES_OPTIONS}" if values.stops_options else ""
    title = f"Quote the values for a POSIX shell (each is one word{change})"
    return values.rewrite.fix(title, Safety.UNSAFE)


def _reads_status(source: ProjectFile, call: ast.Call) -> bool:
    function = origin(source, call.func)
    raises = function.startswith("subprocess.check_") or is_constant(argument(call, "check"), True)
    if raises or isinstance(source.parent(call), ast.Expr):
        return False
    return function == "subprocess.call" or source.function(call) in source.once(_status_readers)


def _status_readers(source: ProjectFile) -> set[ast.AST | None]:
    members = (m for m in source.every(ast.Attribute) if m.attr in ("returncode", "poll", "wait"))
    return set(map(source.function, members))
