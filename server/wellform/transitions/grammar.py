"""The running interpreter's ASDL grammar, which `ast` keeps in its docstrings."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

PRIMITIVES = frozenset({"identifier", "string", "int", "constant"})

# The signatures do not say that `{**a}` has no key, and `def f(*, a)` no default.
_WITH_HOLES = frozenset({"Dict.keys", "arguments.kw_defaults"})
_FIELD = re.compile(r"(\w+)([?*]*) (\w+)")


@dataclass(frozen=True)
class Field:
    name: str
    path: str
    """The name with its constructor, as in `Call.args`."""
    type: str
    starred: bool
    optional: bool
    """If it is starred as well, each of its items may be absent."""


@dataclass(frozen=True)
class Constructor:
    name: str
    type: str
    fields: tuple[Field, ...]
    signature: str

    @classmethod
    def parse(cls, signature: str) -> Self:
        """Parse a rule such as `expr = List(expr* elts, expr_context ctx)`."""
        kind, _, rule = signature.partition(" = ")
        name, _, listed = rule.partition("(")
        fields = []
        for field_type, marks, field in _FIELD.findall(listed):
            path = f"{name}.{field}"
            optional = "?" in marks or path in _WITH_HOLES
            fields.append(Field(field, path, field_type, "*" in marks, optional))
        return cls(name, kind, tuple(fields), signature)


def _signatures() -> Iterator[str]:
    for kind in ast.AST.__subclasses__():
        name, text = kind.__name__, kind.__doc__ or ""
        if getattr(ast, name, None) is kind and text.startswith((f"{name} = ", f"{name}(")):
            for rule in text.removeprefix(f"{name} = ").split("|"):
                yield f"{name} = {rule.strip()}"


GRAMMAR = {rule.name: rule for rule in map(Constructor.parse, _signatures())}
SIGNATURES = [rule.signature for rule in GRAMMAR.values()]
