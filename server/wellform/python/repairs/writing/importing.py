"""How to name a module's member at some place, and the import that this takes."""

import ast
import sys
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice, takewhile

from wellform.core.text import CellStart, Edit, indent_of, line_end, line_start
from wellform.python.semantics.index.bindings import bound_name
from wellform.python.semantics.origins import bound, imported
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.reaching import always_before
from wellform.python.semantics.scopes import Function, position
from wellform.python.semantics.source import Source, UnsureError
from wellform.python.syntax.grammar import parse
from wellform.python.syntax.imports import gap_below_imports, import_offset
from wellform.python.syntax.lines import each_line

_Import = ast.Import | ast.ImportFrom
_LINE_LENGTH = 88


def reference(
    source: ProjectFile,
    at: ast.AST,
    module: str,
    member: str,
    *,
    prefer_from: bool = False,
    is_module: bool = False,
) -> tuple[str, str | None]:
    """Spell `module.member` for use at a node. Also returns the import that it needs, if any."""
    dotted = f"{module}.{member}"
    if code := _through_an_import(source, at, dotted if is_module else module, dotted):
        return code, None
    package = module.partition(".")[0]
    if source.once(ProjectFile.is_own, package):
        raise UnsureError
    ways = [
        (package, package, dotted, f"import {module}"),
        (member, dotted, member, f"from {module} import {member}"),
        (f"_{member}", dotted, f"_{member}", f"from {module} import {member} as _{member}"),
    ]
    for name, meaning, code, statement in ways[prefer_from:]:
        if _is_free(source, at, name, meaning):
            return code, statement
    raise UnsureError


def _through_an_import(source: ProjectFile, at: ast.AST, module: str, dotted: str) -> str | None:
    codes = []
    for alias in source.once(_imports_of, module.partition(".")[0]):
        meaning, loaded = bound(source, alias), imported(source, alias)
        if f"{dotted}.".startswith(f"{meaning}.") and f"{loaded}.".startswith(f"{module}."):
            name = bound_name(alias)
            bindings = source.scopes.variable(name, at).bindings
            is_visible = alias in bindings and _all_mean(source, bindings, meaning)
            if is_visible and _has_run(source, alias, at):
                codes.append(name + dotted.removeprefix(meaning))
    return min(codes, key=len, default=None)


def _imports_of(source: Source, package: str) -> list[ast.alias]:
    return [a for a in source.every(ast.alias) if imported(source, a).partition(".")[0] == package]


def _has_run(source: ProjectFile, alias: ast.alias, at: ast.AST) -> bool:
    """Whether the import comes first on every way to `at`, a call from the top level included."""
    cell = _cell_of(source, alias)
    if cell != _cell_of(source, at) and not cell.shares_names:
        return False
    if always_before(source, alias, at):
        return True
    # Below the function that uses it, it is in time only if nothing in between can call that.
    statement, body = source.parent(alias), source.module.body
    if source.parent(statement) is not source.module or source.function(at) is None:
        return False
    first, last = (bisect_right(body, position(each), key=position) for each in (at, alias))
    return all(map(_only_defines, body[first - 1 : last]))


def _only_defines(statement: ast.stmt) -> bool:
    is_plain = isinstance(statement, Function) and not statement.decorator_list
    return is_plain or isinstance(statement, _Import)


def _cell_of(source: ProjectFile, node: ast.AST) -> CellStart:
    """A script is one cell."""
    earlier = bisect_right(source.cells, source.start(node), key=lambda cell: cell.offset)
    return source.cells[earlier - 1] if earlier else CellStart(0, True)


def _is_free(source: Source, at: ast.AST, name: str, meaning: str) -> bool:
    """Whether a new import can take `name`, without hiding anything or being hidden."""
    scopes = source.scopes
    variable = scopes.variable(name, at)
    bindings = [b for b in scopes.bindings(name) if not isinstance(scopes.scope(b), ast.ClassDef)]
    may_be_starred = scopes.bindings("*") and variable.reads and not variable.bindings
    return (
        variable.scope is source.module
        and _all_mean(source, bindings, meaning)
        and not may_be_starred
    )


def _all_mean(source: Source, bindings: list[ast.AST], meaning: str) -> bool:
    return all(isinstance(b, ast.alias) and bound(source, b) == meaning for b in bindings)


def import_edit(source: ProjectFile, at: ast.AST, statement: str) -> Edit:
    """Put an import where a sorter of imports would, above `at` and in its cell."""
    [new] = parse(statement).body
    assert isinstance(new, _Import)
    if isinstance(new, ast.ImportFrom) and (edit := _joining(source, at, new)):
        return edit
    if sibling := _guarded_sibling(source, at, new):
        return _below(source, sibling, source.indent(sibling) + statement)
    return source.once(_at_the_top, _cell_of(source, at).offset, statement)


