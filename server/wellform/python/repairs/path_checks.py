"""The lines that refuse a path which leaves its folder, for code that has no `safe_join`."""

import ast
import re
from http import HTTPStatus

from wellform.embedded.text import HOLE
from wellform.python.repairs.joins import Join, values_in
from wellform.python.repairs.writing.guards import Guard
from wellform.python.repairs.writing.literals import quoted
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.calls import last_name
from wellform.python.semantics.origins import origin
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.source import UnsureError

_CHANGES_EACH_TIME = re.compile(r"mk.temp|uuid\d|rand.*|choice|token_.*|now|time|next|pop")
_TO_FILL_IN = "  # TODO: the folder that may be reached"


def check_path(rewrite: Rewrite, source: ProjectFile, path: ast.expr, join: Join | None) -> None:
    """Keep `path` in the folder of `join`, or with none, in one that the user is to fill in."""
    guard, repeated = Guard(rewrite, source, path), values_in(join.folder) if join else []
    if any(_changes_each_time(inner) for node in repeated for inner in ast.walk(node)):
        raise UnsureError
    parts = list(map(join.code, join.folder)) if join else [quoted(source, "/path/to/folder")]
    comment, spell = "" if join else _TO_FILL_IN, guard.rewrite.name
    refusal = guard.refusal(HTTPStatus.NOT_FOUND, "The path leaves its folder")

    def with_os_path(name: str) -> list[str]:
        module, base = spell("os", "path"), guard.rewrite.fresh_name("folder")
        folder = f"{module}.join({', '.join(parts)})" if parts[1:] else "".join(parts)
        return [
            f"{base} = {module}.realpath({folder or quoted(source, '.')}){comment}",
            f"if {module}.commonpath([{base}, {module}.realpath({name})]) != {base}:",
            source.indent_unit + refusal,
        ]

    def with_pathlib(name: str) -> list[str]:
        if not (_is_object(source, path) or (join and join.is_pathlib and path is join.node)):
            name = f"{spell('pathlib', 'Path', prefer_from=True)}({name})"
        if join and [each.text for each in join.folder] == [HOLE] and _is_object(source, *repeated):
            folder = f"{parts[0]}.resolve()"
        else:
            make = spell("pathlib", "Path", prefer_from=True)
            folder = f"{make}({', '.join(parts)}).resolve()" if parts else f"{make}.cwd()"
        test = f"{name}.resolve().is_relative_to"
        if join and guard.fits(f"if not {test}({folder}):"):
            return guard.unless(f"{test}({folder})", then=refusal)
        base = guard.rewrite.fresh_name("folder")
        return [f"{base} = {folder}{comment}", *guard.unless(f"{test}({base})", then=refusal)]

    lines = with_os_path if source.manifest.supports_python_before(3, 9) else with_pathlib
    guard.place(("path", "file_path", "full_path"), lines, needs=repeated)


def _changes_each_time(node: ast.AST) -> bool:
    called = last_name(node.func) if isinstance(node, ast.Call) else ""
    return isinstance(node, ast.Await) or bool(_CHANGES_EACH_TIME.fullmatch(called))


def _is_object(source: ProjectFile, node: ast.expr) -> bool:
    is_tight = isinstance(node, ast.Name | ast.Attribute | ast.Call)
    return is_tight and origin(source, node).startswith("pathlib.Path")
