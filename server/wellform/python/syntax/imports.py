"""Import statements as text: which ones an edit adds, and where a new one goes."""

import re
from collections.abc import Iterable

from wellform.core.text import Edit, apply_edits, line_end, line_start
from wellform.python.syntax.lines import DEFINITIONS, Line, line_from, logical_lines


def added_imports(text: str, edits: Iterable[Edit]) -> list[str] | None:
    """List the import statements that `edits` add; None if they change anything but imports."""
    old, new = logical_lines(text), logical_lines(apply_edits(text, edits))
    before = [(line.indent, line.code) for line in old if not line.is_import]
    after = [(line.indent, line.code) for line in new if not line.is_import]
    known = {line.code for line in old}
    added = (_without(known, line.code) for line in new if line.code not in known)
    return list(added) if before == after else None


def _without(known: Iterable[str], statement: str) -> str:
    """Of a `from` import that has been given more names, keep only those."""
    head, names = _from_import(statement)
    old = {name for other, own in map(_from_import, known) if other == head for name in own}
    new = [name for name in names if name not in old]
    return f"{head} import {', '.join(new)}" if old and new else statement


def _from_import(statement: str) -> tuple[str, list[str]]:
    parts = re.fullmatch(r"(from \S+) import\b(.*)", re.sub("#.*", "", statement), re.DOTALL)
    return (parts[1], re.findall(r"\w+(?: as \w+)?", parts[2])) if parts else ("", [])


def is_used(statement: str, code: str) -> bool:
    """Whether `code` may rely on an import statement."""
    bound = set(re.findall(r"\w+", statement.partition("import ")[2])) - {"as"}
    return not bound or not bound.isdisjoint(re.findall(r"(?<![\w.])\w+", code))


def import_offset(text: str, lines: Iterable[Line], limit: int) -> int:
    """Where an import goes: below the shebang, the docstring and `__future__`, up to `limit`."""
    offset = 0
    for index, line in enumerate(lines):
        if not (index == 0 and line.is_string) and not line.code.startswith("from __future__ "):
            if line.is_import:
                return line.start
            limit = line.start
            break
        offset = line_end(text, line.end) + 1
    # Comments that touch the first statement are about it, unless they are about the file.
    while (above := line_start(text, limit - 1)) >= offset and limit > 0:
        comment = text[above:limit]
        if not comment.startswith("#") or re.match(r"#!|#.*coding[:=]", comment):
            break
        limit = above
    return limit


def gap_below_imports(text: str, offset: int) -> str:
    """The blank lines that belong between new imports and the code at `offset`."""
    first = line_from(text, offset)
    if first and first.is_import and first.start == offset:
        return ""
    return "\n\n" if first and first.keyword in (*DEFINITIONS, "@") else "\n"
