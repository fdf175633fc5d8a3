"""The import that a name needs: as the project has it elsewhere, or from the standard library."""

import ast
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from wellform.core.history import Change
from wellform.core.lessons import Proposal
from wellform.core.text import Edit, Snapshot
from wellform.python.next_edits.neighbours import mentioning
from wellform.python.next_edits.references import References, word
from wellform.python.next_edits.statements import statements_at, statements_in
from wellform.python.repairs.writing.importing import import_edit
from wellform.python.semantics.import_resolver import ImportResolver
from wellform.python.semantics.index.bindings import bound_name
from wellform.python.semantics.missing_imports import import_for
from wellform.python.semantics.project import Project, module_name
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.scopes import undefined_names
from wellform.python.semantics.source import UnsureError
from wellform.python.syntax.functions import functions
from wellform.python.syntax.grammar import parse
from wellform.python.syntax.lines import DEFINITIONS, each_line

_DOTTED_NAME = re.compile(r"(?<![\w.])([^\W\d]\w*)[\w.]*")
_IMPORT = re.compile(r"^(?:import|from) ", re.MULTILINE)
_MOST_FILES = 12


@dataclass(frozen=True)
class MissingImports:
    """The user has written names that the file lacks."""

    project: Project
    change: Change

    def proposals(self, snapshot: Snapshot, cursor: int) -> Iterator[Proposal]:
        change = self.change
        for hunk in change.hunks if snapshot.path == change.path else ():
            start = snapshot.text.find(hunk.text, hunk.start)  # imports may have moved it down
            end = start + len(hunk.text)
            for each in statements_in(snapshot.text, start, end) if start >= 0 else ():
                yield from imports_for(
                    self.project, snapshot, max(each.start, start), min(each.end, end)
                )

    def other_files(self, snapshot: Snapshot) -> Iterable[Snapshot]:
        return ()


def imports_for(
    project: Project, snapshot: Snapshot, start: int, end: int, model: Snapshot | None = None
) -> Iterator[Proposal]:
    """For the undefined names in a stretch of a file. `model` is a file that has them."""
    dotted = {each[1]: each[0] for each in _DOTTED_NAME.finditer(snapshot.text, start, end)}
    suspects = _maybe_undefined(snapshot.text, start, dotted.keys())
    for name in sorted(suspects and References(project, snapshot).undefined(start, suspects)):
        statement = _statement(project, snapshot, dotted[name], model)
        if statement and (edit := _placed(project, snapshot, statement)):
            yield Proposal(f"Import `{name}`", snapshot, edit)


def _maybe_undefined(text: str, offset: int, names: Set[str]) -> Set[str]:
    """Rules out most names without the index, which would have to read the edited file again."""
    if around := next((f for f in functions(text) if f.start <= offset < f.end), None):
        try:
            names &= undefined_names(around.program)
        except (SyntaxError, ValueError, RecursionError):
            return set()
    plain = r"(?m)^(?:from \S+ import |import (?:\S+ as )?|def |class |(?=\w+ = )){}\b(?! as |\.)"
    return {name for name in names if not re.search(plain.format(name), text)}


def _statement(
    project: Project, snapshot: Snapshot, dotted: str, model: Snapshot | None
) -> str | None:
    name, path = dotted.partition(".")[0], snapshot.path
    if model and (same := next(_imports_of(dotted, model, path), None)):
        return same
    files = list(islice(mentioning(project, path, _binding(name)), _MOST_FILES))
    votes = Counter(each for file in files for each in _imports_of(dotted, file, path))
    if votes:
        (best, count), *_ = votes.most_common()
        return best if 2 * count > votes.total() else None
    definition = re.compile(rf"^(?:(?:async )?def |class |(?=[A-Z_]+ *[=:])){name}\b", re.MULTILINE)
    match [each.path for each in files if definition.search(each.text)]:
        case [Path() as home] if path and (module := _module(project, path, home)):
            return f"from {module} import {name}"
    return import_for(dotted)


def _binding(name: str) -> str:
    """A pattern for the lines that may import or define a name."""
    return (
        rf"(?m)^(?:(?:from \S+ )?import (?:.*\b)?|(?:async )?def |class | +(?={name},$)|){name}\b"
    )


def _imports_of(dotted: str, file: Snapshot, importer: Path | None) -> Iterator[str]:
    """Those at a file's top level that bind the name, as `importer` would have to write them."""
    name, starts = dotted.partition(".")[0], (each.start() for each in _IMPORT.finditer(file.text))
    for statement in statements_at(file.text, starts):
        if statement.is_import and word(name).search(statement.code) and statement.tree:
            node = parse(statement.code).body[0]
            assert isinstance(node, ast.Import | ast.ImportFrom)
            for alias in (each for each in node.names if bound_name(each) == name):
                if isinstance(node, ast.Import):
                    if alias.asname or f"{dotted}.".startswith(f"{alias.name}."):
                        yield ast.unparse(ast.Import([alias]))
                elif not node.level:
                    yield ast.unparse(ast.ImportFrom(node.module, [alias], 0))
                elif file.path and importer:
                    package = file.path.parents[node.level - 1]
                    if package in importer.parents:
                        level = importer.parents.index(package) + 1
                        yield ast.unparse(ast.ImportFrom(node.module, [alias], level))


def _module(project: Project, importer: Path, home: Path) -> str | None:
    """The shortest absolute name under which one file can import another."""
    folder = home.parent.parent if home.stem == "__init__" else home.parent
    parts, resolver = (*folder.parts[1:], module_name(home)), ImportResolver(project.files)
    names = (".".join(parts[-count:]) for count in range(1, len(parts) + 1))
    return next((name for name in names if resolver.module(importer.parent, name) == home), None)


def _placed(project: Project, snapshot: Snapshot, statement: str) -> Edit | None:
    """Only the imports at the top of the file are parsed, with a stub for what follows them."""
    text = snapshot.text
    lines = enumerate(each_line(text))
    first = next((ln for n, ln in lines if not (ln.is_import or (ln.is_string and not n))), None)
    if first is None:
        return None
    stub = "def _(): ..." if first.keyword in (*DEFINITIONS, "@") else "..."
    try:
        file = ProjectFile.of(project, replace(snapshot, text=f"{text[: first.start]}{stub}\n"))
        return import_edit(file, file.module.body[-1], statement)
    except (SyntaxError, ValueError, UnsureError):
        return None
