"""Values spliced into SQL

Binds them as parameters, in the style of sqlite3, psycopg, the MySQL drivers, Django or
SQLAlchemy's `text`. The query may be built by f-string, `%`, `.format` or `+`, in the call or in a
variable before it. Parameters that are there already keep their order.

```diff
-cursor.execute(f"SELECT id FROM users WHERE name LIKE '%{name}%'")
+cursor.execute("SELECT id FROM users WHERE name LIKE ?", (f"%{name}%",))
```

Safe when each value is known to be a number, or is in single quotes and known to be unescaped: it
is raw input, or no code in the project escapes quotes. A quoted value is bound as the text that the
database saw before. Through SQLAlchemy, text is safe only if the engine's URL or the project's
dependencies rule out psycopg 3 and asyncpg. Otherwise unsafe, and the title says what must hold.

Declines for a table, column, sort order or `IN` list, for a value that is escaped already, where
values would be computed in another order, for `executescript` and `executemany`, and when the
driver is unknown. With psycopg 3 it also declines where the server could not type the parameter:
in most functions' arguments, in arithmetic, and in what rows are grouped by.
"""

import ast
import keyword
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from wellform.core.fixes import Fix, Safety
from wellform.core.text import Edit
from wellform.embedded.text import HOLE
from wellform.python.repairs.rule import rule
from wellform.python.repairs.writing.literals import builtin, literal, quoted, splice
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.calls import argument, last_name, passed_to, string, unpacks
from wellform.python.semantics.effects import can_move, can_reorder
from wellform.python.semantics.libraries.drivers import SQLALCHEMY, Driver, driver, may_send_types
from wellform.python.semantics.libraries.escaping import is_escaped, is_unescaped
from wellform.python.semantics.libraries.sql import BoundValue, Statement
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.reaching import candidates, definition, is_only_reported, uses
from wellform.python.semantics.scopes import first_free
from wellform.python.semantics.source import UnsureError
from wellform.python.semantics.string_templates import Hole, Template, template, whole_string
from wellform.python.semantics.value_types import is_number, kind

_SQL_ITSELF = re.compile(
    r"(?:\b|_)(?:sql|query|subquery|clause|expr|expression|col|column|field|table|placeholders?"
    r"|lhs|rhs|cond|condition|qn)(?:_?name)?(?:\W*$|\()",
    re.IGNORECASE,
)
_ONE_VALUE = "each must be one value, not SQL"
_UNESCAPED = "none may be escaped already"
_TYPED = "with psycopg 3 or asyncpg, each must be of the type that its place needs"
_AROUND_NAME = re.compile(r"^%\(|\)s$|^:")
_PARAMETER_KEYWORDS = ("params", "parameters", "vars", "args")


@dataclass(frozen=True)
class _Parameter:
    value: BoundValue
    code: str
    name: str
    conditions: list[str]
    """What must hold, and is not proved, for the database to get the value that it got before."""


@rule("B608", on=ast.expr)
def repair(source: ProjectFile, flagged: ast.expr) -> Iterator[Fix]:
    """Bandit flags a piece of the query, and data flow the call that runs it."""
    if isinstance(flagged, ast.Call) and flagged.args:
        flagged = definition(source, flagged.args[0])
    node = whole_string(source, flagged)
    query, places = template(source, node), uses(source, node) or []
    runs = [place for place in places if not is_only_reported(source, place)]
    if len(runs) != 1 or not all(can_move(source, hole.node, runs[0]) for hole in query.holes):
        return
    call = passed_to(source, runs[0])
    if call is None or call.args[:1] != runs or unpacks(call) or not query.holes:
        return
    binder = _Binder(source, call, query)
    rewrite = Rewrite(source, call).replace(node, literal(source, binder.bound_query(), node))
    binder.pass_parameters(rewrite)
    changes = list(dict.fromkeys(each for p in binder.parameters for each in p.conditions))
    if places != runs:
        changes.append("the printed query will not show them")
    title = "Bind the values as parameters" + (f" ({'; '.join(changes)})" if changes else "")
    yield rewrite.fix(title, Safety.UNSAFE if changes else Safety.SAFE)


