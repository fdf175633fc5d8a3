"""The end of a Java prompt, as the engine sees it."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from wellform.core.candidates import Candidate
from wellform.core.findings import Finding, Program, Subject
from wellform.core.protocols import Done, Verdict
from wellform.core.text import Edit, Snapshot, apply_edits, line_start
from wellform.java import syntax
from wellform.java.braces import block_end, closers, code_only
from wellform.java.cleaning import clean
from wellform.java.place import JavaPlace

_PREAMBLE = re.compile(r"\b(?:package|import)\s[^;]*;(?:[ \t]*\n)?")


class JavaSite(JavaPlace):
    final = True

    def __init__(self, snapshot: Snapshot, compiles: Callable[[str], bool]) -> None:
        super().__init__(snapshot)
        self._compiles = compiles

    def context(self, size: int) -> str:
        return self.before[line_start(self.before, max(self.end - size, 0)) :]

    def constraint(self, *, insist: bool) -> "_UntilClosed":
        return _UntilClosed(self.depth_in_method)

    def clean(self, candidate: Candidate, disabled: Collection[str]) -> Candidate | None:
        """Repairs are not compiled here: analysis compiles them in one batch, which is quicker."""
        cleaned = clean(self, candidate, disabled)
        fits = cleaned and (cleaned.repaired or self._compiles(self.program(cleaned).text))
        return cleaned if fits else None

    def additions(self, candidate: Candidate) -> tuple[Edit, ...]:
        at = max((line.end() for line in _PREAMBLE.finditer(code_only(self.before))), default=0)
        text = "".join(f"{statement}\n" for statement in candidate.imports)
        return (Edit(at, at, text),) if text else ()

    def programs(self, candidates: Sequence[Candidate | None]) -> list[Program]:
        return [self.program(each) if each else self.baseline() for each in candidates]

    def program(self, candidate: Candidate) -> Program:
        before = apply_edits(self.before, self.additions(candidate))
        first = before.count("\n") + 1
        lines = range(first, first + candidate.text.count("\n") + 1)
        return Program(before + candidate.text, own_lines=lines)

    def baseline(self) -> Program:
        head = self.before[: self.body_start] + "throw new Error();" if self.method else self.before
        return Program(head + closers(head))

    def preserves_behavior(
        self, old: Candidate | None, new: Candidate, findings: Sequence[Finding]
    ) -> bool:
        """Check that the parameters and the words in strings survive. javac checks the return."""
        texts = old.text if old else "", new.text
        (inputs, words), (new_inputs, new_words) = map(self._inputs_and_words, texts)
        return inputs <= new_inputs and (
            words <= new_words or any(Subject.LITERAL in f.subject for f in findings)
        )

    def _inputs_and_words(self, text: str) -> tuple[set[str], set[str]]:
        method = self.open_method(root := self.tree(text))
        body = (method and method.child_by_field_name("body")) or root
        strings = (n for n in syntax.descendants(body) if n.type.endswith("string_fragment"))
        words = re.findall(r"\w+", " ".join(map(syntax.source, strings)))
        return syntax.mentioned([body]).intersection(self.parameters), set(words)


@dataclass(frozen=True)
class _UntilClosed:
    """Ends the text when its method closes. It rejects no tokens: the compiler checks later."""

    depth: int

    def judge(self, text: str) -> Verdict | Done:
        end = block_end(text, self.depth)
        return Done(text[:end]) if end else Verdict.OPEN

    def finish(self, text: str) -> Verdict | Done:
        return Done(text) if text.strip() else Verdict.DEAD

    def cut_back(self, text: str) -> str:
        return text
