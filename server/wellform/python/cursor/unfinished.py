"""Text that stops before the end of its statement."""

import re

from wellform.python.cursor.place import Place
from wellform.python.syntax.lexer import ending

_WORD = re.compile(r"\w+")
_BEFORE_A_SPACE = re.compile(
    r"(?:\b(?:and|as|assert|async|await|class|def|del|elif|for|from|if|import|in|is|not|or|raise"
    r"|return|while|with)|\s[-+=!<>]?=)\Z"
)


def closed(place: Place, text: str) -> str | None:
    """As much of the text as can be made a statement by closing what is open."""
    for end in sorted({len(text), *(word.end() for word in _WORD.finditer(text))})[::-1]:
        left = ending(place.around.typed + (head := text[:end].rstrip()))
        closers = (left.closers[:count] for count in range(len(left.closers) + 1))
        options = (f"{head}{left.quote}{each}{end}" for each in closers for end in ("", ":"))
        if whole := next(filter(place.fit.complete, options), None):
            return whole
    return None


def pause(place: Place, text: str, length: int) -> int:
    """The length of a start of the text, with the space after it if only that can follow."""
    head = place.around.typed + text[:length]
    needs_space = _BEFORE_A_SPACE.search(head) and not ending(head).in_prose
    return length + 1 if needs_space and text.startswith(" ", length) else length
