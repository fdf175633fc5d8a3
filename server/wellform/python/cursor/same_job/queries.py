"""A query whose values are bound as parameters, each in the place that it was pasted into."""

import ast
from collections.abc import Iterator

from wellform.embedded.sql import TOKEN
from wellform.python.cursor.same_job.comparison import Comparison
from wellform.python.cursor.same_job.texts import same_templates
from wellform.python.semantics.calls import string
from wellform.python.semantics.libraries.drivers import Driver, driver
from wellform.python.semantics.libraries.sql import Statement
from wellform.python.semantics.reaching import definition
from wellform.python.semantics.source import Source, UnsureError
from wellform.python.semantics.string_templates import Hole, Template, template


def same_query(both: Comparison, old: ast.AST, new: ast.AST) -> bool:
    if not (isinstance(old, ast.Call) and isinstance(new, ast.Call) and len(new.args) == 2):
        return False
    if not (both.same(old.func, new.func) and both.same(old.keywords, new.keywords) and old.args):
        return False
    dialect = driver(both.old, old)
    was, now = list(_tokens(both.old, old, dialect)), list(_tokens(both.new, new, dialect))

    def same_value(old: Hole, new: Hole) -> bool:
        return "repr" not in (old.conversion, new.conversion) and both.same(old.node, new.node)

    return len(was) == len(now) and all(
        same_templates(one, other, same_value) for one, other in zip(was, now, strict=True)
    )


def _tokens(source: Source, call: ast.Call, dialect: Driver) -> Iterator[Template]:
    """The query's words, and in the place of each value its text without quotes."""
    query = template(source, definition(source, call.args[0]))
    statement, parameters = Statement(query.text), _parameters(source, call, dialect)
    pasted = {each.start: each for each in statement.values()}
    marks = {each.start() for each in statement.placeholders()}
    reads_percent = dialect.doubles_percent and len(call.args) > 1
    unused, place = set(parameters), 0
    for token in TOKEN.finditer(query.text):
        if value := pasted.get(token.start()):
            if value.may_be_list:
                raise UnsureError
            yield query.part(value.start, value.end, value.content)
        elif token.start() in marks:
            key = place if token[0] == dialect.positional else token[0]
            if key not in parameters:
                raise UnsureError
            yield template(source, parameters[key])
            unused, place = unused - {key}, place + 1
        elif reads_percent and "%" in token[0].replace("%%", ""):
            raise UnsureError
        else:
            text = token[0].replace("%%", "%") if reads_percent else token[0]
            yield Template(text if token["string"] else text.lower())
    if unused:
        raise UnsureError


def _parameters(source: Source, call: ast.Call, dialect: Driver) -> dict[int | str, ast.expr]:
    """By their place, or by their placeholder as the driver spells it."""
    match call.args[1:] and definition(source, call.args[1]):
        case []:
            return {}
        case ast.Tuple(items) | ast.List(items):
            return dict(enumerate(items))
        case ast.Dict(keys, items):
            names = (dialect.named.format(string(key)) for key in keys)
            return dict(zip(names, items, strict=True))
    raise UnsureError
