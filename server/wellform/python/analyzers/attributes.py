"""Attributes that a model has made up, as far as that can be told without running anything."""

import ast
import re
from collections.abc import Iterator, Sequence

from wellform.core.findings import Factor, Finding, Level, Program, Report, Subject
from wellform.core.text import Snapshot, Span, line_start
from wellform.python.analyzers.analyzer import Analyzer
from wellform.python.semantics.calls import dotted
from wellform.python.semantics.index.codebase import NOWHERE
from wellform.python.semantics.members import Members, is_narrowed
from wellform.python.syntax.lexer import LEXEME

CODE = "no-attribute"

_ATTRIBUTE = re.compile(rf"{LEXEME.pattern} | (?<!\s) \. (?P<name> [^\W\d]\w* )", LEXEME.flags)
"""Strings and comments match too, so that what is in them does not."""
_SET = re.compile(r"\s*=(?!=)")


class Attributes(Analyzer):
    name = "The check of attributes"
    factors = frozenset({Factor.BUGS})

    def analyze(self, programs: Sequence[Program], *, as_user: bool) -> list[Report]:
        return [Report(tuple(self._findings(each))) for each in programs]

    def _findings(self, program: Program) -> Iterator[Finding]:
        snapshot = Snapshot(program.text)
        if not (program.written and (new := _only_in(snapshot, program.written))):
            return
        path = program.path.absolute() if program.path else NOWHERE
        members = Members(self.project, path, program.text, self.project.files.root(path))
        for source, node, span in members.written(ast.Attribute, program.written):
            if (name := node.attr) not in new or is_narrowed(dotted(node.value), source.text):
                continue
            if owner := members.lacking(source, node):
                new.remove(name)
                end = snapshot.offset(span.end)
                yield Finding(
                    CODE,
                    f"`{owner}` has no attribute `{name}`",
                    Factor.BUGS,
                    Level.MEDIUM,
                    span=snapshot.span(end - len(name), end),
                    subject=Subject.MISSING_ATTRIBUTE,
                )


def _only_in(snapshot: Snapshot, written: Span) -> set[str]:
    """The attributes that only the suggestion uses. One that the user has written may exist."""
    text, start, end = snapshot.text, snapshot.offset(written.start), snapshot.offset(written.end)
    if "." not in text[line_start(text, start) : end]:
        return set()
    new, known = set[str](), set[str]()
    for use in _ATTRIBUTE.finditer(text):
        if use["name"] and not use["name"].startswith("__"):
            is_new = start < use.end() <= end and not _SET.match(text, use.end())
            (new if is_new else known).add(use["name"])
    return new - known
