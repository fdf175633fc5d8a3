"""What a file imports from its own project, told briefly. Other files are read, never imported."""

import ast
import re
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from pathlib import Path

from wellform.core.errors import WellformError
from wellform.core.roots import project_root
from wellform.python.files.source_file import SourceFile
from wellform.python.syntax.grammar import parse, parses
from wellform.python.syntax.lines import Line

_LONGEST = 200
_PUBLIC = re.compile("[^_]|__init__")


def imported(lines: Iterable[Line], path: Path, excludes: Callable[[Path], bool]) -> dict[str, str]:
    """The signatures, by the names that they have in the file at `path`."""
    found: dict[str, str] = {}
    path = path.absolute()
    root = project_root(path) or path.parent
    codes = (line.code for line in lines if line.code.startswith("from "))
    for node in (parse(code).body[0] for code in codes if parses(code)):
        assert isinstance(node, ast.ImportFrom)
        if (source := _source_of(node, path, root)) and not excludes(source):
            known = _signatures_in(source)
            found |= {a.asname or a.name: known[a.name] for a in node.names if a.name in known}
    return found


def as_comments(signatures: Mapping[str, str], code: str, size: int) -> str:
    """As many as fit in `size` characters. The later that `code` uses one, the better."""
    text = ""
    for name in sorted(signatures, key=code.rfind, reverse=True):
        if len(text) + len(comment := f"# {signatures[name][:_LONGEST]}\n") <= size:
            text = comment + text
    return text


def _source_of(node: ast.ImportFrom, path: Path, root: Path) -> Path | None:
    above = path.parents[: len(path.parts) - len(root.parts)]
    for folder in path.parents[node.level - 1 : node.level] or (*above, root / "src"):
        stem = folder.joinpath(*(node.module or "").split("."))
        for source in (stem / "__init__.py", Path(f"{stem}.py")):
            if source.is_file():
                return source
    return None


def _signatures_in(source: Path) -> Mapping[str, str]:
    try:
        return _read(source, source.stat().st_mtime_ns)
    except (OSError, WellformError):
        return {}


@lru_cache(maxsize=256)
def _read(source: Path, _modified: int) -> Mapping[str, str]:
    text = SourceFile.read(source).snapshot.text
    nodes = parse(text).body if parses(text) else []
    return {node.name: _signature(node) for node in nodes if hasattr(node, "name")}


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
