"""Bandit, in process. Every use of its private interface is in this file."""

import ast
import io
import json
import logging
import re
import threading
from collections.abc import Callable, Sequence
from functools import lru_cache, update_wrapper
from pathlib import Path
from typing import Any

from bandit.core import config, docs_utils, manager, meta_ast, metrics, node_visitor, test_set

from wellform.core.errors import WellformError
from wellform.core.findings import Factor, Finding, Gap, Level, Program, Report, in_order
from wellform.core.text import Point, Snapshot, Span
from wellform.python.analyzers.bandit.advice import ADVICE
from wellform.python.analyzers.bandit.config import BanditConfig, is_test_file
from wellform.python.semantics.libraries import shell
from wellform.python.syntax.directives import noqa_for_bandit
from wellform.python.syntax.grammar import parse, statements
from wellform.python.syntax.lexer import comments

logging.getLogger("bandit").setLevel(logging.CRITICAL)

FACTORS = frozenset({Factor.SECURITY})
_BIDI_CHECK = "B613"
_DIRECTIVE = re.compile(r"#\s*no(?:sec|qa)", re.IGNORECASE)
_building = threading.Lock()

_EVERY_OPERATOR = """
a = b + c - d * e @ f / g // h % i ** j << k >> l | m ^ n & o, ~a, +a, -a, not a and b or c
del a[b == c != d < e <= f > g >= h is i is not j in k not in l]
"""
_SHARED_NODES = {node for node in ast.walk(parse(_EVERY_OPERATOR)) if not node._fields}
"""The parser has one object for each operator, which all trees share."""


class Bandit:
    factors = FACTORS

    def analyze(self, programs: Sequence[Program], *, as_user: bool) -> list[Report]:
        """`as_user` honours suppression comments and the project's excluded paths."""
        try:
            projects = {path: BanditConfig.of(path) for path in {p.path for p in programs}}
        except WellformError as error:
            return [_failure(str(error))] * len(programs)
        return [
            Report()
            if as_user and projects[program.path].excludes(program.path)
            else _scan(program, projects[program.path], as_user)
            for program in programs
        ]


def _failure(cause: str, span: Span | None = None) -> Report:
    return Report(gaps=(Gap(f"Bandit failed: {cause}", FACTORS, span),))


def _scan(program: Program, project: BanditConfig, as_user: bool) -> Report:
    snapshot = Snapshot(program.text)
    try:
        visitor = node_visitor.BanditNodeVisitor(
            str((program.path or Path("untitled.py")).absolute()),
            # The first two lines are where a `coding` comment would have UTF-8 misread.
            io.BytesIO(b"\n\n" + program.text.encode()),
            meta_ast.BanditMetaAst(),
            _test_set(project.key),
            False,
            _suppressions(snapshot) if as_user else {},
            metrics.Metrics(),
        )
        visitor.metrics.begin(visitor.fname)
        gaps: list[Gap] = []
        visitor.tester.report_error = lambda name, context, error: gaps.append(
            Gap(f"Bandit failed: {name}: {error!r}", FACTORS, _span(context.node, snapshot))
        )
        tree = parse(program.text)
        if program.focused:
            _drop_functions_outside(program.own_lines, tree)
        if program.only_lines is not None:
            _keep_only(program.only_lines, tree)
        visitor.generic_visit(tree)
        if not program.text.isascii():  # the one check of the whole file is for bidi characters
            whole_file = {"file_data": visitor.fdata, "filename": visitor.fname, "col_offset": 0}
            visitor.tester.run_tests({**whole_file, "lineno": 0, "linerange": []}, "File")
    except Exception as error:  # whatever went wrong, the code must not pass for clean
        return _failure(repr(error))
    finally:
        for node in _SHARED_NODES:  # the links that Bandit puts on them would keep the tree alive
            vars(node).update(_bandit_parent=None, _bandit_sibling=None)
    commands = [issue.node for issue in visitor.tester.results if issue.test_id in shell.CODES]
    quoted = shell.quoted_calls(program.text, tree, commands)
    may_assert = is_test_file(program.path)
    findings = [
        _finding(issue, snapshot, is_quoted=issue.test_id in shell.CODES and issue.node in quoted)
        for issue in visitor.tester.results
        if not (issue.test_id == "B101" and may_assert)
    ]
    return Report(in_order(findings), tuple(gaps))


