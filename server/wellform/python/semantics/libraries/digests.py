"""What is hashed, and where the digest goes."""

import ast
import re
from collections.abc import Iterable

from wellform.python import secrets
from wellform.python.semantics.calls import last_name, method_call, passed_to, string
from wellform.python.semantics.origins import origin
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.provenance import ingredients
from wellform.python.semantics.reaching import holder, is_only_reported, uses
from wellform.python.semantics.scopes import Function

_SHARED = re.compile(r"checksum|etag|gravatar|signature|integrity|verify|remote|upload", re.I)
_PROTOCOLS = re.compile(
    r"""RFC|["'](?:blob|tree|commit) |258EAFA5|(?<![a-z])(?i:(?:bit)?torrent|bencode|info_?hash"""
    r"|magnet|g?r?avatar|websocket|realm|pwned|hibp|oauth|[th]otp|etag|shasum|ntlm|dkim|nsec3)"
)
"""The telltale strings of Git's object ids and WebSocket's handshake, and the names of others."""
_CONVERTS = re.compile(r"builtins\.(?:str|int|len)|base64\..*|binascii\..*|.*\.hashes\.Hash")


def names_a_password(ancestors: Iterable[ast.AST]) -> bool:
    """Whether a call's statement or its function speaks of one, given the nodes around the call."""
    around = list(ancestors)
    statement = next((node for node in around if isinstance(node, ast.stmt)), None)
    fields = ast.iter_child_nodes(statement) if statement else ()
    parts = [n for field in fields if isinstance(field, ast.expr) for n in ast.walk(field)]
    return _any_password([*parts, *[node for node in around if isinstance(node, Function)][:1]])


def hashes_a_password(module: ProjectFile, call: ast.Call) -> bool:
    """Also follow what is hashed through variables, and through later calls of `update`."""
    fed = (method_call(module, use) for use in uses(module, call) or ())
    inputs = (ingredients(module, each) for each in (call, *filter(None, fed)))
    return names_a_password(module.ancestors(call)) or any(map(_any_password, inputs))


def _any_password(nodes: Iterable[ast.AST]) -> bool:
    words = (
        node.name if isinstance(node, Function) else last_name(node) or string(node)
        for node in nodes
    )
    return any(word and len(word) < 40 and secrets.mentions_a_password(word) for word in words)


def may_be_prescribed(module: ProjectFile, call: ast.Call) -> bool:
    """Whether a protocol or a format may fix the algorithm. Raw digests are mostly made for one."""
    methods = (method_call(module, use) for use in uses(module, call) or ())
    is_raw = any(each and last_name(each.func) == "digest" for each in methods)
    return is_raw or bool(_PROTOCOLS.search(module.text))


def may_leave(module: ProjectFile, call: ast.Call) -> bool:
    """Whether the digest may be stored, sent, or compared with one that was made elsewhere."""
    agenda: list[ast.expr] = [call]
    seen = set()
    while agenda:
        if (value := agenda.pop()) not in seen:
            seen.add(value)
            if (onward := _next_places(module, value)) is None:
                return True
            agenda += onward
    return False


def _next_places(module: ProjectFile, value: ast.expr) -> list[ast.expr] | None:
    """Where `value` goes next; None if that is out of sight."""
    if name := holder(module, value):
        return None if _is_shared(module, name.id, name) else uses(module, value)
    match outer := module.parent(value):
        case ast.Return():
            return _calls_of(module, module.function(outer))
        case ast.Subscript(_, key) if key is value:
            return []
        case ast.Compare(left, _, others):
            sides = (ast.unparse(each) for each in (left, *others))
            return [] if all(re.search(r"md5|sha1|cache|seen", each) for each in sides) else None
        case ast.Expr():
            return []
    if taker := passed_to(module, value):
        is_local = _CONVERTS.fullmatch(origin(module, taker.func))
        return [] if is_only_reported(module, value) else [taker] if is_local else None
    return [outer] if isinstance(outer, ast.expr) else None


def _calls_of(module: ProjectFile, function: Function | None) -> list[ast.expr] | None:
    if function is None or function.decorator_list or _is_shared(module, function.name, function):
        return None
    if isinstance(module.parent(function), ast.ClassDef):
        return None
    calls = map(module.parent, module.scopes.variable(function.name, function).reads)
    return [call for call in calls if isinstance(call, ast.expr)]


def _is_shared(module: ProjectFile, name: str, at: ast.AST) -> bool:
    is_global = module.scopes.scope(at) is module.module
    return bool(_SHARED.search(name)) or (is_global and module.is_used_elsewhere(name))
