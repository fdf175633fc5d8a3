"""The end of a Java prompt, as the engine sees it."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from wellform.core.candidates import Candidate
from wellform.core.findings import Program
from wellform.core.protocols import Done, Verdict
from wellform.core.text import Edit, Snapshot, Span, apply_edits, line_start
from wellform.java import syntax
from wellform.java.braces import block_end, code_only
from wellform.java.cleaning import clean
from wellform.java.place import Place

_PREAMBLE = re.compile(r"^(?:package|import)\s[^;]*;.*\n", re.MULTILINE)


class JavaSite(Place):
    final = True
    in_prose = False
    description = None

    def __init__(self, snapshot: Snapshot, compiles: Callable[[str], bool]) -> None:
        super().__init__(snapshot)
        self._compiles = compiles

    def context(self, size: int) -> str:
        return self.before[line_start(self.before, max(self.end - size, 0)) :]

    def glossary(self, size: int, excludes: Callable[[Path], bool]) -> str:
        return ""

    def opening_to_define(self, use: Span) -> None:
        return None

    def header_openings(self) -> Sequence[str]:
        return ()

    def dead_ends(self) -> tuple[str, Sequence[str]]:
        return "", ()

    def constraint(self, *, insist: bool) -> "_UntilClosed":
        return _UntilClosed(self.depth_in_method)

    def clean(self, candidate: Candidate, disabled: Collection[str]) -> Candidate | None:
        """Repairs meet the compiler together, in analysis: with a gap, none is verified."""
        cleaned = clean(self, candidate, disabled)
        fits = cleaned and (cleaned.repaired or self._compiles(self.program(cleaned).text))
        return cleaned if fits else None

    def additions(self, candidate: Candidate) -> tuple[Edit, ...]:
        at = max((line.end() for line in _PREAMBLE.finditer(code_only(self.before))), default=0)
        text = "".join(f"{statement}\n" for statement in candidate.imports)
        return (Edit(at, at, text),) if text else ()

    def program(self, candidate: Candidate) -> Program:
        before = apply_edits(self.before, self.additions(candidate))
        first = before.count("\n") + 1
        lines = range(first, first + candidate.text.count("\n") + 1)
        return Program(before + candidate.text, own_lines=lines)

    def baseline(self) -> Program:
        body = "\nthrow new Error();" if self.method else ""
        return self.program(Candidate(self.closed(body)))

    def rewritten(self, candidate: Candidate, edits: Sequence[Edit]) -> None:
        """No rule repairs Java."""

    def keeps_intent(self, old: str, new: str, codes: Collection[str]) -> bool:
        """The compiler insists on a result. This insists on the inputs."""
        return self._parameters_used(old) <= self._parameters_used(new)

    def _parameters_used(self, text: str) -> set[str]:
        method = self.open_method(self.tree(text))
        fields = [method and method.child_by_field_name(each) for each in ("parameters", "body")]
        parameters, body = ([node] if node else [] for node in fields)
        names = (syntax.name(each) for node in parameters for each in syntax.descendants(node))
        return syntax.mentioned(body).intersection(names)


@dataclass(frozen=True)
class _UntilClosed:
    """Ends the text with its method. It steers nothing: the compiler has the last word."""

    depth: int

    def judge(self, text: str) -> Verdict | Done:
        end = block_end(text, self.depth)
        return Done(text[:end]) if end else Verdict.OPEN

    def finish(self, text: str) -> Verdict | Done:
        return Done(text) if text.strip() else Verdict.DEAD

    def cut_back(self, text: str) -> str:
        return text
