"""An incremental scan: Bandit reads only the functions that are new to it.

What Bandit finds in a function depends on that function's text and on the imports above it.
"""

import ast
import re
from collections.abc import Hashable, Mapping
from dataclasses import replace

from wellform.core.findings import Finding, Program, Report, in_order
from wellform.core.text import Snapshot, Span
from wellform.python.analyzers.bandit.config import BanditConfig
from wellform.python.analyzers.bandit.scan import scan
from wellform.python.semantics.project import Project
from wellform.python.syntax.functions import FunctionText, functions, without_bodies
from wellform.python.syntax.grammar import parse, statements, syntax_error

# B703 follows a variable into other functions, and B613 reports only its first character.
_SPANS_FUNCTIONS = re.compile("safestring|[\u200f\u202a-\u202e\u2066-\u2069]")


def rescan(snapshot: Snapshot, config: BanditConfig, project: Project) -> Report | None:
    """The findings of a full scan, or None if the file does not compile."""
    text, path, facts = snapshot.text, snapshot.path, project.facts
    if _SPANS_FUNCTIONS.search(text):
        return (
            None if syntax_error(text) else scan(Program(text, path), config, project, as_user=True)
        )
    lines = {function: _lines(snapshot, function) for function in functions(text)}
    skipped = [function for function in lines if facts.recall((rescan, path, function.text))]
    short = without_bodies(text, skipped, facts)
    seed = hash((path, config.key, config.excludes(path), config.reads_nosec))
    keys = _keys(short, lines, seed)
    known = {function: facts.recall(keys.get(function)) for function in skipped} if keys else {}
    if skipped and (not known or None in known.values()):
        known, short, keys = {}, text, _keys(text, lines, seed)
    if keys is None:
        return None
    wanted = frozenset(range(1, snapshot.line_count + 1)).difference(*map(lines.__getitem__, known))
    report = scan(Program(short, path, only_lines=wanted), config, project, as_user=True)
    findings = [each for each in report.findings if not each.span or each.span.start.line in wanted]
    for function, relative in known.items():
        findings += (_moved(each, lines[function].start) for each in relative)
    for function in () if report.gaps else keys.keys() - known:
        own = (f for f in report.findings if f.span and f.span.start.line in lines[function])
        moved = tuple(_moved(each, -lines[function].start) for each in own)
        facts.keep(keys[function], moved, len(function.text) + len(repr(moved)))
        facts.keep((rescan, path, function.text), True, len(function.text))
    return Report(in_order(findings), report.gaps)


def _lines(snapshot: Snapshot, function: FunctionText) -> range:
    first = snapshot.point(function.start).line
    return range(first, first + function.text.count("\n") + 1)


def _moved(finding: Finding, lines: int) -> Finding:
    assert finding.span
    ends = (replace(end, line=end.line + lines) for end in (finding.span.start, finding.span.end))
    return replace(finding, span=Span(*ends))


def _keys(
    text: str, lines: Mapping[FunctionText, range], digest: int
) -> dict[FunctionText, Hashable] | None:
    """A key for each that is really a whole function: its text, and the imports above it."""
    if syntax_error(text):
        return None
    keys: dict[FunctionText, Hashable] = {}
    starting = {own.start: function for function, own in lines.items()}
    for node in statements(parse(text)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            digest = hash((digest, ast.dump(node)))
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            function = starting.get(node.lineno)
            if function and node.end_lineno in lines[function]:
                keys[function] = rescan, digest, function.text
    return keys
