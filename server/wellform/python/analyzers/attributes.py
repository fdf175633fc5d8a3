"""Attributes that a model has made up, as far as Jedi can tell without running anything."""

import re
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from wellform.core.findings import Factor, Finding, Level, Program, Report
from wellform.core.projects import project_root
from wellform.core.text import Point, Snapshot, Span
from wellform.python.lexer import outside_strings, without_comments

CODE = "no-attribute"

_ATTRIBUTE = re.compile(r"(?<=[\w)\]'\"])\.(?!__)([^\W\d]\w*+)(?!\s*=[^=])")
_MADE_AT_RUN_TIME = re.compile(r"__getattr|setattr\(|__dict__|globals\(\)|vars\(|import \*")
_WITHOUT_BASES = re.compile(r"\s*class \w+:")
# What is declared as another class of the library may well be of a subclass.
_SELDOM_SUBCLASSED = re.compile(r"str|bytes|int|float|list|dict|set|Path|Match|Pattern|date(time)?")
_LIBRARY = sysconfig.get_path("stdlib")
_LIBRARY_FOLDERS = [f for f in sys.path if f.startswith(_LIBRARY) and "site-packages" not in f]


class Attributes:
    factors = frozenset({Factor.BUGS})

    def analyze(self, programs: Sequence[Program], *, as_user: bool) -> list[Report]:
        return [Report(tuple(_invented(program))) for program in programs]


def _invented(program: Program) -> Iterator[Finding]:
    if program.written is None:
        return
    snapshot, script = Snapshot(program.text), None
    for name, span in _doubtful(snapshot, program.written):
        script = script or _script(program)
        try:
            owner = _owner_without(script, program.text, span.start)
        except Exception:  # Jedi gives up on some code, and then nothing is known
            continue
        if owner:
            message = f"`{owner}` has no attribute `{name}`"
            yield Finding(CODE, message, Factor.BUGS, Level.MEDIUM, span=span, invented=True)


def _doubtful(snapshot: Snapshot, written: Span) -> Iterator[tuple[str, Span]]:
    """The attributes that were written, less those that the file has elsewhere: Jedi is slow."""
    for number in range(written.start.line, min(written.end.line, snapshot.line_count) + 1):
        for match in outside_strings(_ATTRIBUTE, without_comments(snapshot.line(number))):
            span = Span(*(Point(number, column + 1) for column in match.span(1)))
            is_new = written.start < span.end <= written.end
            if is_new and len(re.findall(rf"\.{match[1]}\b", snapshot.text)) == 1:
                yield match[1], span


def _owner_without(script: Any, text: str, point: Point) -> str | None:
    """The module or class that is known to lack the attribute at `point`."""
    line, column = point.line, point.column - 1
    if script.goto(line, column + 1):
        return None
    owners = script.infer(line, column - 1)
    return owners[0].name if len(owners) == 1 and _is_closed(owners[0], text) else None


def _is_closed(owner: Any, text: str) -> bool:
    """Whether it has only the attributes that can be read off its source."""
    if owner.module_name.partition(".")[0] in sys.stdlib_module_names:
        return owner.type == "module" or bool(_SELDOM_SUBCLASSED.fullmatch(owner.name))
    if owner.module_path and owner.module_path.suffix != ".py":
        return False  # a stub of Jedi's, which may be for another version
    if owner.type != "module" and not _WITHOUT_BASES.match(owner.get_line_code()):
        return False
    if owner.module_path and owner.module_path.is_file():
        text += owner.module_path.read_text("utf-8", "replace")
    return not _MADE_AT_RUN_TIME.search(text)


def _script(program: Program) -> Any:
    import jedi

    path = program.path and program.path.absolute()
    root = (project_root(path) or path.parent) if path else _LIBRARY
    # Wellform's own packages say nothing of the user's, so only the library and the project count.
    project = jedi.Project(root, sys_path=_LIBRARY_FOLDERS)
    return jedi.Script(program.text, path=path, project=project, environment=_environment())


@cache
def _environment() -> Any:
    import jedi

    jedi.settings.auto_import_modules = []
    jedi.settings.dynamic_params = jedi.settings.dynamic_array_additions = False
    environment = jedi.InterpreterEnvironment()
    # Jedi imports a compiled module if it is on this path, which the user's code must never be.
    environment.get_sys_path = lambda: _LIBRARY_FOLDERS
    return environment
