"""Bandit's issues as findings."""

import ast
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from bandit.core import docs_utils

from wellform.core.findings import Factor, Finding, Level, Subject
from wellform.core.text import Point, Snapshot, Span
from wellform.python.analyzers.bandit.advice import advice
from wellform.python.semantics.provenance import ingredients
from wellform.python.semantics.source import Source
from wellform.python.semantics.string_templates import whole_string

_BIDI_CHECK = "B613"
_INJECTIONS = re.compile("B(?:102|30[1278]|31[03-9]|506|60[124589]|61[01]|70[2-4])")
_NODE_REPR = re.compile(r"<ast\.\w+ object at \w+>")
"""B202 prints a node, with an address that differs from run to run."""
_QUOTES_A_PASSWORD = re.compile("B10[5-7]")
_SUBJECTS = {
    re.compile("B10[4-8]"): Subject.LITERAL | Subject.ARGUMENTS,
    re.compile("B324"): Subject.LITERAL,
    re.compile("B(?:103|113|20[12]|50[1-5]|60[289]|61[01]|701)"): Subject.ARGUMENTS,
}
_CLOSER_CWE = {
    re.compile("B102"): (94, 95),
    re.compile("B307"): (95, 94),
    re.compile("B10[5-7]"): (259, 798),
    re.compile("B201"): (94, 489, 215),
    re.compile("B(?:303|324)"): (327, 328),
    re.compile("B310"): (22, 918),
    re.compile("B311"): (330, 338),
    re.compile("B31[3-9]|B320"): (611, 776),
    re.compile("B506"): (502,),
    re.compile("B(?:308|70[1-4])"): (79,),
}
"""Bandit gives each check one CWE, and for these a broad one or only part of the story."""


def finding(issue: Any, snapshot: Snapshot) -> Finding:
    code, instead = issue.test_id, advice(issue.test_id, issue.node)
    return Finding(
        code,
        _NODE_REPR.sub("...", issue.text),
        Factor.SECURITY,
        Level[issue.severity],
        Level[issue.confidence],
        _bidi_span(issue, snapshot) if code == _BIDI_CHECK else span_of(_culprit(issue), snapshot),
        docs_utils.get_url(code),
        notice=code.startswith("B4") or code in ("B603", "B607"),
        subject=next((s for codes, s in _SUBJECTS.items() if codes.fullmatch(code)), Subject.OTHER),
        advice=instead,
        is_rewritable=instead is None,
        cwe=_cwe(code, issue.cwe.id),
    )


def without_password(found: Finding) -> Finding:
    """Bandit's message quotes it, and would carry it into logs and code hosts."""
    if _QUOTES_A_PASSWORD.fullmatch(found.code):
        return replace(found, message=f"{found.message.partition(':')[0]}.")
    return found


def _cwe(code: str, own: int) -> tuple[int, ...]:
    closer = next((numbers for codes, numbers in _CLOSER_CWE.items() if codes.fullmatch(code)), ())
    return tuple(dict.fromkeys(filter(None, (*closer, own))))


def exposure(issue: Any, source: Callable[[], Source]) -> int:
    """Count the variables that the flagged query, command or code is computed from."""
    if not _INJECTIONS.fullmatch(issue.test_id):
        return 0
    if isinstance(node := issue.node, ast.Call):
        arguments = [*node.args, *(each.value for each in node.keywords)]
        parts = arguments if issue.test_id == "B506" else arguments[:1]  # its loader matters too
    else:
        parts = [whole_string(source(), node)]
    nodes = {each for part in parts for each in ingredients(source(), part)}
    return sum(isinstance(each, ast.Name) for each in nodes)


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
