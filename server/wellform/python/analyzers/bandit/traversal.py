"""Bandit's visitor, in linear time and without recursion. It is not a public interface."""

import ast
from collections.abc import Iterator
from itertools import islice
from typing import Any

from bandit.core.node_visitor import BanditNodeVisitor

from wellform.python.semantics.calls import string

_LONGEST_CHAIN = 50
_WITHOUT_CHECKS = frozenset({"ctx", "op", "ops", "attr", "name", "arg", "type_comment"})
"""The parser has one object for each operator, and a link from that would keep a tree alive."""
_FIELDS = {
    kind: [each for each in kind._fields if each not in _WITHOUT_CHECKS]
    for kind in vars(ast).values()
    if isinstance(kind, type) and issubclass(kind, ast.AST)
}


class Visitor(BanditNodeVisitor):  # type: ignore[misc]
    def generic_visit(self, tree: ast.AST) -> None:
        """Most nodes can fail no check, and setting up a visit costs more than the checks."""
        checked = {*self.tester.checks, "Constant", "Import", "ImportFrom"}
        agenda = _linked_children(tree)[::-1]
        while agenda:
            if (kind := type(node := agenda.pop())).__name__ in checked and self._may_fail(node):
                self.pre_visit(node)
                self.visit(node)
                self.post_visit(node)
            if kind is not ast.Constant:
                agenda += reversed(_linked_children(node))

    def _may_fail(self, node: Any) -> bool:
        if type(node) is ast.Call:
            return bool(self.tester.interest.in_call(node, self.import_aliases))
        return type(node) is not ast.Constant or type(node.value) in (str, bytes)

    def update_scores(self, scores: object) -> None:
        """Nothing reads them."""

    def visit_Constant(self, node: Any) -> None:  # noqa: N802
        """Bandit's own lists every line of the string's parent, for each string in it."""
        kind = type(node.value).__name__
        if kind in ("str", "bytes") and not isinstance(node._bandit_parent, ast.Expr):
            self.context[kind] = node.value
            self.tester.run_tests(self.context, kind.title())


def _linked_children(node: ast.AST) -> list[Any]:
    if isinstance(node, ast.BinOp) and any(islice(_spine(node), _LONGEST_CHAIN, None)):
        _flatten(node)
    children: list[Any] = []
    for field in _FIELDS[type(node)]:
        value = getattr(node, field, None)
        for child in value if type(value) is list else (value,):
            if isinstance(child, ast.AST):
                vars(child)["_bandit_parent"] = node
                if type(child) is not ast.Name:
                    children.append(child)
    # B105 searches a string's dict for it, so each is shown a dict of its own entry.
    for key, value in zip(node.keys, node.values, strict=True) if type(node) is ast.Dict else ():
        for part in filter(lambda part: isinstance(part, ast.Constant), (key, value)):
            vars(part)["_bandit_parent"] = ast.copy_location(ast.Dict([key], [value]), node)
    return children


def _spine(node: ast.expr) -> Iterator[ast.BinOp]:
    while isinstance(node, ast.BinOp):
        yield node
        node = node.left


def _flatten(chain: ast.BinOp) -> None:
    """Make `a + b + ...` into `"all its text" + (a, b, ...)`. B608 reads it for each string."""
    links = list(_spine(chain))[::-1]
    operands = [links[0].left, *(link.right for link in links)]
    strings = [each for each in operands if string(each)]
    text = ast.Constant("".join(f" {string(each)}" for each in strings))
    chain.left = ast.copy_location(text, (strings or operands)[0])
    chain.right = ast.copy_location(ast.Tuple(operands), chain)
