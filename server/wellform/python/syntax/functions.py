"""A file without the bodies of its far-off functions, so that its length slows no request."""

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from wellform.core.errors import SourceError
from wellform.core.text import Edit, apply_edits
from wellform.python.cursor.outline import definition_after, definition_before, outline
from wellform.python.syntax.grammar import parse, syntax_error

_HORIZON = 4
"""This many reaches further out, only the outline is kept."""
_FUNCTION = re.compile(
    r"""
    \n (?P<function>
        (?P<header> (?P<indent> [ \t]*+ ) (?:async[ ])? def[ ][^\s(\[]+ ) .*+
        (?:
            \n [ \t\f\n]*?
            (?: (?<=[\n\f]) (?P=indent) [ \t)]  # a deeper line, or the end of the parameters
              | \# (?! .*(?:"{3}|'{3}) )        # a comment, unless it may be the end of a string
            ) .*+
        )*+
    )""",
    re.VERBOSE,
)
_REACHES_OUT = re.compile(
    r"\bimport\s|(?:^|[:;])[ \t]*global\s|__getattr|setattr\(|__dict__", re.MULTILINE
)


@dataclass(frozen=True)
class Function:
    """Text that looks like an outermost function or a method. It may be inside a string."""

    start: int
    text: str
    header: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def functions(text: str) -> Iterator[Function]:
    for match in _FUNCTION.finditer(text):
        yield Function(match.start("function"), match["function"], match["header"])


def without_bodies(text: str, of: Iterable[Function]) -> str:
    """Every line keeps its number."""
    stubs = (Edit(each.start, each.end, _stub(each.text, each.header)) for each in of)
    return apply_edits(text, stubs)


def abridged(text: str, offset: int, reach: int) -> str:
    """Code within `reach` characters of `offset` stays as it is."""
    # In steps, so that the text above the cursor, and the model's cache, seldom change.
    first, last = (offset // reach - 1) * reach, offset + reach
    # The top of the file says where an import goes, and often sets up what the rest uses.
    top = definition_after(text, definition_after(text, 0))
    start = definition_before(text, first - _HORIZON * reach)
    end = definition_after(text, max(last + _HORIZON * reach, top - 1))

    def stubbed(begin: int, until: int) -> str:
        part = text[begin:until]
        far = (f for f in functions(part) if begin + f.end < first or last < begin + f.start)
        return without_bodies(part, far)

    if start <= top:
        return stubbed(0, end) + outline(text[end:])
    return stubbed(0, top) + outline(text[top:start]) + stubbed(start, end) + outline(text[end:])


@lru_cache(maxsize=8192)
def _stub(function: str, header: str) -> str:
    """One line that defines the same name and the same attributes, if that is all that shows."""
    program = "if 1:\n" * function[0].isspace() + function
    try:
        if _REACHES_OUT.search(function) or syntax_error(program):
            return function
    except SourceError:  # the check of the whole file reports it, with the right line
        return function
    targets = dict.fromkeys(
        f"self.{node.attr} = "
        for node in ast.walk(parse(program))
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
    )
    body = "".join(targets) + "self._" if targets else "..."
    return f"{header}(self): {body}" + "\n" * function.count("\n")
