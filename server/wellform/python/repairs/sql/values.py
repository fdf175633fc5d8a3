"""The Python code for a value that was spliced into a query, and what binding it may change."""

import ast
import re
from dataclasses import dataclass
from types import NoneType

from wellform.embedded.text import HOLE
from wellform.python.repairs.writing.literals import builtin, literal, quoted, splice
from wellform.python.semantics.calls import last_name, string
from wellform.python.semantics.libraries.drivers import ASYNCPG, SQLALCHEMY
from wellform.python.semantics.libraries.escaping import is_escaped, is_unescaped
from wellform.python.semantics.libraries.runners import Runner
from wellform.python.semantics.libraries.sql import BoundValue
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.provenance import ingredients
from wellform.python.semantics.reaching import candidates, definition
from wellform.python.semantics.source import UnsureError
from wellform.python.semantics.string_templates import Hole, Template, template
from wellform.python.semantics.texts import is_text, types
from wellform.python.semantics.value_types import is_number, kind

_SQL_ITSELF = re.compile(
    r"(?:\b|_)(?:sql|query|subquery|clause|expr|expression|col|column|field|table|placeholders?"
    r"|lhs|rhs|cond|condition|qn)(?:_?name)?(?:\W*$|\()",
    re.IGNORECASE,
)
_FORMATS_ITSELF = re.compile(rb"\bclass \w+\([^)]*(?:Enum|Flag|Choices)\)|__format__")
_FOR_SQL = re.compile(r"(?i)quot|escap|mogrify|literal|adapt|slashes")
_ONE_VALUE = "each must be one value, not SQL"
_UNESCAPED = "none may be escaped already"
_TYPED = "with psycopg 3 or asyncpg, each must be of the type that its place needs"
_IN_64_BITS = "for SQLite, an integer must fit in 64 bits"
_RENAMED = "a column without an alias may get another name"
_NULL = "a missing field becomes NULL instead of 'None'"
_NO_TUPLE = "none may be a tuple"
_LISTED = "each item of a list is one value"


@dataclass(frozen=True)
class Value:
    code: str
    conditions: tuple[str, ...]
    """What must hold, and is not proved, for the database to do what it did before."""
    is_list: bool = False
    joined: ast.expr | None = None
    """The expression that made one text of the list."""


def value_for(
    source: ProjectFile, runner: Runner, place: BoundValue, text: Template, *, is_tainted: bool
) -> Value:
    """`text` is what stands in the place, without its quotes."""
    holes = text.holes
    loose = [hole.node for hole in holes if not _is_numeric(source, hole)]
    seems_escaped = any(is_escaped(source, node) for node in loose)
    if seems_escaped and (not is_tainted or any(_has_quotes(source, each) for each in loose)):
        raise UnsureError
    if runner.driver.binds_on_postgresql and not place.is_inferred:
        raise UnsureError
    if place.quote == '"' and not runner.driver.has_double_quoted_strings:
        raise UnsureError
    if runner.driver is SQLALCHEMY and re.search(r"(?<![:\w]):\w", place.content):
        raise UnsureError  # `text` finds its placeholders even inside strings
    is_typed = runner.may_send_types or runner.driver is ASYNCPG
    if is_typed and place.quote and not loose:
        raise UnsureError  # a number as text, which its column would refuse
    first = holes[0]
    if place.quote:
        code, is_integer = _as_text(source, text, first.node), False
    else:
        code = splice(source, first if first.conversion == "int" else Hole(first.node)).code
        if place.is_count and loose:
            code = f"{builtin(source, 'int', first.node)}({code})"
        is_integer = first.conversion == "int" or kind(source, first.node) is int
    is_bare = bool(place.quote) and code == source.code(first.node)
    is_float = not place.quote and kind(source, first.node) is float
    doubts = {
        _ONE_VALUE: place.quote == '"' or bool(loose and (place.may_be_list or not place.quote)),
        _UNESCAPED: seems_escaped
        or (place.quote and not all(is_unescaped(source, n) for n in loose)),
        _TYPED: runner.driver is ASYNCPG
        or (is_typed and not (is_integer and place.is_inferred))
        or (is_float and runner.driver.binds_on_postgresql),
        _IN_64_BITS: is_integer
        and runner.driver.may_be_sqlite
        and not _is_small(source, place, first),
        _RENAMED: place.names_a_column and not runner.driver.pastes_values,
        _NULL: is_bare and not place.is_sought and NoneType in types(source, first.node),
        _NO_TUPLE: first.is_sole_operand and types(source, first.node) & {tuple, object},
    }
    return Value(code, tuple(condition for condition, applies in doubts.items() if applies))


