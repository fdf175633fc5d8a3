"""A unified diff that `git apply` and `patch -p1` turn into exactly the fixed bytes."""

import difflib
import io
import os
import re
from pathlib import Path

_NO_NEWLINE = b"\n\\ No newline at end of file\n"
_NEEDS_QUOTES = re.compile(rb'[\x00-\x1f\x7f-\xff"\\]|(?<=#)#')
"""As in Git, and also `##`, which starts a command in a CI runner's log."""


def patch(path: Path, old: bytes, new: bytes) -> bytes:
    # Neither tool follows a link or leaves its folder, and both end lines at LF only.
    target, here = path.resolve(), Path.cwd()
    name = target.relative_to(here if target.is_relative_to(here) else target.anchor).as_posix()
    sides = io.BytesIO(old).readlines(), io.BytesIO(new).readlines()
    lines = difflib.diff_bytes(difflib.unified_diff, *sides, _label("a", name), _label("b", name))
    return b"".join(line if line.endswith(b"\n") else line + _NO_NEWLINE for line in lines)


def _label(side: str, name: str) -> bytes:
    """Write a file name for the diff header, quoted as Git does."""
    label = os.fsencode(f"{side}/{name}")
    if _NEEDS_QUOTES.search(label):
        return b'"%s"' % _NEEDS_QUOTES.sub(lambda match: b"\\%03o" % ord(match[0]), label)
    return label + b"\t" if b" " in label else label
