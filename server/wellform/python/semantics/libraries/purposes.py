"""What a random number, a digest or a piece of text is for, by the names on its way."""

import ast
import re

from wellform.python import secrets
from wellform.python.semantics.calls import last_name, passed_to
from wellform.python.semantics.labels import labels
from wellform.python.semantics.provenance import ingredients, products
from wellform.python.semantics.source import Source

DELAY = re.compile(
    r"(?:\w*_)?(?:sleep|delay|jitter|backoff)(?:_(?:ms|s|secs|seconds|time))?", re.IGNORECASE
)
"""A name for a time to wait."""
_ALPHABET = re.compile(r"ascii_(?:letters|lowercase|uppercase)|(?:hex)?digits")
_MARKUP = re.compile(r"(?:.*_)?(?:html|markup|rendered|render|escape|escaped|attrs)(?:_.*)?")


def guards_access(source: Source, call: ast.Call) -> bool:
    """Whether its result goes into something like a token, a password or a signature."""
    for value in products(source, call):
        names, taker = labels(source, value), passed_to(source, value)
        names += [last_name(taker.func)] if taker else []
        if isinstance(source.parent(value), ast.Return) and (function := source.function(value)):
            names.append(function.name)
        if any(map(secrets.names_a_safeguard, names)):
            return True
    return False


def makes_a_code_for_others(source: Source, call: ast.Call) -> bool:
    """Whether it draws letters or digits for a function whose callers are out of sight."""
    function = source.function(call)
    if function is None or source.scopes.variable(function.name, function).reads:
        return False
    is_returned = any(type(source.parent(each)) is ast.Return for each in products(source, call))
    names = map(last_name, ingredients(source, call))
    return is_returned and any(map(_ALPHABET.fullmatch, names))


def takes_a_secret(source: Source, call: ast.Call) -> bool:
    """Whether a digest is of a secret, as a home-made signature is. `update` may add it."""
    steps = (each for each in products(source, call) if isinstance(each, ast.Call))
    fed = [call, *(each for each in steps if last_name(each.func) == "update")]
    names = (last_name(node) for each in fed for node in ingredients(source, each))
    return any(secrets.naming(name) >= secrets.Naming.KEY for name in names)


def is_named_as_markup(node: ast.AST) -> bool:
    """Whether a variable's or a function's name says that it gives HTML."""
    return bool(_MARKUP.fullmatch(last_name(node).lower()))
