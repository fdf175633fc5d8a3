"""Reindent code without touching the inside of strings."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from wellform.core.text import Edit, apply_edits
from wellform.python.syntax.lexer import outside_strings
from wellform.python.syntax.lines import Line, logical_lines

_BLOCK_OPENING = re.compile(
    r"^([ \t]*)(?:def|class|if|for|while|with|try|async)\b.*:\n+\1([ \t]+)", re.MULTILINE
)
_LINE_OPENING = re.compile(r"(?<=\n)[ \t]*(?=\S)|\A[ \t]*(?=\S)")


def indent_unit(text: str) -> str | None:
    """Detect one level of indentation in `text`; None if it has no indented block."""
    units = Counter(match[2] for match in islice(_BLOCK_OPENING.finditer(text), 50))
    return units.most_common(1)[0][0] if units else None


def moved(block: str, indent: str) -> str:
    """Shift `block` so that its first statement is at `indent`."""
    lines = logical_lines(block)
    if not lines:
        return block
    old = lines[0].indent
    indents = [
        indent + line.indent[len(old) :] if line.depth >= len(old) else line.indent
        for line in lines
    ]
    return _reindented(block, lines, indents)


def with_indent_unit(code: str, outer: Sequence[str], unit: str) -> str:
    """Indent each block that `code` opens by one `unit`. `outer` has the indents already open."""
    levels = [(indent, indent) for indent in outer]
    lines, indents = logical_lines(code), []
    for line in lines:
        while len(levels) > 1 and len(levels[-1][0]) > line.depth:
            levels.pop()
        if len(levels[-1][0]) < line.depth:
            levels.append((line.indent, levels[-1][1] + unit))
        indents.append(levels[-1][1])
    return _reindented(code, lines, indents)


def _reindented(text: str, lines: Sequence[Line], indents: Sequence[str]) -> str:
    """Continuation lines move with their statement, and comments with the next one."""
    edits, index = [], 0
    for opening in outside_strings(_LINE_OPENING, text) if lines else ():
        while index + 1 < len(lines) and opening.start() > lines[index].end:
            index += 1
        old = lines[index].indent
        if opening[0].startswith(old):
            edits.append(Edit(opening.start(), opening.start() + len(old), indents[index]))
    return apply_edits(text, edits)
