"""Whether text fits at a cursor, judged on a few lines that stand for the whole file."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property

from wellform.core.text import indent_of
from wellform.python.cursor.surroundings import Surroundings
from wellform.python.syntax.grammar import parses, syntax_error, viable_prefix
from wellform.python.syntax.lexer import CLOSERS, ending, without_comments
from wellform.python.syntax.lines import BARE_HEADERS, CLAUSES, DEFINITIONS, keyword_of

# These depend on code that the skeleton leaves out. The check of the whole file decides them.
_NEEDS_WHOLE_FILE = re.compile("nonlocal|__future__")
_FIRST_LEXEME = re.compile(r"\w+|\S")
_OPENINGS = ("\n", "#", "@", "async", *BARE_HEADERS)
_JUMP = re.compile(r"([ \t]+)(?:return|raise|break|continue)\W")
_GLUED = re.compile(r"\w\w")


class Fit:
    def __init__(self, around: Surroundings, *, final: bool) -> None:
        self._around = around
        self._final = final
        self._known: dict[str, bool] = {}

    def viable(self, text: str) -> bool:
        """Whether `text` can be continued."""
        return viable_prefix(self._around.skeleton + self._around.typed + text)

    def lacks_header(self, text: str) -> bool:
        """Whether the lines below need a header here, and `text` can no longer become one."""
        around = self._around
        line = around.typed + text
        if not around.below or around.tail.strip() or around.below.depth <= len(indent_of(line)):
            return False
        code = line.lstrip(" \t")
        may_open = any(word.startswith(code) or code.startswith(word) for word in _OPENINGS)
        return not may_open and bool(self._next_line)

    def makes_dead_code(self, text: str) -> bool:
        """Whether `text` brings in a jump, such as `return`, that the next line would follow."""
        around = self._around
        jump = _JUMP.match(around.typed + text)
        is_line_empty = around.blank and not around.tail.strip()
        return bool(jump and is_line_empty and around.below and around.below.indent == jump[1])

    def complete(self, text: str) -> bool:
        """Whether `text` can end here, with the code after the cursor still in its place."""
        if text not in self._known:
            self._known[text] = self._complete(text)
        return self._known[text]

    def statement_ends(self, text: str) -> Iterator[str]:
        """Yield the `complete` prefixes of `text` that stop at a line end, longest first."""
        cuts = [newline.start() for newline in re.finditer("\n", text)]
        first_dead = bisect_left(cuts, True, key=lambda cut: not self.viable(text[:cut]))
        heads = dict.fromkeys(text[:cut].rstrip() for cut in reversed(cuts[:first_dead]))
        return filter(self.complete, heads)

    def with_closers(self, text: str) -> str | None:
        """Complete `text` by closing what the user left open; None if that is not all it lacks."""
        typed = self._around.typed
        opened, left = ending(typed), ending(typed + text)
        is_needed = (opened.quote or opened.closers) and (left.quote or left.closers)
        if self._final or self._around.tail.strip() or not (is_needed and text.strip()):
            return None
        return closed if self.complete(closed := text + left.quote + left.closers) else None

    def before_tail(self, text: str) -> str | None:
        """Cut `text` where it starts to repeat the code after the cursor; None if it never does."""
        opening = _FIRST_LEXEME.search(self._around.tail)
        if opening is None:
            return None
        marks = (opening[0], *CLOSERS)
        spaced = self._around.tail[0].isspace()
        for cut in range(len(text)):
            if text.startswith(marks, cut):
                head = text[:cut].rstrip() if spaced else text[:cut]
                if self.complete(head):
                    return head
        return None

    def after_echo(self, text: str) -> str | None:
        """Strip a repeat of the typed code from `text`; None unless the rest is `complete`."""
        typed = self._around.typed.lstrip()
        starts = [0] if self.complete(text) else [w.start() for w in re.finditer(r"\b\w", typed)]
        for echo in (typed[start:] for start in starts):
            rest = text.removeprefix(echo)
            if rest != text and not echo.isidentifier() and rest.strip() and self.complete(rest):
                return rest
        return None

    def _complete(self, text: str) -> bool:
        around = self._around
        written = around.typed + text
        if text and around.rest_of_line:
            swallows = ending(written).in_comment and not ending(around.typed).in_comment
            if swallows or _GLUED.fullmatch(text[-1] + around.tail[0]):
                return False
        closed = self._closed(written + around.tail)
        if closed is None or not viable_prefix(around.skeleton + closed + self._next_line):
            return False
        scoped = around.scopes + closed
        error = syntax_error(scoped) if parses(scoped) else None
        return error is None or bool(_NEEDS_WHOLE_FILE.search(error.msg))

    def _closed(self, statements: str) -> str | None:
        """Give a last header a stub body; None if `statements` are unfinished in another way."""
        code = without_comments(statements).rstrip()
        state = ending(code)
        if state.closers or state.quote or code.endswith("\\"):
            return None
        last = code[state.line_start :]
        indent, keyword = indent_of(last), keyword_of(last.lstrip())
        below = self._around.below
        if keyword == "@" and not (below and below.keyword in (*DEFINITIONS, "@")):
            return None
        if code.endswith(":") and not (below and below.depth > len(indent)):
            if self._final:
                return None
            code += f"\n{indent} {'case 0: pass' if keyword == 'match' else 'pass'}"
            if keyword == "try" and not (below and below.keyword in CLAUSES):
                code += f"\n{indent}finally: pass"
        return code + "\n"

    @cached_property
    def _next_line(self) -> str:
        """A stub for the line below; empty if that line is an error whatever is written here."""
        around = self._around
        below = around.below
        if below is None:
            line = "pass\n"
        elif below.keyword in (*CLAUSES, "case"):
            line = f"{below.indent}{BARE_HEADERS[below.keyword]}\n"
        else:
            stand_in = "def _():" if below.keyword in (*DEFINITIONS, "@") else "pass"
            line = f"{below.indent}{stand_in}\n"
        possible = (viable_prefix(around.skeleton + own + line) for own in self._stand_ins())
        return line if any(possible) else ""

    def _stand_ins(self) -> Iterator[str]:
        """Yield a minimal example of each form that the cursor's statement can take."""
        around = self._around
        code, indent = around.current.code, around.current.indent
        if around.blank:
            yield ""
            yield f"{indent} pass\n"
            if around.below:
                yield f"{around.below.indent}pass\n"
        if around.current.keyword not in BARE_HEADERS:
            yield f"{indent}pass\n"
        for keyword, header in BARE_HEADERS.items():
            if keyword == around.current.keyword or keyword.startswith(code):
                yield f"{indent}{header}\n"
                yield f"{indent}{header} pass\n"
