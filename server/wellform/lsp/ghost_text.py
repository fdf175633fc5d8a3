"""Ghost text as a way of typing: it steps over closers, and leaves indenting to the Tab key."""

import re
from functools import partial
from typing import NamedTuple

from wellform.core.candidates import Suggestion
from wellform.core.text import Edit, indent_of, line_end, line_start
from wellform.lsp.documents import Document
from wellform.python.cursor import closers

_CLOSERS = re.compile(r"""[)\]}'"]*""")
_ALLOWS_CLOSING = re.compile(r"""[\s)\]}'",:;.=]|\Z""")
"""Editors add no closer right before other code, which the pair is more likely to go around."""


class Insertion(NamedTuple):
    edit: Edit
    closers: str
    """What an editor that closes pairs would have put after the cursor."""


def pending_closers(text: str, cursor: int) -> str:
    """The closers that end the cursor's line. A suggestion may go on past them."""
    return closers.pending(*_halves(text, cursor))


def insertion(text: str, suggestion: Suggestion) -> Insertion | None:
    """Narrow the edit to the closers that it steps over. None if it would add nothing."""
    edit = suggestion.edit
    typing = partial(closers.typing, _halves(text, edit.start)[0])
    typed = typing(edit.text)
    if _CLOSERS.fullmatch(text, edit.start, edit.end):
        count, own = min(typed.stepped_over, edit.end - edit.start), edit.text
        # Nothing would show that the text ends by stepping over a closer, so it stops before it.
        while count and not suggestion.next_part and typing(own[:-1]).stepped_over < count:
            count, own = count - 1, own[:-1]
        edit = Edit(edit.start, edit.start + count, own)
    if edit.text == text[edit.start : edit.end]:
        return None
    closes = suggestion.candidate.is_unfinished and _ALLOWS_CLOSING.match(text, edit.end)
    return Insertion(edit, typed.added if closes else "")


def tab_should_indent(document: Document, cursor: int) -> bool:
    """Whether the cursor is before a line's code, or on an empty line that was just dedented."""
    text = document.snapshot.text
    before, after = _halves(text, cursor)
    if before.strip():
        return False
    if after.strip():
        return not closers.pending(before, after)
    if (
        not document.is_being_indented
        or document.typed_line != document.snapshot.point(cursor).line
    ):
        return False
    above = text[:cursor].rstrip().rpartition("\n")[2]
    if above.endswith(":"):
        return len(before) <= len(indent_of(above))
    return len(before) < len(indent_of(above))


def _halves(text: str, cursor: int) -> tuple[str, str]:
    return text[line_start(text, cursor) : cursor], text[cursor : line_end(text, cursor)]
