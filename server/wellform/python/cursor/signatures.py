"""The signatures of what a file imports from its own project, for the model's prompt."""

import ast
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from wellform.python.semantics.index.codebase import Codebase
from wellform.python.semantics.index.names import Index
from wellform.python.semantics.index.symbols import (
    ClassSymbol,
    FunctionSymbol,
    Instance,
    Symbol,
    VariableSymbol,
)
from wellform.python.semantics.inference import Inference
from wellform.python.semantics.project import Project
from wellform.python.syntax.grammar import parse, parses
from wellform.python.syntax.lines import Line

_LONGEST = 200
_PUBLIC = re.compile("[^_]|__init__")


def imported(lines: Iterable[Line], path: Path, project: Project) -> dict[str, str]:
    """Map each name that the file at `path` imports from its project to its signature."""
    found: dict[str, str] = {}
    index = Index(Codebase(project, path := path.absolute(), ""))
    codes = (line.code for line in lines if line.code.startswith("from "))
    for node in (parse(code).body[0] for code in codes if parses(code)):
        assert isinstance(node, ast.ImportFrom)
        for alias in node.names:
            for symbol in index.imported(path, node, alias)[:1]:
                if text := _described(index, symbol):
                    found[alias.asname or alias.name] = text
    return found


def as_comments(signatures: Mapping[str, str], code: str, size: int) -> str:
    """Write as many as fit in `size` characters, preferring those that `code` used last."""
    text = ""
    for name in sorted(signatures, key=code.rfind, reverse=True):
        if len(text) + len(comment := f"# {signatures[name][:_LONGEST]}\n") <= size:
            text = comment + text
    return text


def _described(index: Index, symbol: Symbol) -> str:
    match symbol:
        case FunctionSymbol(unit) if unit.text in (index.codebase.text(unit.path) or ""):
            # The text differs if a syntax error in it was patched.
            return index.codebase.project.facts.lasting(_signature, unit.program)
        case ClassSymbol(_, name):
            return f"class {name}: {_members(index, symbol)}"
        case VariableSymbol(_, name):
            match list(Inference(index).values([symbol])):
                case [Instance(of)]:
                    return f"{name} is a {of.name}: {_members(index, of)}"
    return ""


def _members(index: Index, of: ClassSymbol) -> str:
    """The signatures of its own public members, and then of those that it inherits."""
    codebase, by_name = index.codebase, dict[str, str]()
    for each in index.classes(of):
        for unit in codebase.index(each.path).lines:
            if unit.owner == each.name:
                text = codebase.project.facts.lasting(_signature, unit.program)
                by_name.setdefault(text.partition("(")[0], text)
    return ", ".join(filter(_PUBLIC.match, by_name.values()))


def _signature(program: str) -> str:
    [node] = parse(program).body
    match node.body[0] if isinstance(node, ast.If) else node:
        case ast.FunctionDef(name, arguments, _, marks) | ast.AsyncFunctionDef(
            name, arguments, _, marks
        ):
            if any("property" in ast.unparse(each) for each in marks):
                return name
            names = [each.arg for each in (*arguments.posonlyargs, *arguments.args)]
            names += [f"{each.arg}=" for each in arguments.kwonlyargs]
            return f"{name}({', '.join(each for each in names if each not in ('self', 'cls'))})"
        case ast.ClassDef(name):
            return f"class {name}"
        case ast.AnnAssign(ast.Name(name)) | ast.Assign([ast.Name(name)]):
            return name
    return ""
