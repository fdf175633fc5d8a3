"""Whether a value is a string already, so that a fix need not convert it."""

import ast
import re
from contextlib import suppress
from types import NoneType

from wellform.python.semantics.calls import defaults, dotted, last_name, unpacks
from wellform.python.semantics.own_functions import calls_of
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.reaching import definition
from wellform.python.semantics.scopes import Function, position
from wellform.python.semantics.source import UnsureError
from wellform.python.semantics.updates import updates
from wellform.python.semantics.value_types import kind

Types = set[type]
"""`object` stands for one that is not known."""

_FIELDS = re.compile(
    r"(?:\w+\.)?request\.(?:args|form|values|cookies|headers|GET|POST|COOKIES|query|match_info"
    r"|query_params|path_params|post)"
)
_GIVES_TEXT = re.compile(
    r"get_(?:query_|body_)?argument|unquote(?:_plus)?|secure_filename|basename"
)
_KEEP_TEXT = frozenset({"strip", "lstrip", "rstrip", "lower", "upper", "title", "replace"})
_MOST_STEPS = 8


def is_text(source: ProjectFile, value: ast.expr) -> bool:
    """Whether it is a string, or the `None` of a field that was not sent."""
    found = types(source, value)
    return str in found and found <= {str, NoneType}


def is_str(source: ProjectFile, value: ast.expr) -> bool:
    """Whether it is a string, and never `None`."""
    return types(source, value) == {str}


def may_be_missing(source: ProjectFile, value: ast.expr) -> bool:
    return NoneType in types(source, value)


def types(source: ProjectFile, value: ast.expr, steps: int = _MOST_STEPS) -> Types:
    """Follows variables, the fields of a request, and a function's calls in the project."""
    if known := kind(source, value):
        return {known}
    if not steps:
        return {object}

    def of(*values: ast.expr) -> Types:
        return {each for value in values for each in types(source, value, steps - 1)}

    match value:
        case ast.Name():
            found = _of_variable(source, value, steps - 1)
            return found - {NoneType} if _was_tested(source, value) else found
        case ast.BoolOp(ast.Or(), [*tried, last]):
            return (of(*tried) - {NoneType}) | of(last)
        case ast.IfExp(_, first, second):
            return of(first, second)
        case ast.Tuple():
            return {tuple}
        case ast.Subscript(fields) if _are_fields(source, fields):
            return {str}
        case ast.Call(ast.Attribute(fields, "get"), [_, *default], []) if _are_fields(
            source, fields
        ):
            return {str} | (of(*default) or {NoneType})
        case ast.Call(function, [_, *default]) if _GIVES_TEXT.fullmatch(last_name(function)):
            return {str} | of(*default, *(k.value for k in value.keywords if k.arg == "default"))
        case ast.Attribute(owner, "path") if last_name(owner) == "request":
            return {str}
        case ast.Attribute(attr="filename"):
            return {str}
        case ast.Call(ast.Attribute(text, method)) if method in _KEEP_TEXT:
            return {str} if of(text) <= {str, NoneType} else {object}
    return {object}


def _of_variable(source: ProjectFile, read: ast.Name, steps: int) -> Types:
    found = Types()
    for update in updates(source, read.id, read):
        if update.value:
            found |= types(source, update.value, steps)
        elif isinstance(update.statement, Function):
            found |= _of_parameter(source, update.statement, read.id, steps)
        else:
            found.add(object)
    return found or {object}


def _of_parameter(source: ProjectFile, function: Function, name: str, steps: int) -> Types:
    if function.decorator_list:
        routes = " ".join(map(ast.unparse, function.decorator_list))
        converters = set(re.findall(rf"<(\w+:)?{name}>", routes))
        is_optional = function.args.defaults or "defaults=" in routes
        is_plain = converters and converters <= {"", "string:", "path:"}
        return {str} if is_plain and not is_optional else {object}
    parameter = next((p for p in function.args.args if p.arg == name), None)
    if parameter is None or source.parent(function) is not source.module:
        return {object}
    default, found = dict(defaults(function.args)).get(parameter), Types()
    with suppress(UnsureError):
        for called in source.once(calls_of, function):
            if given := called.argument(parameter):
                found |= types(called.source, given, steps)
            elif default and not unpacks(called.call):
                found |= types(source, default, steps)
            else:
                found.add(object)
    return found or {object}


def _are_fields(source: ProjectFile, node: ast.expr) -> bool:
    match holder := definition(source, node):
        case ast.Await(ast.Call(function)):
            holder = function
    return bool(_FIELDS.fullmatch(dotted(holder)))


def _was_tested(source: ProjectFile, read: ast.Name) -> bool:
    """Whether the read is under `if name:`, or after `if not name:` has left the function."""
    around = set(source.ancestors(read))
    for earlier in source.scopes.variable(read.id, read).reads:
        choice = source.statement(earlier)
        if not isinstance(choice, ast.If) or position(earlier) >= position(read):
            continue
        if not around.isdisjoint(choice.body):
            if earlier in _operands(choice.test, ast.And):
                return True
        elif (
            isinstance(choice.body[-1], ast.Return | ast.Raise) and source.parent(choice) in around
        ):
            tests = map(ast.unparse, _operands(choice.test, ast.Or))
            if not {f"not {read.id}", f"{read.id} is None"}.isdisjoint(tests):
                return True
    return False


def _operands(test: ast.expr, operator: type[ast.boolop]) -> list[ast.expr]:
    return test.values if isinstance(test, ast.BoolOp) and isinstance(test.op, operator) else [test]
