"""Strings built by f-string, `%`, `.format` or `+`, read as one text with holes in it."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

from wellform.core.text import Edit, apply_edits, indent_of
from wellform.embedded.formats import FormatField, brace_fields, percent_fields
from wellform.embedded.text import HOLE
from wellform.python.semantics.calls import last_name, string, unpacks
from wellform.python.semantics.effects import can_reorder, has_effects
from wellform.python.semantics.origins import origin
from wellform.python.semantics.reaching import candidates
from wellform.python.semantics.source import Source, UnsureError
from wellform.python.syntax.grammar import parse, parses
from wellform.python.syntax.lexer import LEXEME

JOINT = "\\\n"

_PREFIX = re.compile(r"[a-zA-Z]{0,2}\Z")
_TUPLE = re.compile(r"(?:.*_)?(?:row|record|args|params|values|tuple|fetchone)")
_TUPLES = re.compile(r"(?:.*_)?(?:rows|records|cur|cursor|execute|fetchall|fetchmany|zip)")

Conversion = Literal["none", "str", "format", "repr", "int"]
_CONVERSIONS: dict[str, Conversion] = {
    "": "format",
    "s": "str",
    "r": "repr",
    "d": "int",
    "i": "int",
}


@dataclass(frozen=True)
class Hole:
    node: ast.expr
    conversion: Conversion = "str"
    """`none` for an operand of `+`, which must be a string already."""
    is_sole_operand: bool = False
    """It stands alone after `%`, which would take the value out of a tuple."""


@dataclass(frozen=True)
class Seam:
    """A place where the source goes on to another line."""

    offset: int
    gap: str
    """What stands between the two literals, or `JOINT` inside a single one."""
    is_inside: bool = False


@dataclass(frozen=True)
class Template:
    text: str
    holes: tuple[Hole, ...] = ()
    seams: tuple[Seam, ...] = ()
    quote: str = ""

    def __add__(self, other: "Template") -> "Template":
        moved = (replace(seam, offset=seam.offset + len(self.text)) for seam in other.seams)
        quote = max(self.quote, other.quote, key=len)
        return Template(
            self.text + other.text, self.holes + other.holes, (*self.seams, *moved), quote
        )

    def holes_in(self, start: int, end: int) -> tuple[Hole, ...]:
        return self.holes[self.text.count(HOLE, 0, start) : self.text.count(HOLE, 0, end)]

    def part(self, start: int, end: int, text: str) -> "Template":
        """Make a template of `text` with the holes between `start` and `end`."""
        return Template(text, self.holes_in(start, end), quote=self.quote[:1])

    def edited(self, edits: Sequence[Edit], holes: Sequence[Hole]) -> Self:
        def moved(seam: Seam) -> Seam:
            at = next((e.end for e in edits if e.start < seam.offset < e.end), seam.offset)
            return replace(seam, offset=at + sum(e.growth for e in edits if e.end <= at))

        text, seams = apply_edits(self.text, edits), tuple(map(moved, self.seams))
        return replace(self, text=text, holes=tuple(holes), seams=seams)


def whole_string(source: Source, piece: ast.expr) -> ast.expr:
    """The largest expression that builds a string from `piece`."""
    match outer := source.parent(piece):
        case ast.JoinedStr() | ast.BinOp(op=ast.Add()):
            return whole_string(source, outer)
        case ast.BinOp(left, ast.Mod()) if left is piece:
            return whole_string(source, outer)
        case ast.Attribute(attr="format") if isinstance(call := source.parent(outer), ast.Call):
            return whole_string(source, call)
    return piece


def template(source: Source, node: ast.expr) -> Template:
    """Read `node` as a template. Raises `UnsureError` if it does more than insert values."""
    match node:
        case ast.Constant(str()) | ast.JoinedStr():
            return _literal(source, node)
        case ast.BinOp(left, ast.Add(), right):
            between = _seams(0, source.text[source.end(left) : source.start(right)])
            joined = template(source, left) + Template("", seams=between) + template(source, right)
            if joined.quote:
                return joined
        case ast.BinOp(left, ast.Mod(), right) if (form := template(source, left)).quote:
            return _percent(source, form, right)
        case ast.Call(ast.Attribute(left, "format")) if (form := template(source, left)).quote:
            return _braces(form, node)
        case ast.Call(function, [value], []) if origin(source, function) == "builtins.str":
            return Template(HOLE, (Hole(value),))
    return Template(HOLE, (Hole(node, "none"),))


def filled(source: Source, node: ast.expr, form: ast.expr) -> Template:
    """Read `name % values` or `name.format(values)`, where the name holds the literal `form`."""
    if isinstance(node, ast.BinOp):
        return _percent(source, template(source, form), node.right)
    assert isinstance(node, ast.Call)
    return _braces(template(source, form), node)


def _literal(source: Source, node: ast.expr) -> Template:
    text, holes = _flattened(node)
    code, seams, quotes, length, last_end = source.code(node), list[Seam](), [], 0, 0
    for token in (lexeme for lexeme in LEXEME.finditer(code) if lexeme["string"]):
        prefix = _PREFIX.search(code, last_end, token.start())
        assert prefix
        quotes.append(token["long"] or token["short"])
        seams += _seams(length, code[last_end : prefix.start()])
        for joint in re.finditer(r"\\.", token[0], re.DOTALL):
            if joint[0] == JOINT and "r" not in prefix[0].lower():
                head = prefix[0] + token[0][: joint.end()] + quotes[-1]
                seams.append(Seam(length + _length(head), JOINT, is_inside=True))
        length, last_end = length + _length(prefix[0] + token[0]), token.end()
    return Template(text, holes, tuple(seams), max(quotes, key=len))


def _length(literal: str) -> int:
    statement = parse(literal).body[0] if parses(literal) else None
    if not isinstance(statement, ast.Expr):
        raise UnsureError
    return len(_flattened(statement.value)[0])


def _flattened(node: ast.expr) -> tuple[str, tuple[Hole, ...]]:
    text, holes = "", []
    for part in node.values if isinstance(node, ast.JoinedStr) else [node]:
        match part:
            case ast.Constant(str(value)) if HOLE not in value:
                text += value
            case ast.FormattedValue(value, flag, None) if flag != ord("a"):
                text += HOLE
                holes.append(Hole(value, _CONVERSIONS["" if flag < 0 else chr(flag)]))
            case ast.FormattedValue(value, -1, ast.JoinedStr([ast.Constant("d")])):
                text += HOLE
                holes.append(Hole(value, "int"))
            case _:
                raise UnsureError
    return text, tuple(holes)


def _seams(offset: int, gap: str) -> tuple[Seam, ...]:
    """The line breaks and comments in `gap`, without its operator and parentheses."""
    *lines, last = gap.split("\n")
    ends = [re.search(r"[ \t]*(?:#.*|\\)$", line) for line in lines]
    layout = "".join(f"{end[0] if end else ''}\n" for end in ends) + indent_of(last)
    return (Seam(offset, layout),) if lines else ()


def _percent(source: Source, form: Template, operand: ast.expr) -> Template:
    values: dict[str | int | None, ast.expr]
    if isinstance(operand, ast.Dict):
        values = dict(zip(map(string, operand.keys), operand.values, strict=True))
        if len(values) < len(operand.keys):
            raise UnsureError
    elif isinstance(operand, ast.Tuple):
        values = dict(enumerate(operand.elts))
    elif _may_be_tuple(source, operand):
        raise UnsureError
    else:
        values = {0: operand}
    whole = _filled(form, percent_fields(form.text), values)
    holes = (replace(hole, is_sole_operand=hole.node is operand) for hole in whole.holes)
    return replace(whole, holes=tuple(holes))


def _may_be_tuple(source: Source, operand: ast.expr) -> bool:
    """Whether `operand` may be a tuple, which `%` would unpack rather than format."""
    if isinstance(operand, ast.Name):
        for binding in source.scopes.variable(operand.id, operand).bindings:
            match source.parent(binding), binding:
                case ast.arguments(vararg=rest), _ if rest is binding:
                    return True
                case _, ast.arg(annotation=ast.expr() as hint):
                    return "tuple" in ast.unparse(hint).lower()
                case ast.For(iter=items) | ast.comprehension(iter=items), _ if any(
                    _is_called(_TUPLES, value)
                    or any(isinstance(item, ast.Tuple) for item in getattr(value, "elts", ()))
                    for value in (items, *candidates(source, items))
                ):
                    return True
    values = (operand, *candidates(source, operand))
    return any(isinstance(value, ast.Tuple) or _is_called(_TUPLE, value) for value in values)


def _is_called(names: re.Pattern[str], node: ast.expr) -> bool:
    return bool(names.fullmatch(last_name(node.func if isinstance(node, ast.Call) else node)))


def _braces(form: Template, call: ast.Call) -> Template:
    if unpacks(call):
        raise UnsureError
    values: dict[str | int | None, ast.expr] = dict(enumerate(call.args))
    values |= {keyword.arg: keyword.value for keyword in call.keywords}
    return _filled(form, brace_fields(form.text), values)


def _filled(
    form: Template, fields: Iterator[FormatField], values: dict[str | int | None, ast.expr]
) -> Template:
    edits, holes = [], []
    for field in fields:
        if field.key is None:
            edits.append(Edit(field.start, field.end, form.text[field.start]))
            continue
        conversion = _CONVERSIONS.get(field.conversion)
        if field.key not in values or conversion is None or field.has_layout or field.takes_part:
            raise UnsureError
        edits.append(Edit(field.start, field.end, HOLE))
        holes.append(Hole(values[field.key], conversion))
    given = list(values.values())
    is_unpacked = any(isinstance(value, ast.Starred) for value in given)
    if form.holes or is_unpacked or not _is_faithful(given, [hole.node for hole in holes]):
        raise UnsureError
    return form.edited(edits, holes)


def _is_faithful(given: list[ast.expr], used: list[ast.expr]) -> bool:
    """Whether it is the same to evaluate and convert a value at each hole, as a rewrite does."""
    if given != used:
        return can_reorder(given) and all(used.count(v) == 1 or type(v) is ast.Name for v in given)
    # Until it is converted, an object is open to the values after it, as in `(rows, rows.pop())`.
    pending: set[str] = set()
    for value in given:
        if not has_effects(value):
            pending |= _names(value)
        elif not pending.isdisjoint(_names(value)):
            return False
    return True


def _names(value: ast.expr) -> set[str]:
    return {node.id for node in ast.walk(value) if isinstance(node, ast.Name)}
