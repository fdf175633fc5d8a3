"""Where the data of a finding goes into the text of another language, such as HTML or XPath."""

import ast
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

from wellform.core.text import Edit
from wellform.embedded.text import HOLE
from wellform.python.repairs.carriers import Carriers, Value, added
from wellform.python.repairs.trace import Place
from wellform.python.repairs.writing.literals import Splice, as_text, literal
from wellform.python.semantics.calls import last_name, string
from wellform.python.semantics.libraries.purposes import is_named_as_markup
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.reaching import uses
from wellform.python.semantics.source import UnsureError
from wellform.python.semantics.string_templates import Hole, template
from wellform.python.semantics.texts import is_str

_FILLS = frozenset({"format", "replace", "substitute", "safe_substitute"})
_KEEPS = frozenset({"dedent", "bytes", "_", "gettext"})


@dataclass(frozen=True)
class Insertion:
    """A value that holds the data and none of the program's own syntax."""

    source: ProjectFile
    hole: Hole
    string: ast.expr | None = None
    """The string that takes it in, if that is written around it."""
    before: str = ""
    after: str = ""
    """The text of that string on either side, as far as it is known."""

    @property
    def value(self) -> Value:
        return Place(self.source, self.hole.node)

    def as_text(self, code: str = "") -> str:
        """Its code, or `code` for the same value, put through `str` if the string did that."""
        source, node = self.value
        is_text = self.hole.conversion == "none" or is_str(source, node)
        return as_text(source, Splice(code or source.code(node), is_text), node)


