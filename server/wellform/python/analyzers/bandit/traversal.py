"""Bandit's visitor, in linear time and without recursion. It is not a public interface."""

import ast
from collections.abc import Iterator
from io import BytesIO
from itertools import islice
from typing import Any

from bandit.core import meta_ast, metrics
from bandit.core.node_visitor import BanditNodeVisitor

from wellform.python.analyzers.bandit.plugins import Tester
from wellform.python.semantics.calls import string

_LONGEST_CHAIN = 50
_LEAVES = frozenset({ast.Name, str, type(None)})
_WITHOUT_CHECKS = frozenset(
    {"ctx", "op", "ops", "attr", "name", "arg", "type_comment"}
    | {"level", "conversion", "simple", "is_async"}
)
_FIELDS: dict[type, list[str]] = {
    kind: [each for each in reversed(kind._fields) if each not in _WITHOUT_CHECKS]
    for kind in vars(ast).values()
    if isinstance(kind, type) and issubclass(kind, ast.AST)
} | {ast.Constant: [], ast.MatchSingleton: []}
_PARENT, _STANDS_IN = "_bandit_parent", "stands_in"

_Trail = tuple[Any, "_Trail | None"]
"""A node, and the trail of its parent."""


class Visitor(BanditNodeVisitor):  # type: ignore[misc]
    def __init__(self, name: str, data: BytesIO, tester: Tester) -> None:
        super().__init__(name, data, meta_ast.BanditMetaAst(), None, False, {}, metrics.Metrics())
        self.tester = tester
        self._linked: list[ast.AST] = []

    def generic_visit(self, tree: ast.AST) -> None:
        """Most nodes can fail no check, and setting up a visit costs more than the checks."""
        checked = {*self.tester.checks, "Constant", "Import", "ImportFrom"}
        kinds = {kind for kind in _FIELDS if kind.__name__ in checked}
        may_fail, aliases = self.tester.interest.may_fail, self.import_aliases
        agenda: list[_Trail] = [(tree, None)]
        while agenda:
            node, above = trail = agenda.pop()
            kind = type(node)
            if above and kind in kinds and may_fail(node, above[0], aliases):
                self._link(trail)
                self.pre_visit(node)
                self.visit(node)
                self.post_visit(node)
            elif kind is ast.BinOp and any(islice(_spine(node), _LONGEST_CHAIN, None)):
                trail = (node := _flattened(node)), above
            for field in _FIELDS[kind]:
                if type(value := getattr(node, field)) is list:
                    for child in reversed(value):
                        if type(child) not in _LEAVES:
                            agenda.append((child, trail))
                elif type(value) not in _LEAVES:
                    agenda.append((value, trail))

    def close(self) -> None:
        """Undo the links to parents, so that the tree is freed without the garbage collector."""
        for node in self._linked:
            del vars(node)[_PARENT]

    def _link(self, trail: _Trail) -> None:
        """The checks climb from a node to its ancestors."""
        node, above = trail
        while above and _PARENT not in vars(node):
            parent = above[0]
            if type(node) is ast.Constant and type(parent) is ast.Dict:
                self._link_entries(parent)
            else:
                self._set_parent(node, parent)
            node, above = above

    def _link_entries(self, table: ast.Dict) -> None:
        """B105 searches a string's dict for it, so each is shown a dict of its own entry."""
        for key, value in zip(table.keys, table.values, strict=True):
            for part in (each for each in (key, value) if isinstance(each, ast.Constant)):
                self._set_parent(part, ast.copy_location(ast.Dict([key], [value]), table))

    def _set_parent(self, node: ast.AST, parent: ast.AST) -> None:
        vars(node)[_PARENT] = parent
        self._linked.append(node)

    def update_scores(self, scores: object) -> None:
        """Nothing reads them."""

    def visit_Constant(self, node: Any) -> None:  # noqa: N802
        """Bandit's own lists every line of the string's parent, for each string in it."""
        kind = type(node.value).__name__
        self.context[kind] = node.value
        self.tester.run_tests(self.context, kind.title())


def is_stand_in(node: ast.AST | None) -> bool:
    """Whether it is the text of a very long chain of strings, and so in no tree of the file."""
    return hasattr(node, _STANDS_IN)


def _spine(node: ast.expr) -> Iterator[ast.BinOp]:
    while isinstance(node, ast.BinOp):
        yield node
        node = node.left


def _flattened(chain: ast.BinOp) -> ast.BinOp:
    """Make `a + b + ...` into `"all its text" + (a, b, ...)`. B608 reads it for each string."""
    links = list(_spine(chain))[::-1]
    operands = [links[0].left, *(link.right for link in links)]
    strings = [each for each in operands if string(each)]
    text = ast.Constant("".join(f" {string(each)}" for each in strings))
    vars(text)[_STANDS_IN] = True
    left = ast.copy_location(text, (strings or operands)[0])
    right = ast.copy_location(ast.Tuple(operands), chain)
    return ast.copy_location(ast.BinOp(left, chain.op, right), chain)
