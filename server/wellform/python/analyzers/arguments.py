"""Calls in a suggestion that do not fit the signature of what they call."""

import ast
from collections.abc import Iterator, Sequence
from inspect import Signature

from wellform.core.findings import Factor, Finding, Level, Program, Report
from wellform.core.text import Snapshot
from wellform.python.analyzers.analyzer import Analyzer
from wellform.python.semantics.calls import dotted
from wellform.python.semantics.members import Members, is_narrowed

CODE = "call-arguments"


class Arguments(Analyzer):
    name = "The check of arguments"
    factors = frozenset({Factor.BUGS})

    def analyze(self, programs: Sequence[Program], *, as_user: bool) -> list[Report]:
        return [Report(tuple(self._findings(each))) for each in programs]

    def _findings(self, program: Program) -> Iterator[Finding]:
        path, written = program.path and program.path.absolute(), program.written
        if not (written and path and (root := self.project.files.root(path))):
            return
        snapshot = Snapshot(program.text)
        if ")" not in program.text[snapshot.offset(written.start) : snapshot.offset(written.end)]:
            return
        members = Members(self.project, path, program.text, root)
        for source, call, span in members.written(ast.Call, written):
            if is_narrowed((name := dotted(call.func)).rpartition(".")[0], source.text):
                continue
            if fault := _misfit(call, members.signature(source, name, call)):
                yield Finding(CODE, f"`{name}`: {fault}", Factor.BUGS, Level.MEDIUM, span=span)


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
