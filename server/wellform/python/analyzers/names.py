"""Attributes that a model has made up, as far as Jedi can tell without running anything."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from wellform.core.findings import Factor, Finding, Gap, Level, Program, Report, Subject
from wellform.core.text import Snapshot, Span, line_start
from wellform.python.analyzers.analyzer import Analyzer
from wellform.python.analyzers.jedi_process import JediProcess
from wellform.python.syntax.lexer import LEXEME

CODE = "no-attribute"

_ATTRIBUTE = re.compile(rf"{LEXEME.pattern} | (?<!\s) \. (?P<name> [^\W\d]\w* )", LEXEME.flags)
"""Strings and comments match too, so that what is in them does not."""
_SET = re.compile(r"\s*=(?!=)")
_JEDI = JediProcess()


class Names(Analyzer):
    name = "Jedi"
    factors = frozenset({Factor.BUGS})

    def analyze(self, programs: Sequence[Program], *, as_user: bool) -> list[Report]:
        return list(map(_report, programs))


def _report(program: Program) -> Report:
    uses = list(_doubtful(Snapshot(program.text), program.written)) if program.written else []
    if not uses:
        return Report()
    attributes = [(name, span.start.line, span.start.column) for name, span in uses]
    owners = _JEDI.ask([program.text, program.path and str(program.path.absolute()), attributes])
    if isinstance(owners, str):
        return Report(gaps=(Gap(f"Jedi failed: {owners}", Names.factors),))
    return Report(tuple(_finding(o, *use) for o, use in zip(owners, uses, strict=True) if o))


def _finding(owner: str, name: str, span: Span) -> Finding:
    message, subject = f"`{owner}` has no attribute `{name}`", Subject.MISSING_ATTRIBUTE
    return Finding(CODE, message, Factor.BUGS, Level.MEDIUM, span=span, subject=subject)


def _doubtful(snapshot: Snapshot, written: Span) -> Iterator[tuple[str, Span]]:
    """The attributes that only the suggestion uses. The rest are skipped, as Jedi is slow."""
    text, start, end = snapshot.text, snapshot.offset(written.start), snapshot.offset(written.end)
    if "." not in text[line_start(text, start) : end]:
        return
    found: dict[str, list[re.Match[str]]] = defaultdict(list)
    for lexeme in _ATTRIBUTE.finditer(text):
        if lexeme["name"]:
            found[lexeme["name"]].append(lexeme)
    for name, uses in found.items():
        is_new = all(start < use.end() <= end and not _SET.match(text, use.end()) for use in uses)
        if is_new and not name.startswith("__"):
            yield name, snapshot.span(*uses[0].span("name"))