class _Binder:
    """Turns one query's holes into placeholders, and adds their values to the call."""

    def __init__(self, source: ProjectFile, call: ast.Call, query: Template) -> None:
        self._source, self._call, self._query = source, call, query
        self._driver = driver(source, call)
        self._given = next(filter(None, (argument(call, k, 1) for k in _PARAMETER_KEYWORDS)), None)
        statement = Statement(query.text)
        self._old = statement.placeholders()
        self._by_name = self._driver is SQLALCHEMY or any(old["named"] for old in self._old)
        # Django's `raw` always passes parameters, even if there are none.
        is_formatted = self._given is not None or last_name(call.func) == "raw"
        self._has_doubled_percent = is_formatted and self._driver.doubles_percent
        self._names = {_AROUND_NAME.sub("", old[0]) for old in self._old}
        self.parameters = [self._parameter(value) for value in statement.values()]
        is_consistent = self._driver is SQLALCHEMY or bool(self._old) == bool(self._given)
        if not is_consistent or any(old[0] != self._placeholder(old[0]) for old in self._old):
            raise UnsureError
        # The query's values were computed before the parameters, and now go among them.
        last = max(parameter.value.start for parameter in self.parameters)
        values = [self._given, *(hole.node for hole in query.holes)]
        is_mixed = not self._by_name and any(old.start() < last for old in self._old)
        if is_mixed and not can_reorder(list(filter(None, values))):
            raise UnsureError

    def bound_query(self) -> Template:
        edits = [Edit(p.value.start, p.value.end, self._new_mark(p)) for p in self.parameters]
        text = self._query.text
        for percent in re.finditer("%", text) if not self._has_doubled_percent else ():
            at = percent.start()
            if any(edit.start <= at < edit.end for edit in edits):
                continue
            if self._driver.doubles_percent:
                edits.append(Edit(at, at + 1, "%%"))
            elif self._driver.positional == "%s" and text.startswith("%s", at) and not self._old:
                raise UnsureError
        return self._query.edited(edits, holes=())

    def pass_parameters(self, rewrite: Rewrite) -> None:
        if self._driver is SQLALCHEMY:
            self._pass_to_sqlalchemy(rewrite)
        elif self._given is None:
            rewrite.insert(self._call, 1, _tuple([parameter.code for parameter in self.parameters]))
        elif self._by_name:
            self._join_mapping(rewrite, self._given)
        else:
            self._join_sequence(rewrite, self._given)

    def _pass_to_sqlalchemy(self, rewrite: Rewrite) -> None:
        outer = passed_to(self._source, self._call)
        is_only_argument = outer and len([*outer.args, *outer.keywords]) == 1
        if outer and is_only_argument and last_name(outer.func) == "execute":
            rewrite.insert(outer, 1, f"{{{self._entries()}}}")
        else:
            end = self._source.end(self._call)
            keywords = ", ".join(f"{p.name}={p.code}" for p in self.parameters)
            rewrite.edit(Edit(end, end, f".bindparams({keywords})"))

    def _join_mapping(self, rewrite: Rewrite, given: ast.expr) -> None:
        if isinstance(given, ast.Dict) and given.keys:
            start = self._source.start(given) + 1
            rewrite.edit(Edit(start, start, f"{self._entries()}, "))
        else:
            rewrite.replace(given, f"{{**{self._operand(given)}, {self._entries()}}}")

    def _join_sequence(self, rewrite: Rewrite, given: ast.expr) -> None:
        def place(parameter: _Parameter) -> int:
            return sum(old.start() < parameter.value.start for old in self._old)

        groups = {at: [p.code for p in group] for at, group in groupby(self.parameters, place)}
        match given:
            case ast.Tuple(items) | ast.List(items) if not any(
                isinstance(item, ast.Starred) for item in items
            ):
                if len(items) != len(self._old):
                    raise UnsureError
                for at, codes in groups.items():
                    rewrite.insert(given, at, *codes)
            case _:
                before, after = groups.pop(0, []), groups.pop(len(self._old), [])
                if groups:
                    raise UnsureError
                rewrite.replace(given, _tuple([*before, f"*{self._operand(given)}", *after]))

    def _operand(self, node: ast.expr) -> str:
        value = splice(self._source, Hole(node))
        return value.code if value.is_tight else f"({value.code})"

    def _entries(self) -> str:
        return ", ".join(f"{quoted(self._source, p.name)}: {p.code}" for p in self.parameters)

    def _placeholder(self, like: str) -> str | None:
        """How the driver would write the placeholder `like`, in the style of this query."""
        name = _AROUND_NAME.sub("", like)
        return self._driver.named.format(name) if self._by_name else self._driver.positional

    def _new_mark(self, parameter: _Parameter) -> str:
        mark, value, text = self._placeholder(parameter.name), parameter.value, self._query.text
        assert mark
        before, after = text[value.start - 1], text[value.end : value.end + 1]
        # Quotes kept the value apart from a word or a cast beside it.
        is_glued = after.isalnum() or (after == ":" and self._by_name)
        return " " * before.isalnum() + mark + " " * is_glued

    def _parameter(self, value: BoundValue) -> _Parameter:
        source, holes = self._source, self._query.holes_in(value.start, value.end)
        if not _is_data(source, value, holes, self._driver):
            raise UnsureError
        if self._driver.binds_on_postgresql and not value.is_inferred:
            raise UnsureError
        texts = [hole.node for hole in holes if not _is_numeric(source, hole)]
        if value.quote:
            code, is_integer = self._as_text(value, holes), False
            is_one_value = value.quote == "'" and not value.may_be_list
        else:
            [hole] = holes
            code = splice(source, hole if hole.conversion == "int" else Hole(hole.node)).code
            if value.is_count and texts:
                code = f"{builtin(source, 'int', hole.node)}({code})"
            is_integer = hole.conversion == "int" or kind(source, hole.node) is int
            is_one_value = not texts
        is_typed = self._driver is SQLALCHEMY and may_send_types(source, self._call)
        doubts = {
            _ONE_VALUE: not is_one_value,
            _UNESCAPED: value.quote and not all(is_unescaped(source, text) for text in texts),
            _TYPED: is_typed and not (is_integer and value.is_inferred),
        }
        if is_typed and value.quote and not texts:
            raise UnsureError  # a number as text, which its column would refuse
        conditions = [condition for condition, applies in doubts.items() if applies]
        return _Parameter(value, code, self._new_name(holes[0].node), conditions)

    def _as_text(self, value: BoundValue, holes: tuple[Hole, ...]) -> str:
        source, content = self._source, self._content(value)
        if content == HOLE and holes[0].conversion == "format":
            # Not `str`: some objects, such as enums, are formatted in another way.
            own = splice(source, holes[0])
            return (
                own.code if own.is_text else f"{builtin(source, 'format', self._call)}({own.code})"
            )
        return literal(source, self._query.part(value.start, value.end, content), self._call)

    def _content(self, value: BoundValue) -> str:
        if self._driver is SQLALCHEMY and re.search(r"(?<![:\w]):\w", value.content):
            raise UnsureError  # `text` finds its placeholders even inside strings
        return value.content.replace("%%", "%") if self._has_doubled_percent else value.content

    def _new_name(self, node: ast.expr) -> str:
        key = string(node.slice) if isinstance(node, ast.Subscript) else last_name(node)
        is_usable = key and key.isidentifier() and key.isascii() and not keyword.iskeyword(key)
        stem = key if key and is_usable and key != "self" else "value"
        name = first_free(stem, self._names.__contains__)
        self._names.add(name)
        return name


def _is_data(
    source: ProjectFile, value: BoundValue, holes: tuple[Hole, ...], driver: Driver
) -> bool:
    """Whether the holes are plain values, as opposed to SQL or text that is escaped for it."""
    behind = [node for hole in holes for node in (hole.node, *candidates(source, hole.node))]
    if any(is_escaped(source, hole.node) for hole in holes if not _is_numeric(source, hole)):
        return False
    if value.quote:
        return value.quote == "'" or driver.has_double_quoted_strings
    [hole] = holes
    if _is_numeric(source, hole):
        return True
    texts = (template(source, node) for node in behind)
    is_written_here = any(text.quote and not text.text.isdecimal() for text in texts)
    is_container = any(
        isinstance(n, ast.Tuple | ast.List) or kind(source, n) is bytes for n in behind
    )
    looks_like_sql = any(_SQL_ITSELF.search(ast.unparse(node)) for node in behind)
    return not (value.may_be_list or is_written_here or is_container or looks_like_sql)


def _is_numeric(source: ProjectFile, hole: Hole) -> bool:
    return hole.conversion == "int" or is_number(source, hole.node)


def _tuple(codes: list[str]) -> str:
    return f"({', '.join(codes)}{',' * (len(codes) == 1)})"
