"""Python, behind the engine's `Language` protocol."""

import platform
import re
from collections.abc import Callable, Collection, Sequence, Set
from dataclasses import replace
from functools import lru_cache, partial

from wellform.core.errors import SourceError
from wellform.core.findings import Factor, Finding, Gap, Program, Report
from wellform.core.fixes import Fix, Safety
from wellform.core.text import (
    Edit,
    Snapshot,
    apply_edits,
    indent_of,
    line_end,
    line_start,
)
from wellform.python.analyzers.bandit.rescan import rescan
from wellform.python.analyzers.bandit.scan import Bandit
from wellform.python.analyzers.names import Attributes
from wellform.python.analyzers.ruff import Ruff
from wellform.python.cursor.comment_request import line_below
from wellform.python.cursor.site import PythonSite
from wellform.python.syntax.directives import directives
from wellform.python.syntax.error_recovery import recover
from wellform.python.syntax.functions import abridged
from wellform.python.syntax.grammar import refuse_forbidden_characters, syntax_error
from wellform.python.syntax.imports import unbound_names
from wellform.python.syntax.indentation import indent_unit
from wellform.python.syntax.lines import BARE_HEADERS, Line, logical_lines

_ONLY_CLOSERS = re.compile(r"[)\]}]+[ \t]*")


