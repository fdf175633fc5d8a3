"""What a model may write at a cursor, and where it must stop."""

import re
from abc import ABC, abstractmethod

from wellform.core.protocols import Done, Verdict
from wellform.core.text import indent_of, line_start
from wellform.python.cursor.fit import Fit
from wellform.python.cursor.surroundings import Surroundings
from wellform.python.syntax.grammar import parses
from wellform.python.syntax.indentation import moved
from wellform.python.syntax.lexer import ending, without_comments
from wellform.python.syntax.lines import next_code

# Python allows these in strings and comments, but nobody wants them there unseen.
_UNWANTED = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\u202a-\u202e\u2066-\u2069\ufeff]|(?:\n[ \t]*){4}")
_OPENING_TRY = re.compile(r"(?:\s|#.*\n)*(?P<try>try):[ \t]*\n")
_TOP_LEVEL_DEFINITION = re.compile(r"^(?:def|class|async) ", re.MULTILINE)
_WORD_END = re.compile(r"[^\s,](?=[\s,])")
_NEXT_LINE = re.compile(r"\n([ \t]*)(?:(?P<clause>(?:elif|else|except|finally)\b|\w+\Z)|\S)")
"""An unfinished word counts as a clause, since it may still become `else` or the like."""


class _Constraint(ABC):
    def __init__(self, around: Surroundings, fit: Fit) -> None:
        self._around = around
        self._fit = fit
        self._in_prose = ending(around.typed).in_prose

    def judge(self, text: str) -> Verdict | Done:
        # The token that ends a suggestion may go on past the end; that part need not be viable.
        verdict = self._stopping_point(text)
        kept = verdict.text if isinstance(verdict, Done) else text
        if _UNWANTED.search(kept) or self._abandons_line(text) or self._fit.makes_dead_code(text):
            return Verdict.DEAD
        if verdict is Verdict.OPEN and (self._fit.lacks_header(text) or not self._fit.viable(text)):
            return Verdict.DEAD
        return verdict

    def finish(self, text: str) -> Verdict | Done:
        text = text.rstrip()
        if self._says_something(text) and (self._fit.complete(text) or self._fit.after_echo(text)):
            return Done(text)
        return Verdict.DEAD

    def cut_back(self, text: str) -> str:
        return next(filter(self._ends_on_statement, self._fit.statement_ends(text)), "")

    @abstractmethod
    def _stopping_point(self, text: str) -> Verdict | Done: ...

    def _says_something(self, text: str) -> bool:
        return bool((text if self._in_prose else without_comments(text)).strip())

    def _ends_on_statement(self, text: str) -> bool:
        last = text.rpartition("\n")[2]
        return self._says_something(last) and not without_comments(last).rstrip().endswith(":")

    def _abandons_line(self, text: str) -> bool:
        """Whether `text` skips or dedents a line that the user indented, or a gap in a block."""
        indent = self._around.typed
        if not self._around.blank:
            return False
        line, newline, _ = text.partition("\n")
        skips = bool(newline and not line.strip())
        if not indent:
            return skips and bool(self._around.below and self._around.below.indent)
        code = next_code(indent + text, 0)  # after any comments
        return skips or bool(code and len(code[1]) < len(indent))


class StatementConstraint(_Constraint):
    """Finishes the statement at the cursor. With `insist`, writes the next if this one is whole."""

    def __init__(self, around: Surroundings, fit: Fit, *, insist: bool) -> None:
        super().__init__(around, fit)
        self._insist = insist

    def finish(self, text: str) -> Verdict | Done:
        declines = not self._insist and not text.strip() and self._fit.complete("")
        verdict = Done("") if declines else super().finish(text)
        closed = verdict is Verdict.DEAD and self._insist and self._fit.with_closers(text.rstrip())
        return Done(closed) if closed else verdict

    def cut_back(self, text: str) -> str:
        """Where the user has left a string or a call open, a part of it is better than nothing."""
        whole_words = (text[: end.end()] for end in reversed([*_WORD_END.finditer(text)]))
        closed = filter(None, map(self._fit.with_closers, whole_words if self._insist else ()))
        return super().cut_back(text) or next(closed, "")

    def _stopping_point(self, text: str) -> Verdict | Done:
        if (head := self._fit.before_tail(text)) is not None:
            if self._says_something(head):
                return Done(head)
            if self._around.rest_of_line:
                return Verdict.DEAD if self._insist else Done("")
        for newline in re.finditer("\n", text):
            if (verdict := self._at_line_end(text[: newline.start()])) is not Verdict.OPEN:
                return verdict
        return Verdict.OPEN

    def _at_line_end(self, line: str) -> Verdict | Done:
        head = line.rstrip()
        if not self._says_something(head):
            is_whole = self._around.current.code and self._fit.complete("")
            may_go_on = self._insist or self._around.current.is_header
            return Done("") if is_whole and not may_go_on else Verdict.OPEN
        if self._fit.complete(head):
            return Done(head)
        written = self._around.typed + line
        state = ending(written)
        goes_on = (
            state.closers
            or state.quote
            or written.endswith("\\")
            or written[state.line_start :].lstrip().startswith(("@", "#"))
        )
        return Verdict.OPEN if goes_on else Verdict.DEAD


class SnippetConstraint(StatementConstraint):
    """Writes one statement, with its block and its clauses if it has any."""

    def _stopping_point(self, text: str) -> Verdict | Done:
        first = super()._stopping_point(text)
        if not isinstance(first, Done) or self._is_whole(first.text):
            return first
        opening = next_code(self._around.typed + text, 0)
        depth = len(opening[1]) if opening else 0
        lines = _NEXT_LINE.finditer(text, len(first.text))
        # A clause at the statement's own depth, such as `else`, still belongs to it.
        ends = (n for n in lines if len(n[1]) < depth or (len(n[1]) == depth and not n["clause"]))
        wholes = filter(self._is_whole, (text[: end.start()].rstrip() for end in ends))
        return next(map(Done, wholes), Verdict.OPEN)

    def _is_whole(self, text: str) -> bool:
        return parses(moved(self._around.typed + text, ""))


class BlockConstraint(_Constraint):
    """Writes until a line is no deeper than `floor`; with none, until a definition has ended."""

    def __init__(self, around: Surroundings, fit: Fit, floor: int | None) -> None:
        super().__init__(around, fit)
        self._floor = floor

    def cut_back(self, text: str) -> str:
        """Also unwrap a `try` that has no handler yet, if nothing else would be left."""
        if (whole := super().cut_back(text)) or not (opening := _OPENING_TRY.match(text)):
            return whole
        typed = self._around.typed
        start = line_start(typed + text, len(typed) + opening.start("try"))
        above, indent = (typed + text)[:start], indent_of((typed + text)[start:])
        unwrapped = above + moved(text[opening.end() :], indent)
        return self.cut_back(unwrapped[len(typed) :]) if unwrapped.startswith(typed) else ""

    def _stopping_point(self, text: str) -> Verdict | Done:
        typed = self._around.typed
        written = typed + text
        start = ending(written).line_start
        line = written[start:]
        if not line.strip() or (start == 0 and not self._around.blank):
            return Verdict.OPEN
        floor = self._floor
        if floor is None:
            floor = 0 if _TOP_LEVEL_DEFINITION.search(written, 0, start) else -1
        if len(indent_of(line)) > floor:
            return Verdict.OPEN
        body = written[len(typed) : start].rstrip()
        if self._says_something(body) and self._fit.complete(body):
            return Done(body)
        return Verdict.DEAD
