"""Hand a query's values to the call that runs it, beside any that it has."""

import ast
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from wellform.core.text import Edit
from wellform.python.repairs.writing.literals import quoted, splice
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.libraries.runners import Runner
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.source import UnsureError
from wellform.python.semantics.string_templates import Hole


class Item(NamedTuple):
    """A value, or with `is_spread`, a collection of them."""

    code: str
    name: str = ""
    old_before: int = 0
    is_spread: bool = False

    @property
    def in_sequence(self) -> str:
        return f"*{self.code}" if self.is_spread else self.code


def sequence(items: Sequence[Item], brackets: str = "()") -> str:
    if len(items) == 1 and items[0].is_spread and brackets == "()":
        return items[0].code
    comma = "," if len(items) == 1 and brackets == "()" else ""
    return brackets[0] + ", ".join(each.in_sequence for each in items) + comma + brackets[1]


def mapping(source: ProjectFile, items: Sequence[Item]) -> str:
    if len(items) == 1 and items[0].is_spread:
        return items[0].code
    return f"{{{_entries(source, items)}}}"


def pass_in_order(rewrite: Rewrite, runner: Runner, items: Sequence[Item], old: int) -> None:
    """`old` counts the placeholders that the query had."""
    given = runner.given
    if runner.is_spread:
        rewrite.insert(runner.call, runner.index or 1, *(each.in_sequence for each in items))
        return
    if given is None or not runner.has_values:
        give(rewrite, runner, sequence(items, "[]" if runner.index is None else "()"))
        return
    groups = {at: list(group) for at, group in groupby(items, lambda each: each.old_before)}
    if isinstance(given, ast.Tuple | ast.List) and ast.Starred not in map(type, given.elts):
        if len(given.elts) != old:
            raise UnsureError
        for at, group in groups.items():
            rewrite.insert(given, at, *(each.in_sequence for each in group))
        return
    before, after = groups.pop(0, []), groups.pop(old, [])
    if groups:
        raise UnsureError
    rewrite.replace(given, sequence([*before, _spread(runner.source, given), *after]))


def pass_by_name(
    rewrite: Rewrite, runner: Runner, items: Sequence[Item], lists: Sequence[str]
) -> None:
    """`lists` names the values that SQLAlchemy is to expand."""
    source, given = runner.source, runner.given
    bound = [_expanding(rewrite, source, name) for name in lists]
    if runner.is_text:
        bound += dict.fromkeys(
            f"**{e.code}" if e.is_spread else f"{e.name}={e.code}" for e in items
        )
        rewrite.around(runner.call, "", f".bindparams({', '.join(bound)})")
        return
    if bound and (runner.wrapper or runner.is_formatted is None):
        raise UnsureError
    _as_statement(rewrite, runner, f".bindparams({', '.join(bound)})" if bound else "")
    if given is None or not runner.has_values:
        give(rewrite, replace(runner, bare=None), mapping(source, items))
    elif isinstance(given, ast.Dict):
        start = source.start(given) + 1
        rewrite.edit(Edit(start, start, f"{_entries(source, items)}, "))
    else:
        rewrite.replace(given, mapping(source, [_spread(source, given), *items]))


def give(rewrite: Rewrite, runner: Runner, code: str) -> None:
    """Pass all the parameters as one argument. A wrapper that takes none learns to."""
    call = runner.call
    if runner.is_spread:
        raise UnsureError
    _as_statement(rewrite, runner)
    if runner.given:
        rewrite.replace(runner.given, code)
    elif runner.index == len(call.args):
        rewrite.insert(call, len(call.args), code)
    else:
        rewrite.set_keyword(call, runner.keyword, code)
    if called := runner.wrapper:
        home, signature = called.home, called.function.args
        last = max(home.end(n) for n in ast.iter_child_nodes(signature))
        if not re.match(r"\s*(?:,(?!\s*/)|\)\s*(?::|->))", home.text[last:]):
            raise UnsureError
        default = "()" if runner.driver.positional == "?" else "None"
        rewrite.at(home, called.function).edit(Edit(last, last, f", params={default}"))
        for inner in runner.inner:
            give(rewrite.at(home, inner.call), inner, "params")


def _as_statement(rewrite: Rewrite, runner: Runner, ending: str = "") -> None:
    if runner.bare:
        text = rewrite.name("sqlalchemy", "text", prefer_from=True)
        rewrite.around(runner.bare, f"{text}(", f"){ending}")
    elif ending:
        rewrite.around(runner.call.args[0], "", ending)


def _expanding(rewrite: Rewrite, source: ProjectFile, name: str) -> str:
    bindparam = rewrite.name("sqlalchemy", "bindparam", prefer_from=True)
    return f"{bindparam}({quoted(source, name)}, expanding=True)"


def _spread(source: ProjectFile, node: ast.expr) -> Item:
    return Item(splice(source, Hole(node)).operand, is_spread=True)


def _entries(source: ProjectFile, items: Sequence[Item]) -> str:
    return ", ".join(
        f"**{each.code}" if each.is_spread else f"{quoted(source, each.name)}: {each.code}"
        for each in dict.fromkeys(each._replace(old_before=0) for each in items)
    )
