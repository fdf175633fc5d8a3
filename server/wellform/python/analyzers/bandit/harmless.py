"""Reasons, seen in the file itself, why one of Bandit's issues does no harm.

Each shows what the code is. That nothing is known against it is never a reason.
"""

import ast
import re
from collections.abc import Callable
from typing import Any

from bandit.plugins.general_hardcoded_password import RE_CANDIDATES

from wellform.python import secrets
from wellform.python.semantics.calls import (
    argument,
    last_name,
    method_call,
)
from wellform.python.semantics.labels import labels
from wellform.python.semantics.libraries.digests import names_a_password
from wellform.python.semantics.libraries.purposes import DELAY
from wellform.python.semantics.libraries.written_secrets import (
    is_only_a_label,
    suspected_values,
)
from wellform.python.semantics.origins import may_be_none, origins
from wellform.python.semantics.reaching import definition, is_only_reported, uses
from wellform.python.semantics.scopes import Container
from wellform.python.semantics.source import Source
from wellform.python.semantics.string_templates import whole_string

FIXTURE = "it is part of a test"

_IN_TESTS = frozenset({"B105", "B106", "B107", "B108", "B110", "B112", "B113", "B311", "B324"})
_CLEAN_UPS = frozenset({"aclose", "cancel", "close", "disconnect", "dispose", "quit"})
_TAG = re.compile(r"(?:\w*_)?(?:etag|cache_key|gravatar)(?:_hash)?", re.IGNORECASE)
_CONFINE_MEMBERS = frozenset({"zipfile", "py7zr"})
_TYPE_TESTS = frozenset({"callable", "hasattr", "isinstance", "issubclass"})
_ABOUT_ACCESS = re.compile(r"user|perm|role|admin", re.IGNORECASE)

_Reason = Callable[[Source, Any], str | None]


def harmless(issue: Any, source: Callable[[], Source], *, in_test: bool) -> str | None:
    if in_test and issue.test_id in _IN_TESTS:
        return FIXTURE
    if issue.test_id == "B101":  # it is common, and needs nothing but its own node
        return _assertion(issue.node.test)
    reason = _REASONS.get(issue.test_id)
    return reason(source(), issue) if reason else None


def _label(source: Source, issue: Any) -> str | None:
    """Bandit names only the first in a call or a signature, so all of them are looked at."""
    values = suspected_values(source, issue.node)
    named = ((label, value) for value in values for label in labels(source, value))
    suspects = [pair for pair in named if RE_CANDIDATES.search(pair[0])]
    is_plain = suspects and all(is_only_a_label(source, *pair) for pair in suspects)
    return "it is no secret" if is_plain else None


def _assertion(test: ast.expr) -> str | None:
    if not _states_a_type(test):
        return None
    code = ast.unparse(test)
    is_about_secrets = secrets.mentions_a_secret(code) or secrets.mentions_a_login(code)
    return None if is_about_secrets or _ABOUT_ACCESS.search(code) else "it only states a type"


def _states_a_type(test: ast.expr) -> bool:
    match test:
        case ast.BoolOp(values=parts):
            return all(map(_states_a_type, parts))
        case ast.Call(ast.Name(name)):
            return name in _TYPE_TESTS
        case ast.Compare(ast.Name() | ast.Attribute(), [ast.IsNot()], [ast.Constant(None)]):
            return True
    return False


def _address(source: Source, issue: Any) -> str | None:
    outer = source.parent(issue.node)
    if isinstance(outer, ast.Tuple | ast.List | ast.Set):
        outer = source.parent(outer)
    return "it is only compared" if isinstance(outer, ast.Compare) else None


def _timeout(source: Source, issue: Any) -> str | None:
    call = issue.node
    owner = definition(source, call.func.value) if isinstance(call.func, ast.Attribute) else None
    if isinstance(owner, Container):
        return "this is not the library of that name"
    match argument(call, "timeout"):
        case ast.Call(ast.Name("getattr"), [_, _, default]) if not may_be_none(source, default):
            return "a timeout is given"
        case ast.Call(ast.Name("float" | "int" | "max" | "min")) | ast.BinOp():
            return "a timeout is given"
    return None


def _archive(source: Source, issue: Any) -> str | None:
    packages = {name.partition(".")[0] for name in origins(source, issue.node.func)}
    is_safe = packages <= _CONFINE_MEMBERS
    return f"{' and '.join(sorted(packages))} keeps members inside the folder" if is_safe else None


def _query(source: Source, issue: Any) -> str | None:
    places = uses(source, whole_string(source, issue.node))
    is_message = places and all(_is_shown(source, each) for each in places)
    return "it is a message, not a query" if is_message else None


def _is_shown(source: Source, text: ast.expr) -> bool:
    outer = source.parent(text)
    is_raised = isinstance(outer, ast.Call) and isinstance(source.parent(outer), ast.Raise)
    return is_raised or is_only_reported(source, text)


def _markup(source: Source, issue: Any) -> str | None:
    call = method_call(source, issue.node)
    is_text = call and last_name(call.func) in ("striptags", "unescape")
    return "the result is a plain string" if is_text else None


def _ignored_error(source: Source, issue: Any) -> str | None:
    attempt = source.parent(issue.node)
    assert isinstance(attempt, ast.Try | ast.TryStar)
    return "it only guards a clean-up" if all(map(_cleans_up, attempt.body)) else None


def _cleans_up(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(attr=method), [], [])):
            return method in _CLEAN_UPS
        case ast.Expr(ast.Await(call)):
            return _cleans_up(ast.Expr(call))
        case ast.If(ast.Name() | ast.Attribute(), body, []):
            return all(map(_cleans_up, body))
    return False


def _random_number(source: Source, issue: Any) -> str | None:
    return "it only sets a delay" if _serves_only(source, issue.node, DELAY) else None


def _digest(source: Source, issue: Any) -> str | None:
    is_tag = _serves_only(source, issue.node, _TAG)
    is_tag &= not names_a_password(source.ancestors(issue.node))
    return "it only makes a tag for a cache or an avatar" if is_tag else None


def _serves_only(source: Source, node: ast.expr, purpose: re.Pattern[str]) -> bool:
    """Whether a value is named for the purpose, or goes only where that is named."""
    whole = _derived(source, node)
    places = (each for each in uses(source, whole) or () if not is_only_reported(source, each))
    names = [_recipient(source, _derived(source, each)) for each in places]
    is_named = purpose.fullmatch(_recipient(source, whole))
    return bool(is_named or (names and all(map(purpose.fullmatch, names))))


def _derived(source: Source, node: ast.expr) -> ast.expr:
    """The largest expression that is just arithmetic on `node`, or a part or a method of it."""
    while True:
        match outer := source.parent(node):
            case ast.BinOp() | ast.Attribute():
                node = outer
            case ast.Call(inner) | ast.Subscript(inner) if inner is node:
                node = outer
            case _:
                return node


def _recipient(source: Source, value: ast.expr) -> str:
    """The name of the variable, the keyword or the function that is given `value`."""
    outer = source.parent(value)
    if isinstance(outer, ast.Call):
        return last_name(outer.func)
    return "" if isinstance(outer, ast.Compare) else " ".join(labels(source, value))


_REASONS: dict[str, _Reason] = {
    "B104": _address,
    **dict.fromkeys(("B105", "B106", "B107"), _label),
    "B108": _address,
    "B110": _ignored_error,
    "B113": _timeout,
    "B202": _archive,
    "B311": _random_number,
    "B324": _digest,
    "B608": _query,
    "B704": _markup,
}
