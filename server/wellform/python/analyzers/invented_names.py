"""Attributes and arguments that a model has made up, as far as that shows without running code."""

import ast
import re
from collections.abc import Iterator, Sequence
from functools import cache
from inspect import Signature

from wellform.core.findings import Factor, Finding, Level, Program, Report, Subject
from wellform.core.text import Snapshot, Span, line_start
from wellform.python.analyzers.analyzer import Analyzer
from wellform.python.semantics.calls import dotted
from wellform.python.semantics.index.codebase import NOWHERE
from wellform.python.semantics.members import Members, is_narrowed
from wellform.python.syntax.lexer import LEXEME

_ATTRIBUTE = re.compile(rf"{LEXEME.pattern} | (?<!\s) \. (?P<name> [^\W\d]\w* )", LEXEME.flags)
"""Strings and comments match too, so that what is in them does not."""
_SET = re.compile(r"\s*=(?!=)")


class InventedNames(Analyzer):
    name = "The check of attributes and arguments"
    factors = frozenset({Factor.BUGS})

    def analyze(self, programs: Sequence[Program], *, as_user: bool) -> list[Report]:
        return [Report(tuple(self._findings(each))) for each in programs]

    def _findings(self, program: Program) -> Iterator[Finding]:
        if not (written := program.written):
            return
        snapshot, path = Snapshot(program.text), (program.path or NOWHERE).absolute()
        root = program.path and self.project.files.root(path)
        members = cache(lambda: Members(self.project, path, program.text, root))
        if new := _only_in(snapshot, written):
            yield from _missing_attributes(members(), snapshot, written, new)
        code = program.text[snapshot.offset(written.start) : snapshot.offset(written.end)]
        if root and ")" in code:
            yield from _wrong_calls(members(), written)


def _missing_attributes(
    members: Members, snapshot: Snapshot, written: Span, new: set[str]
) -> Iterator[Finding]:
    for source, node, span in members.written(ast.Attribute, written):
        if (name := node.attr) not in new or is_narrowed(dotted(node.value), source.text):
            continue
        if owner := members.lacking(source, node):
            new.remove(name)
            end = snapshot.offset(span.end)
            yield Finding(
                "no-attribute",
                f"`{owner}` has no attribute `{name}`",
                Factor.BUGS,
                Level.MEDIUM,
                span=snapshot.span(end - len(name), end),
                subject=Subject.MISSING_ATTRIBUTE,
            )


def _wrong_calls(members: Members, written: Span) -> Iterator[Finding]:
    for source, call, span in members.written(ast.Call, written):
        if is_narrowed((name := dotted(call.func)).rpartition(".")[0], source.text):
            continue
        fault = _misfit(call, members.signature(source, name, call))
        if members.is_uncallable(source, name, call) and not is_narrowed(name, source.text):
            fault = "it is not callable"
        if fault:
            message = f"`{name}`: {fault}"
            yield Finding("call-arguments", message, Factor.BUGS, Level.MEDIUM, span=span)


def _misfit(call: ast.Call, signature: Signature | None) -> str | None:
    """Python's own complaint. What `*` and `**` unpack may supply any missing argument."""
    if signature is None:
        return None
    plain = [each for each in call.args if not isinstance(each, ast.Starred)]
    named = {each.arg: each for each in call.keywords if each.arg}
    unpacks = len(plain) + len(named) < len(call.args) + len(call.keywords)
    try:
        (signature.bind_partial if unpacks else signature.bind)(*plain, **named)
    except TypeError as error:
        return str(error)
    return None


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
