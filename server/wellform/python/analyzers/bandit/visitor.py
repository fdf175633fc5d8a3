"""Run Bandit's visitor in process. That is not a public interface of Bandit's."""

import ast
import io
import json
import logging
import re
import threading
from collections.abc import Callable
from functools import lru_cache, update_wrapper
from pathlib import Path
from typing import Any

from bandit.core import manager, meta_ast, metrics, node_visitor, test_set
from bandit.core.config import BanditConfig as BanditsOwnConfig

from wellform.core.findings import Factor, Gap, Program, Report, in_order
from wellform.core.text import Snapshot
from wellform.python.analyzers.bandit.config import BanditConfig
from wellform.python.analyzers.bandit.issues import finding, span_of
from wellform.python.files.conventions import is_test_file
from wellform.python.semantics.libraries import shell
from wellform.python.syntax.grammar import parse, statements
from wellform.python.syntax.lexer import comments

logging.getLogger("bandit").setLevel(logging.CRITICAL)

FACTORS = frozenset({Factor.SECURITY})
_NOQA_CODES = re.compile(r"#\s*noqa:\s*((?:[A-Z]+\d+[\s,]*)+)", re.IGNORECASE)
_SHELL_CHECKS = ("B602", "B604", "B605")
_DIRECTIVE = re.compile(r"#\s*no(?:sec|qa)", re.IGNORECASE)
_building = threading.Lock()

_EVERY_OPERATOR = """
a = b + c - d * e @ f / g // h % i ** j << k >> l | m ^ n & o, ~a, +a, -a, not a and b or c
del a[b == c != d < e <= f > g >= h is i is not j in k not in l]
"""
_SHARED_NODES = {node for node in ast.walk(parse(_EVERY_OPERATOR)) if not node._fields}
"""The parser has one object for each operator, which all trees share."""


def scan(program: Program, config: BanditConfig, *, as_user: bool) -> Report:
    if as_user and config.excludes(program.path):
        return Report()
    snapshot = Snapshot(program.text)
    try:
        visitor = node_visitor.BanditNodeVisitor(
            str((program.path or Path("untitled.py")).absolute()),
            # The first two lines are where a `coding` comment would have UTF-8 misread.
            io.BytesIO(b"\n\n" + program.text.encode()),
            meta_ast.BanditMetaAst(),
            _test_set(config.key),
            False,
            _suppressions(snapshot) if as_user else {},
            metrics.Metrics(),
        )
        visitor.metrics.begin(visitor.fname)
        gaps: list[Gap] = []
        visitor.tester.report_error = lambda name, context, error: gaps.append(
            Gap(f"Bandit failed: {name}: {error!r}", FACTORS, span_of(context.node, snapshot))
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
        return Report(gaps=(Gap(f"Bandit failed: {error!r}", FACTORS),))
    finally:
        for node in _SHARED_NODES:  # the links that Bandit puts on them would keep the tree alive
            vars(node).update(_bandit_parent=None, _bandit_sibling=None)
    commands = [issue.node for issue in visitor.tester.results if issue.test_id in _SHELL_CHECKS]
    quoted = shell.quoted_calls(program.text, tree, commands)
    may_assert = is_test_file(program.path)
    findings = [
        finding(issue, snapshot, is_quoted=issue.test_id in _SHELL_CHECKS and issue.node in quoted)
        for issue in visitor.tester.results
        if not (issue.test_id == "B101" and may_assert)
    ]
    return Report(in_order(findings), tuple(gaps))


@lru_cache(maxsize=16)
def _test_set(options_json: str) -> Any:
    options = json.loads(options_json)
    settings = BanditsOwnConfig()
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
        nosec, noqa = manager._parse_nosec_comment(comment[0]), _noqa_codes(comment[0])
        if nosec is not None or noqa:
            hidden[snapshot.point(comment.start()).line] = (
                nosec if nosec == set() else noqa | (nosec or set())
            )
    return hidden


def _noqa_codes(comment: str) -> set[str]:
    """The Bandit codes that a `# noqa: S307` names in Ruff's spelling.

    A bare `# noqa` names none: it is usually there for a long line, and Bandit ignores it.
    """
    listed = _NOQA_CODES.search(comment)
    return {f"B{number}" for number in re.findall(r"\bS(\d+)", listed[1])} if listed else set()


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
