"""Ranked suggestions, laid out for a person at a terminal."""

from collections.abc import Iterable
from textwrap import dedent, indent

from wellform.cli.terminal import printable
from wellform.core.text import Edit, line_end, line_start


def entry(rank: int, verdict: str, text: str, edit: Edit, notes: Iterable[str]) -> str:
    """Shows the whole lines that `edit` leaves in `text`."""
    typed = text[line_start(text, edit.start) : edit.start]
    code = dedent(typed + edit.text + text[edit.end : line_end(text, edit.end)]).strip("\n")
    lines = [f"{rank}. {verdict}", indent(code, "       ")]
    lines += (f"   - {printable(note)}" for note in notes)
    return printable("\n".join(lines), keep="\n\t")