def list_for(
    source: ProjectFile, place: BoundValue, hole: Hole, *, is_tainted: bool
) -> Value | None:
    """The items of an `IN` list that was joined in Python, or sent with commas between them."""
    if not place.follows_in or place.content != HOLE or _is_numeric(source, hole):
        return None
    code, made = None, definition(source, hole.node)
    match made:
        case ast.Call(ast.Name("tuple"), [items]) if place.lacks_brackets:
            code = source.code(items)
        case _ if place.lacks_brackets:
            raise UnsureError
        case ast.Call(ast.Attribute(ast.Constant(str(separator)), "join"), [items]):
            if separator.replace(" ", "") == f"{place.quote},{place.quote}":
                code = _unformatted(source, items)
        case _ if is_tainted and not place.quote and is_text(source, hole.node):
            operand = splice(source, Hole(hole.node, "none")).operand
            return Value(f"{operand}.split({quoted(source, ',')})", (_LISTED,), is_list=True)
    return Value(code, (_LISTED,), is_list=True, joined=made) if code else None


def may_be_sql(source: ProjectFile, place: BoundValue, hole: Hole, *, is_tainted: bool) -> bool:
    """Whether a hole outside quotes may be more than one plain value."""
    if place.quote or _is_numeric(source, hole):
        return False
    behind = [hole.node, *candidates(source, hole.node)]
    texts = (template(source, node) for node in behind)
    is_written_here = any(text.quote and not text.text.isdecimal() for text in texts)
    is_container = any(
        isinstance(n, ast.Tuple | ast.List) or kind(source, n) is bytes or _is_joined(n)
        for n in behind
    )
    is_named_so = any(_SQL_ITSELF.search(ast.unparse(node)) for node in behind)
    return (
        is_written_here or is_container or (not is_tainted and (place.may_be_list or is_named_so))
    )


def _is_joined(node: ast.expr) -> bool:
    match node:
        case ast.Call(ast.Attribute(ast.Constant(str()), "join")):
            return True
    return False


def _unformatted(source: ProjectFile, items: ast.expr) -> str | None:
    """The values behind the texts that are joined. None if those are placeholders, or SQL."""
    match items:
        case ast.Call(ast.Name("map"), [ast.Name("str" | "repr"), values]):
            return source.code(values)
        case ast.GeneratorExp(item, [loop]) | ast.ListComp(item, [loop]) if not loop.ifs:
            text = template(source, item)
            if text.text not in (HOLE, f"'{HOLE}'") or is_escaped(source, text.holes[0].node):
                return None
            own, target = source.code(text.holes[0].node), source.code(loop.target)
            every = source.code(loop.iter)
            return every if own == target else f"[{own} for {target} in {every}]"
        case ast.Name() | ast.Attribute() | ast.Call() | ast.Subscript():
            made = definition(source, items)
            is_plain = not isinstance(made, ast.ListComp | ast.GeneratorExp | ast.BinOp)
            return source.code(items) if is_plain and not is_escaped(source, items) else None
    return None


def _as_text(source: ProjectFile, text: Template, at: ast.AST) -> str:
    """The text that the database saw before."""
    hole = text.holes[0]
    if text.text != HOLE or hole.conversion not in ("format", "str"):
        return literal(source, text, at)
    own = splice(source, Hole(hole.node))
    if is_text(source, hole.node):
        return own.code
    # An enum, for one, may be formatted in another way than it is converted.
    if hole.conversion == "format" and source.is_anywhere(_FORMATS_ITSELF):
        return f"{builtin(source, 'format', at)}({own.code})"
    return f"{builtin(source, 'str', at)}({own.code})"


def _has_quotes(source: ProjectFile, value: ast.expr) -> bool:
    """Whether it may really be quoted or escaped for SQL, and not only be called clean."""
    parts = ingredients(source, value)
    is_written = any("'" in (string(each) or "") for each in parts)
    return is_written or any(_FOR_SQL.search(last_name(each)) for each in parts)


def _is_small(source: ProjectFile, place: BoundValue, hole: Hole) -> bool:
    made = definition(source, hole.node)
    is_length = isinstance(made, ast.Call) and last_name(made.func) == "len"
    is_short = isinstance(made, ast.Constant) and len(repr(made.value)) < len(str(2**63))
    return place.is_count or is_length or is_short


def _is_numeric(source: ProjectFile, hole: Hole) -> bool:
    return hole.conversion == "int" or is_number(source, hole.node)
