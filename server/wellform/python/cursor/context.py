"""The part of a file that a model reads."""

import re
from collections.abc import Sequence

from wellform.python.cursor.surroundings import Surroundings
from wellform.python.syntax.lines import Line

_SHEBANG = "#!/usr/bin/env python3\n"


def excerpt(before: str, around: Surroundings, size: int) -> str:
    """The end of `before`, after the imports and enclosing headers that fall outside it.

    The window starts at the first statement after a multiple of a fixed step. So it stays put
    while the user types, and the model's cache with it.
    """
    if len(before) <= size:
        # With no code above the statement, nothing else tells a model which language this is.
        return before if around.above else _SHEBANG + before
    anchor = last_step(len(before), size) - _step(size)
    starts = (line.start for line in around.above if line.start >= anchor)
    start = next(starts, max(around.start, anchor))
    headers = [line for line in around.chain if line.start < start]
    top_level = (line for line in around.above if line.start < start and line.depth == 0)
    imports = [line for line in top_level if line.is_import]
    return _joined(imports, size // 8) + _joined(headers, size // 4) + before[start:]


def last_step(offset: int, size: int) -> int:
    """Round `offset` down to the last multiple of the window's step before it."""
    return max(offset - 1, 0) // _step(size) * _step(size)


def _step(size: int) -> int:
    return max(size * 3 // 8, 1)


def _joined(lines: Sequence[Line], size: int) -> str:
    """Join as many of `lines` as fit in `size` characters, each on one line."""
    text = ""
    for line in lines:
        piece = line.indent + (line.code if "#" in line.code else re.sub(r"\n\s*", " ", line.code))
        if len(text) + len(piece) < size:
            text += piece + "\n"
    return text