class Python:
    comment = "#"

    def __init__(self, line_length: int = 88) -> None:
        self._ruff = Ruff(line_length)
        self._analyzers = (Bandit(), self._ruff, Attributes())

    def abridged(self, snapshot: Snapshot, offset: int, reach: int) -> Snapshot:
        return replace(snapshot, text=abridged(snapshot.text, offset, reach))

    def cursor_site(self, snapshot: Snapshot, offset: int) -> PythonSite:
        refuse_forbidden_characters(snapshot.text)
        site = PythonSite(snapshot, offset, offset)
        around = site.around
        lacks_colon = (
            around.current.keyword in BARE_HEADERS
            and _ONLY_CLOSERS.fullmatch(around.tail)
            and not site.filler
            and not site.fit.complete("")
        )
        if lacks_colon:
            # In `if ready(|)` nothing that is only inserted can finish the header.
            return PythonSite(snapshot, offset, line_end(snapshot.text, offset))
        return site

    def prompt_site(self, snapshot: Snapshot) -> PythonSite:
        return PythonSite(snapshot, len(snapshot.text), len(snapshot.text), final=True)

    def statement_site(self, snapshot: Snapshot, offset: int) -> PythonSite:
        line = _line_at(snapshot.text, offset)
        if line is None or syntax_error(snapshot.text):
            raise SourceError("a repair can only be verified in a file without syntax errors")
        return PythonSite(snapshot, line.code_start, line.end)

    def line_under_comment(self, snapshot: Snapshot, offset: int) -> Edit | None:
        opening = line_below(snapshot.text, offset)
        if opening is None:
            return None
        opened = replace(snapshot, text=apply_edits(snapshot.text, [opening]))
        site = self.cursor_site(opened, opening.start + len(opening.text))
        return opening if site.comment_request else None

    def line_after(self, snapshot: Snapshot, offset: int) -> Edit:
        text, end = snapshot.text, line_end(snapshot.text, offset)
        line = text[line_start(text, end) : end]
        deeper = (indent_unit(text) or "    ") if line.endswith(":") else ""
        return Edit(end, end, "\n" + indent_of(line) + deeper)

    def statement_start(self, text: str, offset: int) -> int:
        line = _line_at(text, offset)
        return line.start if line else line_start(text, offset)

    def analyze(self, programs: Sequence[Program], factors: Collection[Factor]) -> list[Report]:
        return self._analyze(programs, factors, as_user=False)

    def diagnose(
        self, snapshot: Snapshot, factors: Collection[Factor], lines: frozenset[int] | None = None
    ) -> Report:
        return self._once_recovered(snapshot, lambda whole: self._scan(factors, whole, lines))

    def rediagnose(
        self, snapshot: Snapshot, factors: Collection[Factor], earlier: Report
    ) -> Report:
        if not self._ruff.factors.isdisjoint(factors):  # Ruff needs the whole file
            return self.diagnose(snapshot, factors)
        again = partial(rescan, earlier=earlier, scan=partial(self._scan, factors))
        # Mending starts by compiling all of the file, which takes as long as a rescan.
        return again(snapshot) or self._once_recovered(snapshot, again)

    def fixes(self, snapshot: Snapshot, finding: Finding) -> Sequence[Fix]:
        recovered = recover(snapshot.text)
        if finding.span is None or recovered is None or recovered.patches:
            return []
        if finding.factor in self._ruff.factors:
            return self._ruff.fixes(snapshot, finding)
        # Imported here, so that a plain diagnosis never pays for the rules.
        from wellform.python.repairs.catalog import propose

        return propose(snapshot.text, finding.code, finding.span, snapshot.path)

    def suppression(self, snapshot: Snapshot, finding: Finding) -> Fix | None:
        if finding.span is None:
            return None
        word = "noqa" if finding.factor in self._ruff.factors else "nosec"
        lines = frozenset({finding.span.start.line})
        for edit in directives(snapshot, finding.span, word, finding.code):
            silenced = replace(snapshot, text=apply_edits(snapshot.text, [edit]))
            left = self.diagnose(silenced, [finding.factor], lines).findings
            starts = (f.span.start for f in left if f.span and f.code == finding.code)
            if finding.span.start not in starts:
                return Fix(f"Suppress {finding.code} with `# {word}`", (edit,), Safety.MANUAL)
        return None

    def undefined_names(self, text: str) -> Set[str]:
        return _undefined_names(text)

    def _once_recovered(
        self, snapshot: Snapshot, scan: Callable[[Snapshot], Report | None]
    ) -> Report:
        recovered = recover(snapshot.text)
        report = recovered and scan(replace(snapshot, text=recovered.text))
        if not (recovered and report):
            return Report(gaps=(self._syntax_gap(snapshot),))
        patched = {patch.line for patch in recovered.patches}
        real = (f for f in report.findings if not (f.span and f.span.start.line in patched))
        broken = (self._syntax_gap(snapshot),) if patched else ()
        return replace(report, findings=tuple(real), gaps=broken + report.gaps)

    def _scan(
        self, factors: Collection[Factor], snapshot: Snapshot, lines: frozenset[int] | None
    ) -> Report:
        program = Program(snapshot.text, snapshot.path, only_lines=lines)
        return self._analyze([program], factors, as_user=True)[0]

    def _analyze(
        self, programs: Sequence[Program], factors: Collection[Factor], *, as_user: bool
    ) -> list[Report]:
        reports = [Report()] * len(programs)
        for analyzer in self._analyzers:
            if not analyzer.factors.isdisjoint(factors):
                found = analyzer.analyze(programs, as_user=as_user)
                reports = [old + new for old, new in zip(reports, found, strict=True)]
        return reports

    def _syntax_gap(self, snapshot: Snapshot) -> Gap:
        if newer := self._ruff.newer_syntax(snapshot.text):
            advice = (
                f"Wellform runs on Python {platform.python_version()}; install it on a newer one"
            )
            return Gap(f"{newer.reason}. {advice}", span=newer.span)
        error = syntax_error(snapshot.text)
        assert error
        line = min(error.lineno or 1, snapshot.line_count)
        cause = error.msg.partition(" (detected at")[0]
        return Gap(f"syntax error on line {line}: {cause}", span=snapshot.line_span(line))


@lru_cache(maxsize=4)  # the same text comes once for each of its findings
def _undefined_names(text: str) -> frozenset[str]:
    return frozenset(unbound_names(text))


def _line_at(text: str, offset: int) -> Line | None:
    return next((line for line in reversed(logical_lines(text)) if line.start <= offset), None)
