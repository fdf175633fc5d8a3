"""Commands run through a shell

Unsafe: passes the command as a list, without a shell. Each value is then one argument, and a
missing program raises an error instead of giving status 127. `os.system` becomes `subprocess.call`
only if its status is unused, and `os.popen(...).read()` becomes `subprocess.run(...).stdout`. A
constant command whose status is looked at changes only if you pick the fix.

```diff
-subprocess.run("du -s " + path, shell=True)
+subprocess.run(["du", "-s", path])
```

A command that needs the shell (a pipe, glob, redirect, `~`, `$VAR` or builtin) keeps it, and its
values are quoted for POSIX sh. Bandit still flags that form, so Wellform shows it as a notice.

```diff
-os.system(f"sort {path} | uniq")
+os.system(f"sort {shlex.quote(path)} | uniq")
```

Declines when a value is the program, is code for it (`sh -c`, `ssh`, a `sed` script), or may be
several words or a glob, and for a command that is meant for Windows. A value that starts with `-`
can still pass for an option.
"""

import ast
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from wellform.core.fixes import Fix, Safety
from wellform.core.text import Edit
from wellform.embedded import shell
from wellform.embedded.text import HOLE
from wellform.python.library_models.loading import bundled
from wellform.python.repairs.rule import rule
from wellform.python.repairs.writing.literals import Splice, as_text, literal, splice
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.calls import argument, is_constant, keyword, method_call, passed_to
from wellform.python.semantics.libraries.shell import CommandLine
from wellform.python.semantics.origins import origin
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.reaching import is_only_reported, uses
from wellform.python.semantics.source import UnsureError
from wellform.python.semantics.string_templates import Hole, Template
from wellform.python.semantics.value_types import is_number


@rule("B602", "B604", "B605", on=ast.Call)
def repair(source: ProjectFile, call: ast.Call) -> Iterator[Fix]:
    if not call.args or not _runs_in_shell(source, call.args[0]):
        return
    line = CommandLine.of(source, call.args[0])
    places = uses(source, line.node)
    if places == [call.args[0]] and not shell.is_needed(line.template.text):
        with suppress(UnsureError):
            yield _without_shell(source, call, line)
    if places and all(_runs_in_shell(source, p) or is_only_reported(source, p) for p in places):
        yield _with_quotes(source, line)


def _runs_in_shell(source: ProjectFile, command: ast.expr) -> bool:
    call = passed_to(source, command)
    if call is None or call.args[:1] != [command]:
        return False
    asks_for_shell = is_constant(argument(call, "shell"), True)
    return asks_for_shell or "command" in bundled().sink_kinds(origin(source, call.func))


def _without_shell(source: ProjectFile, call: ast.Call, line: CommandLine) -> Fix:
    rewrite, function = Rewrite(source, call), origin(source, call.func)
    words = (literal(source, _unquoted(line, word), line.node) for word in line.words())
    rewrite.replace(line.node, f"[{', '.join(words)}]")
    flag, is_plain = keyword(call, "shell"), len(call.args) == 1 and not call.keywords
    if flag and function.startswith("subprocess.") and not keyword(call, "executable"):
        rewrite.remove(call, flag)
    elif function == "os.system" and is_plain and isinstance(source.parent(call), ast.Expr):
        rewrite.redirect(call.func, "subprocess", "call")
    elif function == "os.popen" and is_plain and (read := _read_of(source, call)):
        pipe = rewrite.name("subprocess", "PIPE")
        is_old = source.manifest.supports_python_before(3, 7)
        rewrite.redirect(call.func, "subprocess", "run")
        rewrite.insert(
            call, 1, f"stdout={pipe}", "universal_newlines=True" if is_old else "text=True"
        )
        rewrite.edit(Edit(source.end(read.func) - len("read"), source.end(read), "stdout"))
    else:
        raise UnsureError
    change = "each value is one argument; " if line.template.holes else ""
    # With nothing to inject, code that looks at the status may be there to survive a failure.
    is_probe = not change and _reads_status(source, call, function)
    title = f"Run without a shell ({change}a missing program raises)"
    return rewrite.fix(title, Safety.MANUAL if is_probe else Safety.UNSAFE)


def _reads_status(source: ProjectFile, call: ast.Call, function: str) -> bool:
    raises = function.startswith("subprocess.check_") or is_constant(argument(call, "check"), True)
    if raises or isinstance(source.parent(call), ast.Expr):
        return False
    return function == "subprocess.call" or source.function(call) in source.once(_status_readers)


def _status_readers(source: ProjectFile) -> set[ast.AST | None]:
    members = (m for m in source.every(ast.Attribute) if m.attr in ("returncode", "poll", "wait"))
    return set(map(source.function, members))


def _read_of(source: ProjectFile, stream: ast.Call) -> ast.Call | None:
    match call := method_call(source, stream):
        case ast.Call(ast.Attribute(attr="read"), [], []):
            return call
    return None


def _unquoted(line: CommandLine, word: Template) -> Template:
    """Unwrap `shlex.quote` calls, since no shell will remove their quotes."""

    def bare(hole: Hole) -> Hole:
        match hole.node:
            case _ if not line.is_quoted(hole):
                return hole
            case ast.Call(function, [value]) if origin(line.source, function) == "shlex.quote":
                return Hole(value, "none")
        raise UnsureError

    return replace(word, holes=tuple(map(bare, word.holes)))


def _with_quotes(source: ProjectFile, line: CommandLine) -> Fix:
    rewrite, splices = Rewrite(source, line.node), []
    for hole in line.template.holes:
        value = splice(source, hole)
        if not line.is_quoted(hole) and not is_number(source, hole.node):
            quote = rewrite.name("shlex", "quote")
            value = Splice(f"{quote}({as_text(source, value, hole.node)})", is_text=True)
        splices.append(value)
    edits = [
        Edit(*token.span(), _outside_quotes(token[0]))
        for token in line.tokens
        if HOLE in token[0] and not token["bare"]
    ]
    if not edits and splices == [splice(source, hole) for hole in line.template.holes]:
        raise UnsureError
    text = line.template.edited(edits, line.template.holes)
    rewrite.replace(line.node, literal(source, text, line.node, splices))
    return rewrite.fix("Quote the values for a POSIX shell (each is one word)", Safety.UNSAFE)


def _outside_quotes(quoted: str) -> str:
    """Move holes out of quotes: `'*x*'` becomes `'*'x'*'`, where `x` is a hole."""
    quote, inner = quoted[0], quoted[1:-1]
    return HOLE.join(part and quote + part + quote for part in inner.split(HOLE))
