"""The statement at a cursor, the blocks around it and the line after it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from wellform.core.text import indent_of, line_end, line_start
from wellform.python.syntax.grammar import viable_prefix
from wellform.python.syntax.lexer import CLOSERS, LEXEME, ending, without_comments
from wellform.python.syntax.lines import (
    BARE_HEADERS,
    CLAUSES,
    DEFINITIONS,
    FUNCTIONS,
    STATEMENT_ONLY,
    Line,
    line_from,
    logical_lines,
    next_code,
    parses_alone,
    viable_alone,
)

_SCOPES_AND_LOOPS = DEFINITIONS | {"for", "async for", "while"}


@dataclass(frozen=True)
class Surroundings:
    above: Sequence[Line]
    """The logical lines that end before the cursor's statement."""
    start: int
    """Where the first line of the cursor's statement starts."""
    typed: str
    """The text from `start` to the cursor."""
    tail: str
    """The part of the statement after the cursor."""
    below: Line | None

    @classmethod
    def of(cls, text: str, start: int, end: int) -> Self:
        """Read the surroundings of a cursor that selects `start:end`."""
        above = logical_lines(text[:start], cut_off=True)
        first = _statement_start(text[:start], above)
        if above and above[-1].start >= first:
            above.pop()
        typed = text[first:start]
        rest = typed + ("0" if end > start else "") + text[end:]
        cursor = len(rest) - (len(text) - end)
        stop = _tail_end(rest, cursor)
        return cls(above, first, typed, rest[cursor:stop], line_from(rest, stop + 1))

    @property
    def blank(self) -> bool:
        return not self.typed.strip()

    @property
    def rest_of_line(self) -> str:
        return self.tail.partition("\n")[0].strip()

    @cached_property
    def current(self) -> Line:
        code = without_comments(self.typed).strip()
        return Line(self.start, indent_of(self.typed), code)

    @cached_property
    def chain(self) -> list[Line]:
        """The last line that holds code, preceded by the headers that it stands under."""
        lines = self.above if not self.current.code else [*self.above, self.current]
        return [line for line, is_ancestor in _lineage(lines) if is_ancestor]

    @cached_property
    def function(self) -> Line | None:
        """The outermost function that is open at the cursor."""
        return next((line for line in self.chain if line.keyword in FUNCTIONS), None)

    @cached_property
    def awaiting_body(self) -> Line | None:
        """The header whose body, docstring aside, would begin at the cursor."""
        if not self.chain or self.tail.strip() or ending(self.typed).closers:
            return None
        *outer, last = self.chain
        if last.is_header:
            header = last
        elif last.is_string and outer and self._is_docstring(last, outer[-1]):
            header = outer[-1]
            gap = self.start - last.end
            if self.blank and len(self.typed) <= header.depth and gap > 2:
                return None  # the user has moved on from the definition
        else:
            return None
        return None if self.below and self.below.depth > header.depth else header

    def _is_docstring(self, line: Line, header: Line) -> bool:
        previous = self.above[-1] if line is self.current else self.above[-2]
        return header.keyword in DEFINITIONS and previous is header

    @cached_property
    def skeleton(self) -> str:
        """A few lines after which the parser is in the state that it has at the statement."""
        pieces = []
        for line, is_ancestor in _lineage(self.above):
            bare = "@_" if line.keyword == "@" else BARE_HEADERS.get(line.keyword, "pass")
            awaits_body = is_ancestor and _opens_block(line)
            closed = bare.endswith(":") and not awaits_body
            pieces.append(f"{line.indent}{bare}{' pass' if closed else ''}\n")
        faithful = "".join(pieces)
        # An error just above, such as a `try` without a handler, must not block this statement.
        return faithful if viable_prefix(faithful + self.typed) else self.scopes

    @cached_property
    def scopes(self) -> str:
        """A skeleton that keeps only what the compiler cares about: scopes and loops."""
        headers = [
            line
            for line in self.chain
            if line is not self.current
            and _opens_block(line)
            and (self.blank or line.depth < self.current.depth)
        ]
        text = "".join(f"{line.indent}{BARE_HEADERS[_scope_keyword(line)]}\n" for line in headers)
        if headers and headers[0].indent:
            text = "if 0:\n" + text
        if self.blank and self.chain and not _opens_block(self.chain[-1]):
            text += f"{self.chain[-1].indent}pass\n"
        return text


def _scope_keyword(line: Line) -> str:
    return line.keyword if line.keyword in _SCOPES_AND_LOOPS else "if"


def _opens_block(line: Line) -> bool:
    """Whether `line` is a header, even a malformed one."""
    return line.is_header or (line.keyword in BARE_HEADERS and not parses_alone(line.code))


def _lineage(lines: Sequence[Line]) -> list[tuple[Line, bool]]:
    """List the last line and its ancestors (True), each after its earlier clauses (False)."""
    found = [(lines[-1], True)] if lines else []
    for line in reversed(lines[:-1]):
        inner = found[-1][0]
        is_clause = inner.keyword in CLAUSES
        if inner.depth == 0 and not is_clause:
            break
        if line.depth < inner.depth and _opens_block(line):
            found.append((line, True))
        elif line.depth == inner.depth and is_clause and line.keyword != inner.keyword:
            found.append((line, False))
    return found[::-1]


def _statement_start(before: str, lines: Sequence[Line]) -> int:
    own_line = line_start(before, len(before))
    if not lines:
        return own_line
    last = lines[-1]
    start = last.start + ending(before[last.start :]).line_start
    if start < own_line and not viable_alone(before[last.code_start :]):
        return own_line
    return start


def _tail_end(text: str, cursor: int) -> int:
    """Where the statement that starts `text` ends, given that `cursor` is inside it."""
    end = line_end(text, cursor)
    statement = line_from(text, 0)
    if statement is None or statement.start > cursor:
        return end
    if statement.end > end and not ending(statement.code).closers:
        end = line_end(text, statement.end)
        if statement.is_header:
            return end
    return _past_stray_closers(text, end, statement.depth)


def _past_stray_closers(text: str, end: int, depth: int) -> int:
    """Extend `end` over lines that close a bracket which the statement has yet to open."""
    nesting, closed_stray = 0, False
    for lexeme in LEXEME.finditer(text, end):
        match lexeme.lastgroup:
            case "opener":
                nesting += 1
            case "closer" if nesting:
                nesting -= 1
            case "closer":
                closed_stray = True
            case "newline" if not nesting:
                at = lexeme.start()
                if closed_stray:
                    end, closed_stray = at, False
                opens_body = without_comments(text[line_start(text, at) : at]).rstrip()[-1:] == ":"
                if opens_body or not _may_continue(text, lexeme.end(), depth):
                    break
    return len(text) if closed_stray else end


def _may_continue(text: str, offset: int, depth: int) -> bool:
    following = next_code(text, offset)
    if following is None or STATEMENT_ONLY.match(text, following.end()):
        return False
    return len(following[1]) > depth or text[following.end()] in CLOSERS
