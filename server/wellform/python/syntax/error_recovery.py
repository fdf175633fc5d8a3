"""Make a broken file compile, so that the rest of it can be checked.

Every line keeps its number, and every healthy line its columns. The result is only ever analysed.
"""

import ast
import keyword
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial

from wellform.core.text import Edit, Snapshot, apply_edits
from wellform.python.syntax.grammar import parse, statements, syntax_error
from wellform.python.syntax.lexer import LEXEME
from wellform.python.syntax.lines import (
    BARE_HEADERS,
    CLAUSES,
    DEFINITIONS,
    FUNCTIONS,
    HANDLERS,
    Line,
    logical_lines,
    parses_alone,
)

_MAX_ROUNDS = 25
_BINDABLE = re.compile(r"(?<![\w.])[^\W\d]\w*\b(?![.(])")


class Fault(Enum):
    BROKEN = auto()
    UNFINISHED = auto()
    """A header without its body, or a `try` without a handler."""


@dataclass(frozen=True)
class Patch:
    line: int
    fault: Fault


@dataclass(frozen=True)
class Recovered:
    text: str
    patches: frozenset[Patch]


_Fixes = Iterator[tuple[Line, str]]


def recover(text: str) -> Recovered | None:
    """Patch `text` until it compiles; None if it is too far from Python."""
    if syntax_error(text) is None:
        return Recovered(text, frozenset())
    patches: set[Patch] = set()
    lines = logical_lines(text)

    def run(fixer: Callable[[Sequence[Line]], _Fixes], fault: Fault) -> None:
        nonlocal text, lines
        if fixes := list(fixer(lines)):
            patches.update(Patch(text.count("\n", 0, line.start) + 1, fault) for line, _ in fixes)
            text = apply_edits(text, (_replace(line, new) for line, new in fixes))
            lines = logical_lines(text)

    for _ in range(_MAX_ROUNDS):
        run(_malformed_lines, Fault.BROKEN)
        run(_misplaced_lines, Fault.BROKEN)
        run(_misplaced_cases, Fault.BROKEN)
        run(_missing_handlers, Fault.UNFINISHED)
        run(_missing_bodies, Fault.UNFINISHED)
        error = syntax_error(text)
        if error is None:
            return Recovered(text, frozenset(patches))
        snapshot = Snapshot(text)
        offending = snapshot.line(min(error.lineno or 1, snapshot.line_count))
        if not offending.strip():
            break
        run(partial(_line_at, snapshot, error.lineno or 1), Fault.BROKEN)
    return None


def parse_healthy(text: str) -> ast.Module:
    """Parse `text`, leaving out broken top-level statements and broken class members."""
    try:
        return parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        recovered = recover(text) or Recovered("", frozenset())
    module = parse(recovered.text)
    for node in statements(module):
        if isinstance(node, ast.Module | ast.ClassDef):
            node.body = [
                n for n in node.body if Patch(n.lineno, Fault.BROKEN) not in recovered.patches
            ]
    return module


def _replace(line: Line, new: str) -> Edit:
    return Edit(line.start, line.end, new + "\n" * (line.code.count("\n") - new.count("\n")))


def _with_next(lines: Sequence[Line]) -> Iterator[tuple[Line, Line]]:
    return zip(lines, [*lines[1:], Line(0, "", "")], strict=False)


def _stand_in(line: Line, *, header: bool) -> str:
    """Make code that binds the names that `line` may have bound, so they do not look undefined."""
    code = LEXEME.sub(lambda lexeme: lexeme[0] if lexeme["opener"] else " ", line.code)
    names = [name for name in dict.fromkeys(_BINDABLE.findall(code)) if _is_name(name)]
    bindings = f"[{', '.join(f'{name} := 0' for name in names)}]"
    if line.keyword in DEFINITIONS:
        title = next(filter(_is_name, re.findall(r"\w+", code)), "_")
        parameters = f"({', '.join(names)})" if line.keyword in FUNCTIONS else ""
        return f"{line.keyword} {title}{parameters}:" + ("" if header else " pass")
    if not header:
        return bindings
    return f"{'while' if line.keyword in ('for', 'while') else 'if'} {bindings}:"


def _is_name(word: str) -> bool:
    return word.isidentifier() and not keyword.iskeyword(word) and word != "__debug__"


def _malformed_lines(lines: Sequence[Line]) -> _Fixes:
    for line, following in _with_next(lines):
        if line.keyword == "@" and following.keyword not in (*DEFINITIONS, "@"):
            yield line, line.indent + "pass"
        elif parses_alone(line.code):
            continue
        elif line.keyword in (*CLAUSES, "try", "match", "case"):
            yield line, line.indent + BARE_HEADERS[line.keyword]
        else:
            header = following.depth > line.depth and (
                line.keyword in BARE_HEADERS or line.code.endswith(":")
            )
            yield line, line.indent + _stand_in(line, header=header)


def _misplaced_lines(lines: Sequence[Line]) -> _Fixes:
    """Blank the lines whose indentation belongs to no open block."""
    blocks, after_header = [""], False
    for line, following in _with_next(lines):
        strayed_left = (
            not line.is_header
            and following.depth > line.depth
            and (following.indent in blocks or (after_header and line.depth <= len(blocks[-1])))
        )
        strayed_right = (
            after_header and not line.is_header and len(blocks[-1]) < following.depth < line.depth
        )
        if (
            strayed_left
            or strayed_right
            or not (line.indent in blocks or (after_header and line.indent.startswith(blocks[-1])))
        ):
            yield line, ""
            continue
        if line.indent in blocks:
            del blocks[blocks.index(line.indent) :]
        blocks.append(line.indent)
        after_header = line.is_header


def _misplaced_cases(lines: Sequence[Line]) -> _Fixes:
    """Only a `case` can stand right under a `match`, and it can stand nowhere else."""
    headers: list[Line] = []
    for line, following in _with_next(lines):
        while headers and headers[-1].depth >= line.depth:
            headers.pop()
        is_in_match = bool(headers) and headers[-1].keyword == "match"
        has_body = following.depth > line.depth
        if is_in_match and line.keyword != "case":
            yield line, f"{line.indent}case 0:{'' if has_body else ' pass'}"
        elif line.keyword == "case" and not is_in_match:
            yield line, line.indent + _stand_in(line, header=has_body)
        if has_body:
            headers.append(line)


def _missing_handlers(lines: Sequence[Line]) -> _Fixes:
    for index, line in enumerate(lines):
        if line.keyword == "try":
            below = (lines[later] for later in range(index + 1, len(lines)))
            sibling = next((other for other in below if other.depth <= line.depth), None)
            if not (sibling and sibling.depth == line.depth and sibling.keyword in HANDLERS):
                yield line, line.indent + line.code.replace("try", "if 1", 1)


def _missing_bodies(lines: Sequence[Line]) -> _Fixes:
    for line, following in _with_next(lines):
        if line.is_header and following.depth <= line.depth:
            code = line.code
            if line.keyword == "match":
                code = code.replace("match", "while", 1)
            yield line, f"{line.indent}{code} pass"


def _line_at(snapshot: Snapshot, number: int, lines: Sequence[Line]) -> _Fixes:
    """Replace a line that only the compiler rejects: an orphaned `else` or a stray `return`."""
    for line in reversed(lines):
        if snapshot.point(line.start).line <= number:
            yield line, line.indent + _stand_in(line, header=line.is_header)
            return
