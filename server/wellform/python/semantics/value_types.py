"""The type of an expression, where the file alone shows it."""

import ast

from wellform.python.semantics.origins import may_be_none, origin
from wellform.python.semantics.reaching import definition
from wellform.python.semantics.source import Source

_BY_ORIGIN: dict[str, type] = {
    "builtins.bytes()": bytes,
    "builtins.float()": float,
    "builtins.input()": str,
    "builtins.int()": int,
    "builtins.len()": int,
    "builtins.repr()": str,
    "builtins.str()": str,
    "getpass.getpass()": str,
    "os.environ[]": str,
    "os.getpid()": int,
    "os.path.join()": str,
    "shlex.join()": str,
    "shlex.quote()": str,
    "sys.argv[]": str,
    "sys.executable": str,
}
_BY_METHOD: dict[str, type] = {
    **dict.fromkeys(("decode", "hexdigest", "isoformat", "strftime"), str),
    "encode": bytes,
}
_SAME_KIND = frozenset({"format", "join", "lower", "lstrip", "replace", "rstrip", "strip", "upper"})


def kind(source: Source, node: ast.expr) -> type | None:
    match definition(source, node):
        case ast.Constant(value):
            return type(value)
        case ast.JoinedStr():
            return str
        case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Mult() | ast.Mod(), right):
            first = kind(source, left)
            return first if first in (str, bytes) or first is kind(source, right) else None
        case ast.Call(ast.Attribute(_, method)) if method in _BY_METHOD:
            return _BY_METHOD[method]
        case ast.Call(ast.Attribute(receiver, method)) if method in _SAME_KIND:
            if (own := kind(source, receiver)) in (str, bytes):
                return own
    known = _BY_ORIGIN.get(origin(source, node))
    return None if known and may_be_none(source, node) else known


def is_number(source: Source, node: ast.expr) -> bool:
    return kind(source, node) in (int, float)
