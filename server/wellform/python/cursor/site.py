"""A place in a Python file, as the engine sees it."""

import re
from collections.abc import Collection, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property, partial

from wellform.core.candidates import Candidate
from wellform.core.errors import SourceError
from wellform.core.findings import Factor, Finding, Program
from wellform.core.protocols import Constraint
from wellform.core.text import Edit, Snapshot, Span, apply_edits, line_end
from wellform.python.cursor import signatures, unfinished
from wellform.python.cursor.cleaning import clean
from wellform.python.cursor.comment_request import Comment, is_under_note
from wellform.python.cursor.constraint import SnippetConstraint
from wellform.python.cursor.context import excerpt, last_step
from wellform.python.cursor.place import Place
from wellform.python.cursor.preserves_behavior import (
    adds_recursion,
    keeps_result,
    keeps_statement,
)
from wellform.python.cursor.real_names import Names, RealNames
from wellform.python.cursor.same_job import does_the_same_job
from wellform.python.cursor.sources import ProjectSources
from wellform.python.semantics.missing_imports import missing_imports
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.syntax.imports import added_imports, gap_below_imports, import_offset, is_used
from wellform.python.syntax.lexer import ending
from wellform.python.syntax.lines import logical_lines

_FEW_MEMBERS = 8


class PythonSite(Place):
    focused = True
    """Whether Bandit may pass over the other functions."""

    @cached_property
    def comment_request(self) -> Comment | None:
        return Comment.at(self)

    @property
    def is_described(self) -> bool:
        around = self.around
        lacks_documented_body = around.awaiting_body and around.chain[-1].is_string
        return bool(self.comment_request or (lacks_documented_body and not self.in_prose))

    @property
    def under_note(self) -> bool:
        return is_under_note(self)

    @property
    def in_short_string(self) -> bool:
        return len(ending(self.around.typed).quote) == 1

    @cached_property
    def sources(self) -> ProjectSources | None:
        path = self.whole.path and self.whole.path.absolute()
        if self.final or not path or not (root := self.project.files.root(path)):
            return None
        cursor = self.whole.offset_like(self.snapshot, self.start)
        end = cursor + self.end - self.start + len(self.around.tail)
        return ProjectSources(self.project, root, path, self.whole.text, cursor, end)

    @cached_property
    def names(self) -> Names | None:
        return Names(self, self.sources.path, self.sources.root) if self.sources else None

    def prepare(self) -> None:
        if self.names:
            self.names.prepare()

    def closed(self, text: str) -> str | None:
        return unfinished.closed(self, text)

    def pause(self, text: str, length: int) -> int:
        return unfinished.pause(self, text, length)

    def partial(self, candidate: Candidate, length: int) -> Candidate | None:
        """None if the part closes a bracket whose closer still stands after the cursor."""
        text, typed = candidate.text[:length], self.around.typed
        depths = (len(ending(typed + text[:end]).closers) for end in range(1, length + 1))
        if self.start < self.end and min(depths) < len(ending(typed).closers):
            return None
        imports = tuple(each for each in candidate.imports if is_used(each, typed + text))
        part = replace(candidate, text=text, imports=imports, is_unfinished=True)
        return None if candidate.definitions else part

    def constraint(self, *, insist: bool) -> Constraint:
        """A comment asks for one statement, even where a whole body is missing."""
        around, request = self.around, self.comment_request
        grammar = super().constraint(insist=insist)
        if around.awaiting_body and not self.final and request and request.is_instruction:
            grammar = SnippetConstraint(around, self.fit, insist=insist)
        return RealNames(grammar, self.names) if self.names else grammar

    def context(self, size: int) -> str:
        return excerpt(self.before, self.around, size)

    def imported_signatures(self, size: int) -> str:
        path = self.snapshot.path
        known = signatures.imported(self.around.above, path, self.project) if path else {}
        return signatures.as_comments(known, self.before[: last_step(self.start, size)], size // 4)

    def opening_to_define(self, use: Span) -> str | None:
        around, text = self.around, self.snapshot.text
        start, end = map(self.snapshot.offset, (use.start, use.end))
        name, dotted = text[start:end], text[start : line_end(text, end)]
        is_free = around.blank and not around.tail.strip() and not self.in_prose
        is_variable = name.isidentifier() and not text.startswith("(", end)
        is_module = any(f" {name}" in each for each in missing_imports(dotted, self.original.text))
        if not (is_free and is_variable and around.below) or is_module:
            return None
        return f"{'' if around.typed else around.below.indent}{name} ="

    def header_openings(self) -> Sequence[str]:
        around, below = self.around, self.around.below
        if not (around.blank and below and below.depth > len(around.typed)):
            return ()
        step = next(line.indent for line in (*around.above, below) if line.indent)
        if around.above:
            last = around.above[-1]
            deepest = last.depth + len(step) if last.is_header else last.depth
            if below.depth <= deepest:
                return ()
        indent = "" if around.typed else below.indent.removesuffix(step)
        return [indent + keyword for keyword in ("if", "for", "def")]

    def member_openings(self) -> Sequence[str]:
        rests = self.names.rests_at_cursor() if self.names else []
        return rests if len(rests) <= _FEW_MEMBERS else ()

    def dead_ends(self) -> tuple[str, Sequence[str]]:
        """List openings to ban: a model tends to repeat the unseen next line, or write a stub."""
        around = self.around
        if not around.blank or around.tail.strip() or self.in_prose:
            return "", ()
        next_word = re.findall(r"\w*", around.below.code)[:1] if around.below else []
        indent = "" if around.typed else self.statement_indent
        return indent, ("#", " ", "\n", "pass", *filter(None, next_word))

    def clean(self, candidate: Candidate, disabled: Collection[str]) -> Candidate | None:
        try:
            cleaned = clean(self, candidate, disabled)
            if cleaned is None or not self._additions_fit(cleaned):
                return None
        except SourceError:
            self.baseline()  # raises if the file is at fault, not the candidate
            return None
        additions = self.additions(cleaned)
        if additions and additions[0].start == self.start:
            # Editors refuse two edits at one position.
            text = "".join(edit.text for edit in additions) + cleaned.text
            return replace(cleaned, text=text, imports=(), definitions=())
        return cleaned

    def additions(self, candidate: Candidate) -> tuple[Edit, ...]:
        around, edits = self.around, []
        top = self._top_level_start()
        if candidate.imports:
            at = import_offset(self.before, around.above, top)
            text = "".join(f"{statement}\n" for statement in candidate.imports)
            below = "".join(candidate.definitions[:1]) if at == top else ""
            below = below or self.snapshot.text[at : self.start] + candidate.text + self.after
            edits.append(Edit(at, at, text + gap_below_imports(below, 0)))
        if candidate.definitions:
            edits.append(Edit(top, top, "".join(f"{code}\n\n\n" for code in candidate.definitions)))
        return tuple(edits)

    def programs(self, candidates: Sequence[Candidate | None]) -> list[Program]:
        site = self._covering(list(filter(None, candidates)))
        return [site.program(each) if each else site.baseline() for each in candidates]

    def _covering(self, candidates: Sequence[Candidate]) -> "PythonSite":
        """Return this site with all the code that `candidates` can affect brought back.

        An import changes how Bandit reads any code, and a global name how Ruff does.
        """
        around = self.around
        codes = [around.typed + candidate.text + around.tail for candidate in candidates]
        if self.final:
            return self
        if any(c.imports for c in candidates) or any(re.search(r"\bimport\b", c) for c in codes):
            return self._unfocused
        is_local = not any(c.definitions for c in candidates) and all(
            around.function and line.depth > around.function.depth and "global" not in line.code
            for code in codes
            for line in logical_lines(code)
        )
        return self if is_local or self.whole == self.snapshot else self._unelided

    @cached_property
    def _unelided(self) -> "PythonSite":
        start, end = (self.whole.offset_like(self.snapshot, at) for at in (self.start, self.end))
        return PythonSite(self.project, self.whole, start, end)

    @cached_property
    def _unfocused(self) -> "PythonSite":
        site = copy(self if self.whole == self.snapshot else self._unelided)
        site.focused = False
        return site

    def program(self, candidate: Candidate) -> Program:
        recovered = self.recovered(self._source(candidate))
        if recovered is None:  # cleaning has seen the text without what was elided
            raise SourceError("the file has too many syntax errors to check a suggestion in it")
        additions = self.additions(candidate)
        added = sum(edit.text.count("\n") for edit in additions)
        own = self.lines_of(candidate.text)
        program = self._program(
            recovered.text, range(own.start + added, own.stop + added), candidate
        )
        if self.final and not candidate.is_model_repair:
            return program
        start = self.start + sum(len(edit.text) for edit in additions)
        ends = map(Snapshot(self._source(candidate)).point, (start, start + len(candidate.text)))
        return replace(program, written=Span(*ends))

    def baseline(self) -> Program:
        return self._program(
            self.original.text, self.lines_of(self.filler), Candidate(self.filler, 0)
        )

    def rewritten(self, candidate: Candidate, edits: Sequence[Edit]) -> Candidate | None:
        program = Snapshot(self.program(candidate).text)
        cursor = self.snapshot.point(self.start)
        added = sum(edit.text.count("\n") for edit in self.additions(candidate))
        start = program.offset(replace(cursor, line=cursor.line + added))
        if not program.text.startswith(candidate.text, start):
            return None  # error recovery has changed it
        own = [e for e in edits if start <= e.start and e.end <= start + len(candidate.text)]
        imports = added_imports(program.text, [edit for edit in edits if edit not in own])
        if imports is None:
            return None
        shifted = (Edit(edit.start - start, edit.end - start, edit.text) for edit in own)
        text = apply_edits(candidate.text, shifted)
        code = "\n".join([self.around.typed + text, *candidate.definitions])
        kept = (statement for statement in candidate.imports if is_used(statement, code))
        return replace(candidate, text=text, imports=(*kept, *imports))

    def preserves_behavior(
        self, old: Candidate | None, new: Candidate, findings: Sequence[Finding]
    ) -> bool:
        if any(each.factor == Factor.SECURITY for each in findings):
            was, now = (
                ProjectFile.of(self.project, Snapshot(each.text, each.path))
                for each in self.programs([old, new])
            )
            return does_the_same_job(was, now, findings, is_guess=old is not None)
        text = old.text if old else self.filler
        function = self._function_name(self.statement_indent if old else self.around.typed)
        keeps = keeps_result(text, new.text) if old else keeps_statement(text, new.text, findings)
        return keeps and not adds_recursion(text, new.text, function)

    def _function_name(self, indent: str) -> str:
        """Name the innermost function that holds a statement with this indentation."""
        outer = (line for line in self.around.chain if line.depth < len(indent))
        names = [line.function_name for line in outer if line.function_name]
        return names[-1] if names else ""

    def _program(self, text: str, own_lines: range, candidate: Candidate) -> Program:
        # A finished program may bring definitions of its own, and those are checked too.
        focused = self.focused and not self.final
        program = Program(text, self.snapshot.path, own_lines, focused=focused)
        if self.whole == self.snapshot:
            return program
        moved = partial(self.whole.offset_like, self.snapshot)
        edits = (Edit(moved(e.start), moved(e.end), e.text) for e in self._edits(candidate))
        return replace(program, unelided=apply_edits(self.whole.text, edits))

    def _source(self, candidate: Candidate) -> str:
        return apply_edits(self.snapshot.text, self._edits(candidate))

    def _edits(self, candidate: Candidate) -> list[Edit]:
        return [*self.additions(candidate), Edit(self.start, self.end, candidate.text)]

    def _additions_fit(self, candidate: Candidate) -> bool:
        bare = self.recovered(self.before + candidate.text + self.after)
        full = self.recovered(self._source(candidate))
        return bool(bare and full and len(full.patches) == len(bare.patches))

    def _top_level_start(self) -> int:
        """Where the top-level statement that holds the cursor starts, decorators included."""
        around = self.around
        at_top = not around.typed and not around.awaiting_body and not self.final
        start = around.chain[0].start if around.chain and not at_top else around.start
        for line in reversed(around.above):
            if line.start < start:
                if line.depth or line.keyword != "@":
                    break
                start = line.start
        return start
