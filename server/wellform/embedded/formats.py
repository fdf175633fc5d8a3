"""The fields of Python's two kinds of format string: `"%s" % x` and `"{}".format(x)`."""

import re
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

_PERCENT = re.compile(
    r"%(?:\((?P<key>[^)]*)\))?(?P<layout>[-#0 +]*\d*(?:\.\d+)?)(?P<type>.?)", re.DOTALL
)
_BRACES = re.compile(
    r"""
      \{\{ | \}\}
    | \{ (?P<key> [^{}.\[!:]* ) (?P<part> [^{}!:]* ) (?: !(?P<conversion> . ) )?
        (?: :(?P<spec> (?: [^{}] | \{[^{}]*\} )* ) )? \}
    | [{}]
    """,
    re.VERBOSE,
)


class FormatField(NamedTuple):
    start: int
    end: int
    key: int | str | None
    """Its argument's position or keyword. None for `%%`, `{{` and `}}`, and empty for a stray."""
    conversion: str = ""
    """The letter that says how the value is shown, as in `%d`, `{:d}` and `{!r}`."""
    has_layout: bool = False
    """It has a width, a precision or the like."""
    takes_part: bool = False
    """It shows an attribute or an item of its argument."""


def percent_fields(form: str) -> Iterator[FormatField]:
    positions = count()
    for field in _PERCENT.finditer(form):
        if field[0] == "%%":
            yield FormatField(*field.span(), None)
        else:
            key = next(positions) if field["key"] is None else field["key"]
            yield FormatField(*field.span(), key, field["type"] or "%", bool(field["layout"]))


def brace_fields(form: str) -> Iterator[FormatField]:
    positions = count()
    for field in _BRACES.finditer(form):
        if (name := field["key"]) is None:
            yield FormatField(*field.span(), None if len(field[0]) == 2 else "")
            continue
        key = int(name) if name.isdecimal() else name or next(positions)
        conversion, spec = field["conversion"], field["spec"] or ""
        has_layout = bool(spec) and (bool(conversion) or spec != "d")
        yield FormatField(
            *field.span(), key, conversion or spec[-1:], has_layout, bool(field["part"])
        )
