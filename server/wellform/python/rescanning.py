"""After an edit, Bandit reads only the functions that it has not cleared as they stand.

What Bandit finds in a function depends on that function's text and on the imports above it.
"""

import ast
import re
from collections.abc import Callable
from dataclasses import replace

from wellform.core.errors import WellformError
from wellform.core.findings import Report
from wellform.core.text import Snapshot
from wellform.python.abridging import Function, functions, without_bodies
from wellform.python.analyzers.bandit_project import BanditProject
from wellform.python.grammar import parse, statements
from wellform.python.mending import mend

# B703 follows a variable into other functions, and B613 reports only its first character.
_SPANS_FUNCTIONS = re.compile("safestring|[\u200f\u202a-\u202e\u2066-\u2069]")


def rescan(snapshot: Snapshot, earlier: Report, scan: Callable[[Snapshot], Report]) -> Report:
    """The findings that `scan` has for the whole file."""
    text, known = snapshot.text, {function for function, _ in earlier.cleared}
    if _SPANS_FUNCTIONS.search(text):
        return scan(snapshot)
    lines = {function: snapshot.point(function.start).line for function in functions(text)}
    skipped = [function for function in lines if function.text in known]
    short = replace(snapshot, text=without_bodies(text, skipped))
    contexts = _contexts(short)
    if any((each.text, contexts.get(lines[each])) not in earlier.cleared for each in skipped):
        skipped, short, contexts = [], snapshot, _contexts(snapshot)
    report = scan(short)
    flagged = {finding.span.start.line for finding in report.findings if finding.span}

    def is_clear(function: Function) -> bool:
        own = range(lines[function], snapshot.point(function.end).line + 1)
        return own.start in contexts and flagged.isdisjoint(own)

    checked = skipped if report.gaps else lines
    cleared = frozenset((each.text, contexts[lines[each]]) for each in filter(is_clear, checked))
    stubs = {short.line_span(lines[each]): snapshot.line_span(lines[each]) for each in skipped}
    gaps = tuple(replace(g, span=g.span and stubs.get(g.span, g.span)) for g in report.gaps)
    return Report(report.findings, gaps, cleared)


def _contexts(snapshot: Snapshot) -> dict[int, int]:
    """By the line of each real function, a digest of Bandit's settings and the imports so far."""
    path, contexts = snapshot.path, {}
    try:
        project, whole = BanditProject.of(path), mend(snapshot.text)
    except WellformError:  # the scan reports it
        return {}
    digest = hash((path, project.key, project.excludes(path)))
    for node in statements(parse(whole.text if whole else "")):
        if isinstance(node, ast.Import | ast.ImportFrom):
            digest = hash((digest, ast.dump(node)))
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            contexts[node.lineno] = digest
    return contexts