def together(imports: Iterable[Edit]) -> list[Edit]:
    """New imports at one place share a block, and those from one module a line."""
    joined: list[Edit] = []
    for edit in imports:
        last = joined[-1] if joined and joined[-1].start == edit.start else None
        module, _, names = edit.text.lstrip("\n").partition(" import ")
        if (
            last
            and names
            and last.text.rstrip("\n").rpartition("\n")[2].startswith(f"{module} import ")
        ):
            joined[-1] = replace(last, text=last.text.rstrip("\n") + f", {names}")
        elif last and last.text.endswith("\n\n"):
            joined[-1] = replace(last, text=last.text.rstrip("\n") + "\n" + edit.text.lstrip("\n"))
        else:
            joined.append(edit)
    return joined


def _joining(source: ProjectFile, at: ast.AST, new: ast.ImportFrom) -> Edit | None:
    """Add the name to an import from the same module, in order if the others are."""
    [name], around = new.names, set(source.ancestors(at))
    for old in source.every(ast.ImportFrom):
        is_alike = _module(old) == _module(new) and old.names[0].name != "*" and not name.asname
        if not (is_alike and source.parent(old) in around and always_before(source, old, at)):
            continue
        keys = [_name_order(each.name) for each in old.names]
        index = bisect_left(keys, _name_order(name.name)) if keys == sorted(keys) else len(keys)
        beside = old.names[min(index, len(keys) - 1)]
        start, end = source.start(beside), source.end(beside)
        line = source.text[line_start(source.text, start) : line_end(source.text, end)]
        is_alone = line.strip(" \t,") == source.code(beside)
        gap = f",\n{indent_of(line)}" if is_alone else ", "
        fits = is_alone or len(line + gap + name.name) <= _LINE_LENGTH
        if fits and "\\" not in source.code(old) and _cell_of(source, old) == _cell_of(source, at):
            if index < len(keys):
                return Edit(start, start, name.name + gap)
            return Edit(end, end, gap + name.name)
    return None


def _name_order(name: str) -> tuple[bool, bool, str]:
    """Constants, then classes, then the rest."""
    return not name.isupper(), not name[0].isupper(), name.lower()


def _at_the_top(source: ProjectFile, start: int, statement: str) -> Edit:
    [new] = parse(statement).body
    assert isinstance(new, _Import)
    leading = _leading_imports(source, start)
    group = [old for old in leading if _is_standard(old) == _is_standard(new)]
    group = [old for old in group if not source.once(ProjectFile.is_own, _package(old))] or group
    if earlier := list(takewhile(lambda old: _order(old) <= _order(new), group)):
        return _below(source, earlier[-1], statement)
    if leading and not group and not _is_standard(new):
        return _below(source, leading[-1], f"\n{statement}")
    if group:
        offset = line_start(source.text, source.start(group[0]))
        return Edit(offset, offset, f"{statement}\n")
    text = source.text[start:]
    if (first := next(each_line(text), None)) and first.indent:
        raise UnsureError  # a cell that is indented as a whole
    offset = import_offset(text, each_line(text), len(text))
    above = text[:offset].rpartition("\n")[0].rpartition("\n")[2].strip()
    gap = "\n" * (above[:1] not in ("", "#"))
    below = gap_below_imports(text, offset) or "\n"
    return Edit(start + offset, start + offset, f"{gap}{statement}\n{below}")


def _guarded_sibling(source: ProjectFile, at: ast.AST, new: _Import) -> _Import | None:
    """Find the import that `new` joins or stands in for, if that is lazy or optional."""
    if _is_standard(new):
        return None
    used = (n for n in ast.walk(getattr(at, "func", at)) if isinstance(n, ast.Name))
    replaced = [b for name in used for b in source.scopes.variable(name.id, name).bindings]
    aliases = source.once(_imports_of, _package(new)) or replaced
    olds = [old for old in map(source.parent, aliases) if isinstance(old, _Import)]
    if not olds or any(source.parent(old) is source.module for old in olds):
        return None
    around = set(source.ancestors(at))
    in_reach = [
        old for old in olds if source.scopes.scope(old) in around and position(old) < position(at)
    ]
    if len(in_reach) > 1 and not always_before(source, in_reach[0], at):
        raise UnsureError  # each branch would need it
    return next(iter(in_reach), None)


def _leading_imports(source: Source, start: int) -> list[_Import]:
    """The imports that open the text at `start`, each on lines of its own, without `__future__`."""
    body, leading = source.module.body, []
    first = (
        bisect_left(body, start, key=source.start) or ast.get_docstring(source.module) is not None
    )
    for node in islice(body, first, None):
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
