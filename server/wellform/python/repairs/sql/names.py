"""Tables, columns and sort orders from a request, which no driver can bind."""

from functools import partial
from http import HTTPStatus

from wellform.python.repairs.sql.query import Name, Query
from wellform.python.repairs.writing.guards import Guard
from wellform.python.repairs.writing.literals import quoted
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.calls import name_for
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.reaching import definition
from wellform.python.semantics.source import UnsureError
from wellform.python.semantics.string_templates import template


def identifiers(rewrite: Rewrite, query: Query) -> str:
    """Spell psycopg's `sql` module, if it can quote all that is left in the query; else nothing."""
    package, names = query.runner.driver.composes_in, query.names.values()
    is_one_piece = len(query.assembly.pieces) == 1 and not query.has_other_holes
    has_lists = any(each.value.is_list for each in query.parameters)
    are_words = all(name.is_one_word for name in names)
    is_direct = query.runner.is_formatted is not None and not query.runner.wrapper
    is_plain = is_one_piece and are_words and is_direct and not (has_lists or query.old)
    if package and names and is_plain and not query.assembly.other_uses(query.assembly.pieces):
        return rewrite.submodule(package, "sql")
    return ""


def guard_names(rewrite: Rewrite, query: Query) -> list[str]:
    """Refuse each that is more than a word, and return what that changes."""
    source, done = query.assembly.source, set[object]()
    for value, name in query.names.items():
        made = definition(source, value)
        if template(source, made).quote or ".join(" in source.code(made):
            raise UnsureError  # it is several words by design
        if (key := (source.code(value), source.statement(value))) not in done:
            done.add(key)
            guard = Guard(rewrite, source, value)
            guard.place([name_for(value) or "name"], partial(_check, source, guard, name))
    return ["a name that is no identifier is refused"]


def _check(source: ProjectFile, guard: Guard, name: Name, variable: str) -> list[str]:
    if name.place.kind == "name":
        refusal = guard.refusal(HTTPStatus.BAD_REQUEST, "Invalid name")
        return guard.unless(f"{variable}.isidentifier()", then=refusal)
    words = ", ".join(quoted(source, word) for word in ("", "asc", "desc"))
    refusal = source.indent_unit + guard.refusal(HTTPStatus.BAD_REQUEST, "Invalid sort order")
    if name.place.kind == "direction":
        return [f"if {variable}.lower() not in ({words}):", refusal]
    column, way = map(guard.rewrite.fresh_name, ("column", "direction"))
    checked = quoted(source, f"{{{column}}} {{{way}}}")
    # `_` may be gettext.
    skipped = guard.rewrite.fresh_name("space") if source.scopes.bindings("_") else "_"
    return [
        f"{column}, {skipped}, {way} = {variable}.partition({quoted(source, ' ')})",
        f"if not {column}.isidentifier() or {way}.lower() not in ({words}):",
        refusal,
        f"{variable} = f{checked}.strip()",
    ]
