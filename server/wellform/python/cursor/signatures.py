"""The signatures of what a file imports from its own project, for the model's prompt."""

import ast
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from wellform.python.semantics.import_resolver import ImportResolver
from wellform.python.semantics.project import Project
from wellform.python.syntax.grammar import parse, parses
from wellform.python.syntax.lines import Line

_LONGEST = 200
_PUBLIC = re.compile("[^_]|__init__")


def imported(lines: Iterable[Line], path: Path, project: Project) -> dict[str, str]:
    """Map each name that the file at `path` imports from its project to its signature."""
    found: dict[str, str] = {}
    resolver = ImportResolver(project.files)
    codes = (line.code for line in lines if line.code.startswith("from "))
    for node in (parse(code).body[0] for code in codes if parses(code)):
        assert isinstance(node, ast.ImportFrom)
        source = resolver.module(path.absolute().parent, "." * node.level + (node.module or ""))
        if known := source and project.fact(_signatures, source):
            found |= {a.asname or a.name: known[a.name] for a in node.names if a.name in known}
    return found


def as_comments(signatures: Mapping[str, str], code: str, size: int) -> str:
    """Write as many as fit in `size` characters, preferring those that `code` used last."""
    text = ""
    for name in sorted(signatures, key=code.rfind, reverse=True):
        if len(text) + len(comment := f"# {signatures[name][:_LONGEST]}\n") <= size:
            text = comment + text
    return text


def _signatures(module: ast.Module) -> Mapping[str, str]:
    return {node.name: _signature(node) for node in module.body if hasattr(node, "name")}


def _signature(node: ast.stmt) -> str:
    match node:
        case ast.FunctionDef(name, arguments) | ast.AsyncFunctionDef(name, arguments):
            if any("property" in ast.unparse(each) for each in node.decorator_list):
                return name
            names = [each.arg for each in (*arguments.posonlyargs, *arguments.args)]
            names += [f"{each.arg}=" for each in arguments.kwonlyargs]
            return f"{name}({', '.join(each for each in names if each not in ('self', 'cls'))})"
        case ast.ClassDef(name, body=body):
            return f"class {name}: {', '.join(filter(_PUBLIC.match, map(_signature, body)))}"
        case ast.AnnAssign(ast.Name(name)) | ast.Assign([ast.Name(name)]):
            return name
    return ""
