"""A span of a file, with what is known about the code around it."""

from functools import cached_property

from wellform.core.errors import SourceError
from wellform.core.protocols import Constraint
from wellform.core.text import Snapshot, indent_of
from wellform.python.cursor.constraint import BlockConstraint, StatementConstraint
from wellform.python.cursor.fit import Fit
from wellform.python.cursor.surroundings import Surroundings
from wellform.python.semantics.project import Project
from wellform.python.syntax.error_recovery import Fault, Recovered
from wellform.python.syntax.indentation import indent_unit
from wellform.python.syntax.lexer import ending, without_comments


class Place:
    def __init__(
        self,
        project: Project,
        snapshot: Snapshot,
        start: int,
        end: int,
        *,
        final: bool = False,
        whole: Snapshot | None = None,
    ) -> None:
        """`whole` is the file, if far-off code has been elided from `snapshot`."""
        self.whole = whole or snapshot
        self.project = project
        self.snapshot = snapshot
        self.start = start
        self.end = end
        self.final = final
        self.before = snapshot.text[:start]
        self.after = snapshot.text[end:]
        self.around = project.facts.recent(Surroundings.of, snapshot.text, start, end, versions=1)
        self.fit = Fit(self.around, final=final)
        self._recovered: dict[str, Recovered | None] = {}

    @property
    def in_prose(self) -> bool:
        return ending(self.around.typed).in_prose

    @property
    def in_word(self) -> bool:
        halves = self.before[-1:], self.after[:1]
        return self.start == self.end and all(each and f"_{each}".isidentifier() for each in halves)

    @cached_property
    def indent_unit(self) -> str | None:
        return indent_unit(self.snapshot.text)

    @cached_property
    def statement_indent(self) -> str:
        """The indentation of a new statement here."""
        around = self.around
        if around.blank and around.typed:
            return around.typed
        if not around.chain:
            return ""
        last = around.chain[-1]
        return last.indent + ((self.indent_unit or "    ") if last.is_header else "")

    def constraint(self, *, insist: bool) -> Constraint:
        around = self.around
        if self.final:
            floor = around.function.depth if around.function else None
            return BlockConstraint(around, self.fit, floor)
        if around.awaiting_body and self.start == self.end:
            return BlockConstraint(around, self.fit, around.awaiting_body.depth)
        return StatementConstraint(around, self.fit, insist=insist)

    def recovered(self, source: str) -> Recovered | None:
        if source not in self._recovered:
            self._recovered[source] = self.project.recovered(source)
        return self._recovered[source]

    @cached_property
    def filler(self) -> str:
        """The shortest text that completes the statement, so that what was typed can be checked."""
        if self.start < self.end:
            return self.snapshot.text[self.start : self.end]
        state = ending(self.around.typed)
        closings = dict.fromkeys((state.quote, state.quote + state.closers))
        options = (a + b + c for a in ("", "0") for b in closings for c in ("", ":"))
        return next(filter(self.fit.complete, options), "")

    @cached_property
    def original(self) -> Recovered:
        """The file as it is, made to compile."""
        recovered = self.recovered(self.before + self.filler + self.after)
        if recovered is None:
            raise SourceError("the file has too many syntax errors to check a suggestion in it")
        return recovered

    def lines_of(self, text: str) -> range:
        """The lines that the statements at the cursor take up, with `text` in place."""
        first = self.snapshot.point(self.around.start).line
        return range(first, first + (self.around.typed + text + self.around.tail).count("\n") + 1)

    def accepts(self, text: str) -> bool:
        """Whether the whole file, with `text` in place, has no syntax error that is new."""
        recovered = self.recovered(self.before + text + self.after)
        if recovered is None or not recovered.patches:
            return recovered is not None
        if self.final:
            return False
        own, old = self.lines_of(text), self.lines_of(self.filler)
        statements = without_comments(self.around.typed + text + self.around.tail).rstrip()
        last_line = own.start + statements.count("\n", 0, ending(statements).line_start)
        excused = {
            patch.line + (own.stop - old.stop if patch.line >= old.stop else 0)
            for patch in self.original.patches
            if patch.line not in old
        }
        return all(
            patch.line in excused or (patch.line == last_line and patch.fault is Fault.UNFINISHED)
            for patch in recovered.patches
        )

    def starts_own_line(self, text: str) -> bool:
        """Whether `text` is statements of its own rather than the rest of the typed one."""
        return self.around.blank or not text.partition("\n")[0].strip()

    def continuation(self, block: str) -> str | None:
        """The text that puts `block`, which is indented for this place, at the cursor."""
        typed = self.around.typed
        if block.startswith(typed):
            return block[len(typed) :]
        if self.around.blank or indent_of(block) != self.statement_indent:
            return None
        whole = self.around.awaiting_body or self.fit.complete("")
        return "\n" + block if whole else None
