"""The names that the code gives to a value, which are often the only sign of what it is for."""

import ast

from wellform.python.semantics.calls import defaults, last_name, string
from wellform.python.semantics.source import Source


def labels(source: Source, value: ast.expr) -> list[str]:
    """The variables, keys and parameters that are set to `value`, or compared with it."""
    match outer := source.parent(value):
        case ast.Assign(targets):
            return list(map(_label, targets))
        case ast.AnnAssign(target) | ast.Compare(target) if target is not value:
            return [_label(target)]
        case ast.keyword(str(name)):
            return [name]
        case ast.Dict():
            return [source.once(keys_by_value, outer).get(value, "")]
        case ast.arguments():
            return [name.arg for name, default in defaults(outer) if default is value]
    return []


def keys_by_value(_: Source, table: ast.Dict) -> dict[ast.expr, str]:
    return {value: string(key) or "" for key, value in zip(table.keys, table.values, strict=True)}


def _label(target: ast.expr) -> str:
    return string(getattr(target, "slice", None)) or last_name(target)
