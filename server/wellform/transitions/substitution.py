"""Quoted names, strings and lists become `var_i` and `lst_i`, in a sentence and in its code."""

import ast
import re
import warnings
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from wellform.transitions.grammar import GRAMMAR

PLACEHOLDERS = tuple(f"{kind}_{index}" for kind in ("var", "lst") for index in range(12))

QUOTATION = re.compile(
    r"""`[^`]+`
    | (?<!\w) [bru]? (['"]) (?: \\. | (?!\1). | (?<=\w)'(?=\w) )*? \1 (?!\w)
    | \b (?:var|lst)_\d+ \b  # a name of the user's that would be taken for a placeholder
    """,
    re.VERBOSE,
)

_WORD = re.compile(r"\d+\.\d+|\w+|\S")
_COLLECTIONS = (ast.List, ast.Tuple, ast.Set, ast.Dict)
_MAX_EXPRESSION = 400
# In a sentence these are far likelier to be part of a pattern or a path than escapes.
_LITERAL_BACKSLASH = re.compile(r"(?<!\\)\\[^\\ntrxu0'\"]")


def parse(code: str) -> ast.Module | None:
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(code)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return None


@dataclass(frozen=True)
class Quotation:
    source: str
    """The text as it was written, with its quote marks."""

    @cached_property
    def text(self) -> str:
        """The quotation read as a name or a string."""
        inner = self.source.strip("`").strip() or self.source.strip("`")
        if not (match := re.fullmatch(r"""[bru]?(['"])(.*)\1""", inner)):
            return inner
        literal = None if _LITERAL_BACKSLASH.search(inner) else _expression(inner)
        if isinstance(literal, ast.Constant) and isinstance(literal.value, str):
            return literal.value
        return match[2]

    @cached_property
    def expression(self) -> ast.expr | None:
        """The quotation read as an expression, or None if it is not one."""
        is_bytes = self.source.lstrip("`").startswith(("b'", 'b"'))
        return _expression(self.source.strip("`") if is_bytes else self.text.strip())


@dataclass(frozen=True)
class Sentence:
    words: tuple[str, ...]
    quotations: Mapping[str, Quotation]
    """The quotation that each placeholder stands for."""

    @classmethod
    def of(cls, intent: str, *, substitute: bool = True) -> Self:
        words, done = [], 0
        quotations: dict[str, Quotation] = {}
        for match in QUOTATION.finditer(intent) if substitute else ():
            quotation = Quotation(match[0])
            if placeholder := _placeholder(quotation, quotations):
                quotations.setdefault(placeholder, quotation)
                words += [*_WORD.findall(intent[done : match.start()]), placeholder]
                done = match.end()
        return cls((*words, *_WORD.findall(intent[done:])), quotations)

    def abstracted(self, tree: ast.Module) -> ast.Module:
        """Return a copy of `tree` with placeholders in place of what the sentence quotes."""
        abstract = deepcopy(tree)
        _Abstraction(self.quotations).visit(abstract)
        return abstract


class _Abstraction(ast.NodeTransformer):
    def __init__(self, quotations: Mapping[str, Quotation]) -> None:
        self._texts = {each.text: name for name, each in quotations.items()}
        expressions = {name: q.expression for name, q in quotations.items() if q.expression}
        self._kinds = tuple(map(type, expressions.values()))
        self._codes = {ast.unparse(each): name for name, each in expressions.items()}

    def visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            return ast.Constant(self._texts.get(node.value, node.value))
        if isinstance(node, self._kinds) and (name := self._codes.get(ast.unparse(node))):
            return ast.Name(name, ast.Load())
        for field in GRAMMAR[type(node).__name__].fields:
            if field.type == "identifier":
                value = getattr(node, field.name)
                names = [self._texts.get(n, n) for n in (value if field.starred else [value])]
                setattr(node, field.name, names if field.starred else names[0])
        return self.generic_visit(node)


def _placeholder(quotation: Quotation, known: Mapping[str, Quotation]) -> str | None:
    """Return the placeholder that this text has already, or else the next free one."""
    is_list = isinstance(quotation.expression, _COLLECTIONS) and quotation.text[0] in "[({"
    for name in PLACEHOLDERS:
        if name.startswith("lst") == is_list and known.get(name, quotation).text == quotation.text:
            return name
    return None


def _expression(code: str) -> ast.expr | None:
    match len(code) <= _MAX_EXPRESSION and parse(code):
        case ast.Module(body=[ast.Expr(value)]):
            return value
    return None
