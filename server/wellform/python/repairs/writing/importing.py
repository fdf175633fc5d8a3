"""How to name a module's member at some place, and the import that this takes."""

import ast
import sys
from itertools import takewhile

from wellform.core.text import Edit, line_end, line_start
from wellform.python.semantics.origins import bound, imported
from wellform.python.semantics.reaching import always_before
from wellform.python.semantics.source import Source, UnsureError
from wellform.python.syntax.grammar import parse
from wellform.python.syntax.imports import import_offset
from wellform.python.syntax.lines import each_line

_Import = ast.Import | ast.ImportFrom


def reference(
    source: Source, at: ast.AST, module: str, member: str, *, prefer_from: bool = False
) -> tuple[str, str | None]:
    """Spell `module.member` for use at a node. Also returns the import that it needs, if any."""
    dotted = f"{module}.{member}"
    if code := _through_an_import(source, at, module, dotted):
        return code, None
    package = module.partition(".")[0]
    ways = [
        (package, package, dotted, f"import {module}"),
        (member, dotted, member, f"from {module} import {member}"),
        (f"_{member}", dotted, f"_{member}", f"from {module} import {member} as _{member}"),
    ]
    for name, meaning, code, statement in ways[prefer_from:]:
        if _is_free(source, at, name, meaning):
            return code, statement
    raise UnsureError


def _through_an_import(source: Source, at: ast.AST, module: str, dotted: str) -> str | None:
    codes = []
    for alias in source.every(ast.alias):
        meaning, loaded = bound(source, alias), imported(source, alias)
        if f"{dotted}.".startswith(f"{meaning}.") and f"{loaded}.".startswith(f"{module}."):
            name = alias.asname or alias.name.partition(".")[0]
            bindings = source.scopes.variable(name, at).bindings
            is_visible = alias in bindings and _all_mean(source, bindings, meaning)
            if is_visible and _has_run(source, alias, at):
                codes.append(name + dotted.removeprefix(meaning))
    return min(codes, key=len, default=None)


def _has_run(source: Source, alias: ast.alias, at: ast.AST) -> bool:
    is_global = source.parent(source.parent(alias)) is source.module
    return (is_global and source.function(at) is not None) or always_before(source, alias, at)


def _is_free(source: Source, at: ast.AST, name: str, meaning: str) -> bool:
    """Whether a new import can take `name`, without hiding anything or being hidden."""
    scopes = source.scopes
    variable = scopes.variable(name, at)
    may_be_starred = scopes.bindings("*") and variable.reads and not variable.bindings
    return (
        variable.scope is source.module
        and _all_mean(source, scopes.bindings(name), meaning)
        and not may_be_starred
    )


def _all_mean(source: Source, bindings: list[ast.AST], meaning: str) -> bool:
    return all(isinstance(b, ast.alias) and bound(source, b) == meaning for b in bindings)


def import_edit(source: Source, at: ast.AST, statement: str) -> Edit:
    """Put an import where a sorter of imports would, above `at`."""
    [new] = parse(statement).body
    assert isinstance(new, _Import)
    if sibling := _guarded_sibling(source, at, new):
        return _below(source, sibling, source.indent(sibling) + statement)
    leading = _leading_imports(source)
    group = [old for old in leading if _is_standard(old) == _is_standard(new)]
    if earlier := list(takewhile(lambda old: _order(old) <= _order(new), group)):
        return _below(source, earlier[-1], statement)
    if leading and not group and not _is_standard(new):
        return _below(source, leading[-1], f"\n{statement}")
    if group:
        offset = line_start(source.text, source.start(group[0]))
        return Edit(offset, offset, f"{statement}\n")
    offset = import_offset(source.text, each_line(source.text), len(source.text))
    above_definition = source.text.startswith(("def ", "async def ", "class ", "@"), offset)
    above = source.text[:offset].rpartition("\n")[0].rpartition("\n")[2].strip()
    gap = "\n" * (above[:1] not in ("", "#"))
    return Edit(offset, offset, f"{gap}{statement}\n\n" + "\n" * above_definition)


def _guarded_sibling(source: Source, at: ast.AST, new: _Import) -> _Import | None:
    """Find an import of the same package that is kept optional, in a function or a `try`."""
    if _is_standard(new):
        return None
    olds: list[_Import] = [*source.every(ast.Import), *source.every(ast.ImportFrom)]
    same = [old for old in olds if _package(old) == _package(new)]
    if any(source.parent(old) is source.module for old in same):
        return None
    around = set(source.ancestors(at))
    return next((old for old in same if source.scopes.scope(old) in around), None)


def _leading_imports(source: Source) -> list[_Import]:
    """The imports that open the file, each on lines of its own, without `__future__`."""
    body, leading = source.module.body, []
    for node in body[ast.get_docstring(source.module) is not None :]:
        if not isinstance(node, _Import):
            break
        try:
            source.indent(node)
        except UnsureError:
            break
        if _package(node) != "__future__":
            leading.append(node)
    return leading


def _below(source: Source, node: ast.stmt, text: str) -> Edit:
    offset = line_end(source.text, source.end(node))
    if offset == len(source.text):
        return Edit(offset, offset, f"\n{text}")
    return Edit(offset + 1, offset + 1, f"{text}\n")


def _module(node: _Import) -> str:
    if isinstance(node, ast.Import):
        return node.names[0].name
    return "." * node.level + (node.module or "")


def _package(node: _Import) -> str:
    return _module(node).partition(".")[0]


def _is_standard(node: _Import) -> bool:
    return _package(node) in sys.stdlib_module_names


def _order(node: _Import) -> tuple[bool, bool, str]:
    return not _package(node), isinstance(node, ast.ImportFrom), _module(node).lower()
