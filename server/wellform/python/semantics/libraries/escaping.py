"""Whether a value has been escaped for SQL already. Binding it would then escape it twice."""

import ast
import re
import sys

from wellform.python.semantics.calls import last_name
from wellform.python.semantics.origins import origin
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.provenance import ingredients
from wellform.python.semantics.reaching import reaching
from wellform.python.semantics.scopes import Container, Function

_SAYS_ESCAPED = re.compile(r"escap|quoted|sanit", re.IGNORECASE)
_MAY_ESCAPE = re.compile(r"quote|mogrify|literal(?!_eval)|adapt", re.IGNORECASE)
_ESCAPES = re.compile(
    r"(?:\w*_)?(?:escape_(?:str|string|literal|item|sql)|mogrify|quote_(?:literal|sql|value)"
    r"|sql_?(?:escape|quote)|QuotedString|adapt|addslashes)"
)
_HANDLES_QUOTES = re.compile(r"[\W_]*'[\W_]*|%%|\\[\\:]|(?!.*\b(?i:from|values|set)\b).*\w''\w.*")
"""A string such as the two in `replace("'", "''")`, or data with a doubled quote in it."""
_WORTH_PARSING = re.compile(
    rb"""\\'|\\x27|\b39\b|"[^"\w\n]*'[^"\w\n]*"|\w''\w|%%|\\\\[\\:"']|escape|(?i:quote)|mogrify|adapt"""
    rb"|addslashes"
)
_ONLY_LOOKS = ("endswith", "format", "lstrip", "rstrip", "startswith", "strip")
_TEXT_METHODS = frozenset(dir(str) + dir(bytes)) | {"get", "getlist"}
_RAW_INPUT = re.compile(
    r"builtins\.input|getpass\.|sys\.argv|os\.(?:environ|getenv)|flask\.request"
)


def is_escaped(module: ProjectFile, value: ast.expr) -> bool:
    """Whether the code that makes `value` shows that it is escaped, or is SQL's own text."""
    nodes = ingredients(module, value)
    return any(
        _SAYS_ESCAPED.search(last_name(node))
        or (isinstance(node, ast.Call) and _MAY_ESCAPE.search(last_name(node.func)))
        or _escapes(node, module.parent(node))
        for node in nodes
        if isinstance(node, ast.expr)
    )


def is_unescaped(module: ProjectFile, value: ast.expr) -> bool:
    """Prove it: it is raw input, or else no code in the project could have escaped it."""
    nodes = ingredients(module, value)
    if any(isinstance(node, ast.Call) and _is_opaque(module, node) for node in nodes):
        return False
    is_raw = not any(_may_be_set_elsewhere(module, node) for node in nodes)
    return is_raw or not module.is_anywhere(_WORTH_PARSING, _has_escaping)


def _is_opaque(module: ProjectFile, call: ast.Call) -> bool:
    """Whether it hands a value to code that cannot be read here."""
    arguments = [*call.args, *(each.value for each in call.keywords)]
    package = origin(module, call.func).partition(".")[0]
    return not (
        all(isinstance(each, ast.Constant) for each in arguments)
        or package in sys.stdlib_module_names
        or (isinstance(call.func, ast.Attribute) and call.func.attr in _TEXT_METHODS)
        or (isinstance(call.func, ast.Name) and isinstance(reaching(module, call.func), Function))
    )


def _may_be_set_elsewhere(module: ProjectFile, node: ast.AST) -> bool:
    """Whether `node` stands for something that other code can fill or change."""
    match node:
        case ast.Name(name, ast.Load()):
            bindings = module.scopes.variable(name, node).bindings
            is_variable = bool(bindings) and all(isinstance(b, ast.Name) for b in bindings)
            outer = module.parent(node)
            named = origin(module, outer if isinstance(outer, ast.Attribute) else node)
            return not (is_variable or _RAW_INPUT.match(named) or named == "builtins.str")
    return isinstance(node, Container)


def _has_escaping(tree: ast.Module) -> bool:
    return any(_escapes(n, outer) for outer in ast.walk(tree) for n in ast.iter_child_nodes(outer))


def _escapes(node: ast.AST, outer: ast.AST) -> bool:
    match node:
        case ast.Constant(str(text)) if len(text) < 80 and _HANDLES_QUOTES.fullmatch(text):
            user = last_name(outer.func if isinstance(outer, ast.Call) else outer)
            is_a_piece = isinstance(getattr(outer, "op", outer), ast.JoinedStr | ast.Add | ast.Expr)
            return not (is_a_piece or user in _ONLY_LOOKS or _removes(outer))
        case ast.Call(ast.Name("chr"), [ast.Constant(39)]) | ast.Dict([ast.Constant(39), *_]):
            return True
        case ast.Call(ast.Attribute(owner, "escape" | "quote")):
            return bool(re.search(r"con|db|cur|sql", last_name(owner), re.IGNORECASE))
    return isinstance(node, ast.Name | ast.Attribute) and bool(_ESCAPES.fullmatch(last_name(node)))


def _removes(call: ast.AST) -> bool:
    match call:
        case ast.Call(ast.Attribute(attr="replace"), [_, ast.Constant("" | " " | "_")]):
            return True
    return False
