"""Find a file's functions without parsing it, and replace their bodies with stubs."""

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from wellform.core.text import Edit, apply_edits
from wellform.python.facts import Facts
from wellform.python.syntax.grammar import compiles, parse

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
_HAS_OUTSIDE_EFFECTS = re.compile(
    r"\bimport\s|(?:^|[:;])[ \t]*global\s|__getattr|setattr\(|__dict__", re.MULTILINE
)


@dataclass(frozen=True)
class FunctionText:
    """Text that looks like an outermost function or a method. It may be inside a string."""

    start: int
    text: str
    header: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def program(self) -> str:
        return _as_a_program(self.text)


def functions(text: str) -> Iterator[FunctionText]:
    for match in _FUNCTION.finditer(text):
        yield FunctionText(match.start("function"), match["function"], match["header"])


def all_functions(text: str) -> Iterator[FunctionText]:
    """Also one on the first line."""
    return (replace(each, start=each.start - 1) for each in functions(f"\n{text}"))


def without_bodies(text: str, of: Iterable[FunctionText], facts: Facts) -> str:
    """Replace the functions `of` with stubs. Every line keeps its number."""
    stubs = (
        Edit(each.start, each.end, facts.lasting(_stub, each.text, each.header)) for each in of
    )
    return apply_edits(text, stubs)


def _as_a_program(function: str) -> str:
    return f"if 1:\n{function}" if function[0].isspace() else function


def _stub(function: str, header: str) -> str:
    """Shrink `function` to one line that sets the same attributes, unless it has other effects."""
    program = _as_a_program(function)
    if _HAS_OUTSIDE_EFFECTS.search(function) or not compiles(program):
        return function
    targets = dict.fromkeys(
        f"self.{node.attr} = "
        for node in ast.walk(parse(program))
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
    )
    body = "".join(targets) + "self._" if targets else "..."
    return f"{header}(self): {body}" + "\n" * function.count("\n")
