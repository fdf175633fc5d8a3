"""A temporary name that now comes with its file or its folder."""

import ast

from wellform.python.cursor.same_job.comparison import Comparison
from wellform.python.semantics.calls import argument, is_constant, passed_to
from wellform.python.semantics.libraries.paths import write_mode
from wellform.python.semantics.origins import origin
from wellform.python.semantics.reaching import is_only_reported, uses

_MAKERS = {
    ast.Subscript: "tempfile.mkstemp",
    ast.Tuple: "tempfile.mkstemp",
    ast.Attribute: "tempfile.NamedTemporaryFile",
    ast.Call: "tempfile.mkdtemp",
}
"""By how the name is taken from the result."""


def same_file(both: Comparison, old: ast.AST, new: ast.AST) -> bool:
    match old, new:
        case ast.Assign([name], ast.Call() as was), ast.Assign(
            [ast.Tuple([ast.Name(descriptor), kept]) as taken], ast.Call() as now
        ):
            is_free = not both.old.scopes.is_used(descriptor, old)
            return is_free and both.same(name, kept) and _makes_it(both, was, now, taken)
        case ast.Call() as was, (
            ast.Subscript(ast.Call() as now, ast.Constant(1))
            | ast.Attribute(ast.Call() as now, "name")
            | (ast.Call() as now)
        ):
            return _makes_it(both, was, now, new)
    return False


def _makes_it(both: Comparison, old: ast.Call, new: ast.Call, taken: ast.AST) -> bool:
    maker = origin(both.new, new.func)
    if origin(both.old, old.func) != "tempfile.mktemp" or maker != _MAKERS[type(taken)]:
        return False
    was, now = both.old_stubs.arguments(old), both.new_stubs.arguments(new)
    if isinstance(taken, ast.Attribute) and not is_constant(now.pop("delete", None), False):
        return False
    places = [each for each in uses(both.old, old) or () if not is_only_reported(both.old, each)]
    if not (places and all(both.same(was.get(key), now.get(key)) for key in {*was, *now})):
        return False
    if maker == "tempfile.mkdtemp":
        call = passed_to(both.old, places[0])
        return call is not None and is_constant(argument(call, "exist_ok", 2), True)
    mode = write_mode(both.old, places[0])
    return mode is not None and "x" not in mode