class Insertions:
    def __init__(self, carriers: Carriers, syntax: str) -> None:
        """`syntax` is a pattern that finds the language's own text in a string."""
        self._carriers, self._syntax = carriers, re.compile(syntax)

    def of(self, text: Value) -> list[Insertion]:
        """If the program adds nothing to the data, the only one is `text` itself."""
        return list(self._within(Insertion(text.source, Hole(text.node, "none")), set()))

    def has_syntax(self, value: Value) -> bool:
        """Whether any text that `value` is computed from is in the language."""
        texts = (string(node) for _, node in self._carriers.slice(value))
        return any(text and self._syntax.search(text) for text in texts)

    def _within(self, outer: Insertion, seen: set[Value]) -> Iterator[Insertion]:
        carriers, value = self._carriers, outer.value
        if value in seen or not carriers.is_tainted(value):
            return
        seen.add(value)
        if not any(self._is_composed(value, each) for each in carriers.values(value)):
            yield outer
            return
        givers = (Insertion(file, Hole(node, "none")) for file, node in carriers.givers(value))
        for inner in list(givers) or self.pieces(value):
            yield from self._within(inner, seen)

    def _is_composed(self, text: Value, made: Value) -> bool:
        """Whether `text` is to be taken apart, given one of the expressions that make it.

        A string that is not in the language may have other uses, which an escape would spoil.
        """
        source, node = made
        if self._is_in_language(made):
            return True
        if source is not text.source or source.function(node) is not source.function(text.node):
            return False
        if made != text and isinstance(source.parent(node), ast.AugAssign):
            return True
        pieces = self.pieces(made)
        if not any(self._carriers.is_tainted(each.value) for each in pieces):
            return False
        is_written_out = pieces[0].string or isinstance(node, ast.BinOp | ast.JoinedStr)
        return bool(is_written_out) and (made == text or len(uses(source, node) or ()) == 1)

    def _is_in_language(self, made: Value, depth: int = 8) -> bool:
        """Whether it is a string with the program's own syntax, or a form that may have some."""
        carriers, pieces = self._carriers, self.pieces(made)
        texts = (string(made.node) or "", *(each.before + each.after for each in pieces))
        if any(map(self._syntax.search, texts)):
            return True
        own = [each.hole.node for each in pieces if not carriers.is_tainted(each.value)]
        is_a_form = pieces and not pieces[0].string and pieces[0].hole.node in own
        if own and len(own) < len(pieces) and (is_a_form or any(map(is_named_as_markup, own))):
            return True
        inner = (each for piece in pieces for each in carriers.values(piece.value))
        return depth > 0 and any(self._is_in_language(each, depth - 1) for each in inner)

    def pieces(self, value: Value) -> list[Insertion]:
        """The values that an expression puts into one text."""
        source, node = value
        with suppress(UnsureError):
            if (whole := template(source, node)).quote:
                cuts = (each.start() for each in re.finditer(HOLE, whole.text))
                return [
                    Insertion(source, hole, node, whole.text[:at], whole.text[at + 1 :])
                    for at, hole in zip(cuts, whole.holes, strict=True)
                ]
        return [Insertion(source, hole) for hole in self._loose_pieces(value)]

    def _loose_pieces(self, value: Value) -> list[Hole]:
        """The same for a string whose text cannot be read."""
        source, node = value
        match node:
            case ast.JoinedStr(parts):
                fields = (each for each in parts if isinstance(each, ast.FormattedValue))
                own = [Hole(each, "none") for each in parts if isinstance(each, ast.Constant)]
                return own + [Hole(f.value, "repr" if f.conversion > 0 else "str") for f in fields]
            case ast.BinOp(left, ast.Add(), right):
                return [Hole(left, "none"), Hole(right, "none")]
            case ast.BinOp(form, ast.Mod(), ast.Tuple(given) | ast.Dict(values=given)):
                return [Hole(form, "none"), *map(Hole, given)]
            case ast.BinOp(form, ast.Mod(), right):
                return [Hole(form, "none"), Hole(right)]
            case ast.Call(ast.Attribute(joint, "join"), [items]):
                elements = self._elements(Place(source, items))
                return [Hole(each, "none") for each in [joint, *elements]] if elements else []
            case ast.Call(ast.Attribute(form, method), given, named) if method in _FILLS:
                values = [*given, *(each.value for each in named)]
                if method == "replace":
                    return [Hole(each, "none") for each in [form, *given[1:2]]]
                return [Hole(form, "none"), *map(Hole, values)]
            case ast.Call(ast.Attribute(text, "encode" | "strip" | "lstrip" | "rstrip")):
                return [Hole(text, "none")]
            case ast.Call(function, [text, *_]) if last_name(function) in _KEEPS:
                return [Hole(text, "none")]
        return []

    def _elements(self, items: Value) -> list[ast.expr]:
        source, node = items
        found = list(added(source, node)) if isinstance(node, ast.Name) else []
        for file, each in self._carriers.values(items):
            if file is source and isinstance(each, ast.List | ast.Tuple):
                found += each.elts
            elif file is source and isinstance(each, ast.ListComp | ast.GeneratorExp):
                found.append(each.elt)
            else:
                return []
        return found


def by_string(insertions: list[Insertion]) -> dict[Value, list[Insertion]]:
    """Raises `UnsureError` unless each stands in a string that can be written anew."""
    groups: dict[Value, list[Insertion]] = {}
    for each in insertions:
        if each.string is None:
            raise UnsureError
        groups.setdefault(Place(each.source, each.string), []).append(each)
    return groups


def refilled(string: Value, texts: Mapping[ast.expr, str], *, without_quotes: bool = False) -> str:
    """Write a string anew, with constant text in the place of some of its values."""
    source, node = string
    whole, edits = template(source, node), []
    for at, hole in zip(re.finditer(HOLE, whole.text), whole.holes, strict=True):
        if hole.node in texts:
            start, end = at.span()
            if without_quotes and quote_around(whole.text[:start], whole.text[end:]):
                start, end = start - 1, end + 1
            edits.append(Edit(start, end, texts[hole.node]))
    left = whole.edited(edits, [each for each in whole.holes if each.node not in texts])
    return literal(source, left, node)


def quote_around(before: str, after: str) -> str:
    """The quote mark that stands right before a value and right after it, if one does."""
    return before[-1] if before.endswith(("'", '"')) and after.startswith(before[-1]) else ""
