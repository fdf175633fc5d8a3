"""Two ways to run the same program with the same words, and to get the same from it."""

import ast
import re
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from wellform.embedded import shell
from wellform.embedded.text import HOLE
from wellform.python.cursor.same_job.comparison import Comparison
from wellform.python.cursor.same_job.stubs import Arguments, Stubs
from wellform.python.cursor.same_job.texts import same_hole, same_templates
from wellform.python.semantics.calls import is_constant
from wellform.python.semantics.libraries.shell import CommandLine
from wellform.python.semantics.origins import origin
from wellform.python.semantics.reaching import definition, uses
from wellform.python.semantics.source import Source, UnsureError
from wellform.python.semantics.string_templates import Hole, Template, template

_Result = Literal["status", "output", "stripped output", "finished", "running", "file"]

_FUNCTIONS: dict[str, tuple[_Result, set[str]]] = {
    "os.system": ("status", {"shell"}),
    "os.popen": ("file", {"shell", "text", "stdout"}),
    "subprocess.getoutput": ("stripped output", {"shell", "text", "stdout"}),
    "subprocess.call": ("status", set()),
    "subprocess.check_call": ("status", {"check"}),
    "subprocess.check_output": ("output", {"check", "stdout"}),
    "subprocess.run": ("finished", set()),
    "subprocess.Popen": ("running", set()),
}
"""What each gives, and the flags that it implies. `stdout` and `stderr` mean a pipe."""
_FLAGS = {
    "shell": {"shell"},
    "check": {"check"},
    "text": {"text"},
    "universal_newlines": {"text"},
    "capture_output": {"stdout", "stderr"},
}
_DECODES_STATUS = re.compile(r"(?:[=!]=|>>|//?|&) [1-9]\d*$|^os\.(?:W[A-Z]+|waitstatus_\w+)\(")
_QUOTED_HOLE = re.compile(rf"""(['"]){HOLE}\1""")


@dataclass(frozen=True)
class _Run:
    command: ast.expr
    result: _Result
    flags: frozenset[str]
    options: Arguments


def same_command(both: Comparison, old: ast.AST, new: ast.AST) -> bool:
    was, now = _run(both.old, both.old_stubs, old), _run(both.new, both.new_stubs, new)
    is_dropped = isinstance(both.old.parent(old), ast.Expr)
    waits = {was.result, now.result} <= {"status", "finished"}
    if (
        "shell" not in was.flags
        or was.flags - {"shell"} != now.flags - {"shell"}
        or not (was.result == now.result or (is_dropped and waits))
        or was.options.keys() != now.options.keys()
        or "executable" in was.options
        or _reads_wait_status(both.old, old, both.new, new)
        or not all(both.same(each, now.options[name]) for name, each in was.options.items())
    ):
        return False
    line = CommandLine.of(both.old, was.command)
    if "shell" in now.flags:
        return _same_line(both, line, CommandLine.of(both.new, now.command))
    return not shell.is_needed(line.template.text) and _same_words(both, line, now.command)


def _reads_wait_status(before: Source, old: ast.AST, after: Source, new: ast.AST) -> bool:
    """`os.system` gives 256 where the others give 1, which only a test for zero does not see."""
    match old, new:
        case ast.Call(was) as call, _ if origin(before, was) == "os.system":
            if isinstance(new, ast.Call) and origin(after, new.func) == "os.system":
                return False
            takers = (ast.unparse(before.parent(use)) for use in uses(before, call) or ())
            return any(map(_DECODES_STATUS.search, takers))
    return False


def _run(source: Source, stubs: Stubs, node: ast.AST) -> _Run:
    match node:
        case ast.Attribute(ast.Call() as call, "returncode" | "stdout" as part):
            if (run := _run(source, stubs, call)).result == "finished":
                if part == "returncode":
                    return replace(run, result="status")
                return replace(run, result="output", flags=run.flags - {"stderr"})
        case ast.Call(ast.Attribute(ast.Call() as call, "read"), [], []):
            if (run := _run(source, stubs, call)).result == "file":
                return replace(run, result="output")
        case ast.Call(function, [command, *_]) if (name := origin(source, function)) in _FUNCTIONS:
            (result, flags), options = _FUNCTIONS[name], {}
            for key, value in stubs.arguments(node).items():
                if key in _FLAGS and isinstance(value, ast.Constant):
                    flags = flags if is_constant(value, False) else flags | _FLAGS[key]
                elif key in ("stdout", "stderr") and origin(source, value) == "subprocess.PIPE":
                    flags = flags | {key}
                elif value is not command:
                    options[key] = value
            return _Run(command, result, frozenset(flags), options)
    raise UnsureError


def _same_line(both: Comparison, old: CommandLine, new: CommandLine) -> bool:
    """`shlex.quote` works only outside other quotes."""
    inside_quotes = (hole for each in new.tokens if not each["bare"] for hole in new.holes(each))
    if any(map(new.is_quoted, inside_quotes)):
        return False
    was, now = (
        replace(_unquoted(each), text=_QUOTED_HOLE.sub(HOLE, each.template.text))
        for each in (old, new)
    )
    return same_templates(was, now, partial(same_hole, both))


def _same_words(both: Comparison, line: CommandLine, command: ast.expr) -> bool:
    is_same_hole, was = partial(same_hole, both, allows_path=True), line.template
    match definition(both.new, command):
        case ast.Call(function, [text], []) if origin(both.new, function) == "shlex.split":
            return _same_line(both, line, CommandLine.of(both.new, text))
        case ast.Call(ast.Attribute(text, "split"), [], []):
            now = template(both.new, definition(both.new, text))
            has_quotes = re.search("['\"]", was.text) or any(map(line.is_quoted, was.holes))
            return not has_quotes and same_templates(was, now, is_same_hole)
        case ast.List(items) | ast.Tuple(items):
            words = [template(both.new, each) for each in items]
        case word:
            words = [template(both.new, word)]
    old_words = list(replace(line, template=_unquoted(line)).words())
    return len(old_words) == len(words) and all(
        same_templates(old, new, is_same_hole) for old, new in zip(old_words, words, strict=True)
    )


def _unquoted(line: CommandLine) -> Template:
    """Its template, with each value as it is before `shlex.quote`."""

    def bare(hole: Hole) -> Hole:
        match hole.node:
            case ast.Call(function, [value], []) if origin(line.source, function) == "shlex.quote":
                if (inner := template(line.source, value)).text == HOLE:
                    return inner.holes[0]
        return hole

    return replace(line.template, holes=tuple(map(bare, line.template.holes)))