@lru_cache(maxsize=16)
def _test_set(options_json: str) -> Any:
    options = json.loads(options_json)
    settings = config.BanditConfig()
    settings.config.update(options)
    profile = {"include": options.get("tests", []), "exclude": options.get("skips", [])}
    # Bandit stores each check's settings on the function itself, so copy them while they are ours.
    with _building:
        checks = test_set.BanditTestSet(settings, profile)
        checks.tests = {kind: list(map(_own_copy, group)) for kind, group in checks.tests.items()}
    return checks


def _own_copy(check: Callable[..., Any]) -> Callable[..., Any]:
    def run(context: Any, *settings: Any) -> Any:
        issue = check(context, *settings)
        if issue is not None:
            issue.node = context.node
        return issue

    return update_wrapper(run, check)


def _suppressions(snapshot: Snapshot) -> dict[int, set[str]]:
    """By line, the codes to hide. An empty set hides all."""
    hidden = {}
    for comment in comments(snapshot.text) if _DIRECTIVE.search(snapshot.text) else ():
        nosec, noqa = manager._parse_nosec_comment(comment[0]), noqa_for_bandit(comment[0])
        if nosec is not None or noqa:
            hidden[snapshot.point(comment.start()).line] = (
                nosec if nosec == set() else noqa | (nosec or set())
            )
    return hidden


def _drop_functions_outside(lines: range, scope: ast.Module | ast.ClassDef) -> None:
    """Bandit carries nothing but imports from one statement to another."""

    def is_needed(node: ast.stmt) -> bool:
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            return True
        first = min(part.lineno for part in (node, *node.decorator_list))
        return first < lines.stop and lines.start <= (node.end_lineno or first)

    scope.body = list(filter(is_needed, scope.body))
    for node in scope.body:
        if isinstance(node, ast.ClassDef):
            _drop_functions_outside(lines, node)


def _keep_only(lines: frozenset[int], scope: ast.Module | ast.ClassDef) -> None:
    """Cut the statements that touch none of `lines` down to their imports."""
    body: list[ast.stmt] = []
    for node in scope.body:
        first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
        if lines.isdisjoint(range(first, (node.end_lineno or first) + 1)):
            body += (s for s in statements(node) if isinstance(s, ast.Import | ast.ImportFrom))
            continue
        body.append(node)
        if isinstance(node, ast.ClassDef):
            _keep_only(lines, node)
    scope.body = body


def _finding(issue: Any, snapshot: Snapshot, *, is_quoted: bool) -> Finding:
    code = issue.test_id
    return Finding(
        code,
        issue.text,
        Factor.SECURITY,
        Level[issue.severity],
        Level[issue.confidence],
        _bidi_span(issue, snapshot) if code == _BIDI_CHECK else _span(_culprit(issue), snapshot),
        docs_utils.get_url(code),
        notice=code.startswith("B4") or code in ("B603", "B607") or is_quoted,
        advice=ADVICE.get(code),
    )


def _culprit(issue: Any) -> ast.AST | None:
    """The node to underline. For a call over several lines, Bandit names the argument's line."""
    node = issue.node
    if isinstance(node, ast.Call) and issue.lineno != node.lineno:
        arguments: list[ast.keyword | ast.expr] = [*node.keywords, *node.args]
        return next((a for a in arguments if a.lineno <= issue.lineno <= (a.end_lineno or 0)), node)
    return node if isinstance(node, ast.AST) else None


def _span(node: Any, snapshot: Snapshot) -> Span | None:
    if not hasattr(node, "lineno"):
        return None

    def point(line: int, utf8_offset: int) -> Point:
        return Point(line, len(snapshot.line(line).encode()[:utf8_offset].decode()) + 1)

    start = point(node.lineno, node.col_offset)
    if isinstance(getattr(node, "body", None), list):  # underline the header, not the block
        return Span(start, Point(start.line, len(snapshot.line(start.line)) + 1))
    return Span(start, point(node.end_lineno, node.end_col_offset))


def _bidi_span(issue: Any, snapshot: Snapshot) -> Span:
    """This check counts lines as `str.splitlines` does, in the text as it was handed over."""
    offset = sum(map(len, snapshot.text.splitlines(keepends=True)[: issue.lineno - 3]))
    offset += issue.col_offset - 1
    return Span(snapshot.point(offset), snapshot.point(offset + 1))
