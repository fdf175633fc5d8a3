"""Attributes that a model has made up, as far as Jedi can tell without running anything."""

import re
import sys
import sysconfig
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from wellform.core.findings import Factor, Finding, Level, Program, Report, Subject
from wellform.core.roots import project_root
from wellform.core.text import Point, Snapshot, Span, line_start
from wellform.python.analyzers.analyzer import Analyzer
from wellform.python.syntax.lexer import LEXEME

CODE = "no-attribute"

_ATTRIBUTE = re.compile(rf"{LEXEME.pattern} | (?<!\s) \. (?P<name> [^\W\d]\w* )", LEXEME.flags)
"""Strings and comments match too, so that what is in them does not."""
_SET = re.compile(r"\s*=(?!=)")
_MADE_AT_RUN_TIME = re.compile(r"__getattr|setattr\(|__dict__|globals\(\)|vars\(|import \*")
_WITHOUT_BASES = re.compile(r"\s*class \w+(?<!Mixin):")
# What is declared as another class of the library may well be of a subclass.
_SELDOM_SUBCLASSED = re.compile(r"str|bytes|int|float|list|dict|set|Path|Match|Pattern|date(time)?")
_LIBRARY = sysconfig.get_path("stdlib")
_LIBRARY_FOLDERS = [f for f in sys.path if f.startswith(_LIBRARY) and "site-packages" not in f]


class Names(Analyzer):
    name = "Jedi"
    factors = frozenset({Factor.BUGS})

    def analyze(self, programs: Sequence[Program], *, as_user: bool) -> list[Report]:
        return [Report(tuple(_invented(program))) for program in programs]


def _invented(program: Program) -> Iterator[Finding]:
    if program.written is None:
        return
    script = None
    for name, span in _doubtful(Snapshot(program.text), program.written):
        try:
            script = script or _script(program)
            owner = _owner_without(script, program.text, name, span.start)
        except Exception:  # Jedi gives up on some code, and then nothing is known
            continue
        if owner:
            message = f"`{owner}` has no attribute `{name}`"
            yield Finding(
                CODE,
                message,
                Factor.BUGS,
                Level.MEDIUM,
                span=span,
                subject=Subject.MISSING_ATTRIBUTE,
            )


def _doubtful(snapshot: Snapshot, written: Span) -> Iterator[tuple[str, Span]]:
    """The attributes that only the suggestion uses. The rest are skipped, as Jedi is slow."""
    text, start, end = snapshot.text, snapshot.offset(written.start), snapshot.offset(written.end)
    if "." not in text[line_start(text, start) : end]:
        return
    found: dict[str, list[re.Match[str]]] = defaultdict(list)
    for lexeme in _ATTRIBUTE.finditer(text):
        if lexeme["name"]:
            found[lexeme["name"]].append(lexeme)
    for name, uses in found.items():
        is_new = all(start < use.end() <= end and not _SET.match(text, use.end()) for use in uses)
        if is_new and not name.startswith("__"):
            yield name, snapshot.span(*uses[0].span("name"))


def _owner_without(script: Any, text: str, name: str, point: Point) -> str | None:
    """The module or class that is known to lack the attribute at `point`."""
    line, column = point.line, point.column - 1
    if script.goto(line, column + 1):
        return None
    owners = script.infer(line, column - 1)
    return owners[0].name if len(owners) == 1 and _would_show(owners[0], name, text) else None


def _would_show(owner: Any, name: str, text: str) -> bool:
    """Whether the owner's source would show the attribute `name` if it had one."""
    if owner.module_name.partition(".")[0] in sys.stdlib_module_names:
        is_known = owner.type == "module" or _SELDOM_SUBCLASSED.fullmatch(owner.name)
        return bool(is_known) and not name.startswith("_")  # the stubs leave private names out
    if owner.module_path and owner.module_path.suffix != ".py":
        return False  # a stub of Jedi's, which may be for another version
    if owner.type != "module" and not _WITHOUT_BASES.match(owner.get_line_code()):
        return False
    if owner.module_path and owner.module_path.is_file():
        text += owner.module_path.read_text("utf-8", "replace")
    return not _MADE_AT_RUN_TIME.search(text)


def _script(program: Program) -> Any:
    import jedi

    # Under the file's own name, Jedi would take a rejected candidate for that module's text.
    path = program.path and program.path.absolute().with_name("_candidate.py")
    root = (project_root(path) or path.parent) if path else _LIBRARY
    # Wellform's own packages say nothing of the user's, so only the library and the project count.
    project = jedi.Project(root, sys_path=_LIBRARY_FOLDERS)
    return jedi.Script(program.text, path=path, project=project, environment=_environment())


@cache
def _environment() -> Any:
    import jedi

    jedi.settings.auto_import_modules = []
    jedi.settings.dynamic_params = jedi.settings.dynamic_array_additions = False
    # In a child process: in this one, Jedi would change `sys.path` under the other threads.
    environment = jedi.api.environment.SameEnvironment()
    # Jedi imports a compiled module if it is on this path, which the user's code must never be.
    environment.get_sys_path = lambda: _LIBRARY_FOLDERS
    return environment
