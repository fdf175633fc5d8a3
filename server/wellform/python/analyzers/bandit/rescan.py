"""After an edit, Bandit reads only the functions that it has not read as they stand.

What Bandit finds in a function depends on that function's text and on the imports above it.
"""

import ast
import re
from collections.abc import Callable, Mapping
from dataclasses import replace

from wellform.core.errors import WellformError
from wellform.core.findings import Finding, Report, in_order
from wellform.core.text import Snapshot, Span
from wellform.python.analyzers.bandit.config import BanditConfig
from wellform.python.syntax.functions import Function, functions, without_bodies
from wellform.python.syntax.grammar import parse, statements, syntax_error

# B703 follows a variable into other functions, and B613 reports only its first character.
_SPANS_FUNCTIONS = re.compile("safestring|[\u200f\u202a-\u202e\u2066-\u2069]")

Scan = Callable[[Snapshot, frozenset[int] | None], Report]
"""Given lines, it may pass over the statements that touch none of them."""


def rescan(snapshot: Snapshot, earlier: Report, scan: Scan) -> Report | None:
    """The findings that `scan` has for the whole file, or None if that does not compile."""
    text, known = snapshot.text, {function for function, _ in earlier.pieces}
    if _SPANS_FUNCTIONS.search(text):
        return None if syntax_error(text) else scan(snapshot, None)
    lines = {function: _lines(snapshot, function) for function in functions(text)}
    skipped = [function for function in lines if function.text in known]
    short = replace(snapshot, text=without_bodies(text, skipped))
    keys = _keys(short, lines)
    if skipped and (keys is None or any(keys.get(f) not in earlier.pieces for f in skipped)):
        skipped, short, keys = [], snapshot, _keys(snapshot, lines)
    if keys is None:
        return None
    wanted = frozenset(range(1, snapshot.line_count + 1)).difference(*(lines[f] for f in skipped))
    report = scan(short, wanted)
    pieces = {keys[each]: earlier.pieces[keys[each]] for each in skipped}
    findings = [each for each in report.findings if not each.span or each.span.start.line in wanted]
    findings += (_moved(f, lines[each].start) for each in skipped for f in pieces[keys[each]])
    if report.gaps:
        return Report(in_order(findings), report.gaps, pieces)
    for function in keys.keys() - skipped:
        own = (f for f in report.findings if f.span and f.span.start.line in lines[function])
        pieces[keys[function]] = tuple(_moved(each, -lines[function].start) for each in own)
    return Report(in_order(findings), (), pieces)


def _lines(snapshot: Snapshot, function: Function) -> range:
    first = snapshot.point(function.start).line
    return range(first, first + function.text.count("\n") + 1)


def _moved(finding: Finding, lines: int) -> Finding:
    assert finding.span
    ends = (replace(end, line=end.line + lines) for end in (finding.span.start, finding.span.end))
    return replace(finding, span=Span(*ends))


def _keys(
    snapshot: Snapshot, lines: Mapping[Function, range]
) -> dict[Function, tuple[str, int]] | None:
    """For each that is a real and whole function: its text, and a digest of what else counts."""
    if syntax_error(snapshot.text):
        return None
    path, keys = snapshot.path, {}
    try:
        project = BanditConfig.of(path)
    except WellformError:  # the scan reports it
        return {}
    digest = hash((path, project.key, project.excludes(path)))
    starting = {own.start: function for function, own in lines.items()}
    for node in statements(parse(snapshot.text)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            digest = hash((digest, ast.dump(node)))
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            function = starting.get(node.lineno)
            if function and node.end_lineno in lines[function]:
                keys[function] = function.text, digest
    return keys
