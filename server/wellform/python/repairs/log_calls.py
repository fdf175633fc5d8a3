"""The fields of a message that is formatted with `%`, and the logger that a file uses."""

import ast
import re

from wellform.core.text import Edit
from wellform.python.repairs.carriers import Value
from wellform.python.repairs.writing.guards import WERKZEUG, framework
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.calls import last_name, string, unpacks
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.reaching import holder
from wellform.python.semantics.scopes import position

_FIELD = re.compile(
    r"""%%|(?P<quote>(?<!\\)['"])?%[-#0 +.\d]*(?P<type>[a-zA-Z])(?(quote)(?P=quote))"""
)


def percent_field(value: Value) -> Edit | None:
    """The `%s` or `%r` that a value fills, by a logger or by `%`, with any quotes around it."""
    source, node = value
    match outer := source.parent(node):
        case ast.Call(_, [form, *given]) if (
            not unpacks(outer) and last_name(outer.func) != "format"
        ):
            pass
        case ast.BinOp(form, ast.Mod()):
            given = [node]
        case ast.Tuple(given) if isinstance(operation := source.parent(outer), ast.BinOp):
            form = operation.left
        case _:
            return None
    if string(form) is None or node not in given:
        return None
    start, end = source.start(form) + 1, source.end(form) - 1
    fields = [each for each in _FIELD.finditer(source.text, start, end) if each["type"]]
    if len(fields) != len(given) or (field := fields[given.index(node)])["type"] not in "sr":
        return None
    return Edit(*field.span(), field[0])


def logger(rewrite: Rewrite, source: ProjectFile, at: ast.AST) -> str:
    """The module's own logger, or else that of Flask's application or of the module's name."""
    for target, is_app in source.once(_loggers):
        is_visible = source.scopes.variable(target.id, at).bindings == [target]
        if is_visible and position(target) < position(at):
            return f"{target.id}.logger" if is_app else target.id
    return f"{rewrite.name('logging', 'getLogger')}(__name__)"


def _loggers(source: ProjectFile) -> list[tuple[ast.Name, bool]]:
    makers = {"getLogger": False, "get_logger": False}
    if framework(source) in WERKZEUG:
        makers |= {"Flask": True, "Quart": True}
    calls = (call for call in source.every(ast.Call) if last_name(call.func) in makers)
    held = ((holder(source, call), makers[last_name(call.func)]) for call in calls)
    found = [
        (name, is_app)
        for name, is_app in held
        if name and source.parent(source.parent(name)) is source.module
    ]
    return sorted(found, key=lambda each: each[1])
