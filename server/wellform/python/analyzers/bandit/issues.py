"""Bandit's issues as findings."""

import ast
import re
from typing import Any

from bandit.core import docs_utils

from wellform.core.findings import Factor, Finding, Level, Subject
from wellform.core.text import Point, Snapshot, Span
from wellform.python.analyzers.bandit.advice import advice

_BIDI_CHECK = "B613"
_INJECTIONS = re.compile("B(?:102|30[1278]|31[03-9]|506|60[124589]|61[01]|70[2-4])")
_NODE_REPR = re.compile(r"<ast\.\w+ object at \w+>")
"""B202 prints a node, with an address that differs from run to run."""
_SUBJECTS = {
    re.compile("B10[4-8]"): Subject.LITERAL | Subject.ARGUMENTS,
    re.compile("B324"): Subject.LITERAL,
    re.compile("B(?:103|113|20[12]|50[1-5]|60[289]|61[01]|701)"): Subject.ARGUMENTS,
}


def finding(issue: Any, snapshot: Snapshot, *, is_quoted: bool) -> Finding:
    code = issue.test_id
    return Finding(
        code,
        _NODE_REPR.sub("...", issue.text),
        Factor.SECURITY,
        Level[issue.severity],
        Level[issue.confidence],
        _bidi_span(issue, snapshot) if code == _BIDI_CHECK else span_of(_culprit(issue), snapshot),
        docs_utils.get_url(code),
        notice=code.startswith("B4") or code in ("B603", "B607") or is_quoted,
        subject=next((s for codes, s in _SUBJECTS.items() if codes.fullmatch(code)), Subject.OTHER),
        advice=advice(code, issue.node),
        exposure=_exposure(issue.node) if _INJECTIONS.fullmatch(code) else 0,
    )


def _exposure(node: Any) -> int:
    """Count the variables in a call's first argument, or in the string that `node` is part of."""
    if isinstance(node, ast.Call):
        parts = node.args[:1] or [each.value for each in node.keywords[:1]]
    else:
        while _builds_on(node._bandit_parent, node):
            node = node._bandit_parent
        parts = [node]
    return sum(isinstance(each, ast.Name) for part in parts for each in ast.walk(part))


def _builds_on(outer: ast.AST, string: ast.AST) -> bool:
    is_method_call = isinstance(outer, ast.Call) and outer.func is string
    return is_method_call or isinstance(outer, ast.JoinedStr | ast.BinOp | ast.Attribute)


def _culprit(issue: Any) -> ast.AST | None:
    """The node to underline. For a call over several lines, Bandit names the argument's line."""
    node = issue.node
    if isinstance(node, ast.Call) and issue.lineno != node.lineno:
        arguments: list[ast.keyword | ast.expr] = [*node.keywords, *node.args]
        return next((a for a in arguments if a.lineno <= issue.lineno <= (a.end_lineno or 0)), node)
    return node if isinstance(node, ast.AST) else None


def span_of(node: Any, snapshot: Snapshot) -> Span | None:
    if not hasattr(node, "lineno"):
        return None
    start = snapshot.point_in_utf8(node.lineno, node.col_offset)
    if isinstance(getattr(node, "body", None), list):  # underline the header, not the block
        return Span(start, Point(start.line, len(snapshot.line(start.line)) + 1))
    return Span(start, snapshot.point_in_utf8(node.end_lineno, node.end_col_offset))


def _bidi_span(issue: Any, snapshot: Snapshot) -> Span:
    """This check counts lines as `str.splitlines` does."""
    offset = sum(map(len, snapshot.text.splitlines(keepends=True)[: issue.lineno - 1]))
    offset += issue.col_offset - 1
    return snapshot.span(offset, offset + 1)
