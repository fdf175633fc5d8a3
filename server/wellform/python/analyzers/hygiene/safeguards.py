"""Secrets, random numbers, digests and cookies. Each test holds if something rests on them."""

import ast
import re

from wellform.python import secrets
from wellform.python.analyzers.hygiene.inputs import is_inner
from wellform.python.analyzers.hygiene.settings import is_deployed
from wellform.python.semantics.calls import argument, last_name, passed_to, string
from wellform.python.semantics.labels import labels
from wellform.python.semantics.libraries.digests import hashes_a_password
from wellform.python.semantics.libraries.purposes import (
    guards_access,
    makes_a_code_for_others,
    takes_a_secret,
)
from wellform.python.semantics.libraries.written_secrets import secrets_in, suspected_values
from wellform.python.semantics.origins import imported_modules
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.provenance import ingredients, products
from wellform.python.semantics.scopes import Function

_CLIENTS = frozenset(
    {"requests", "httpx", "urllib.request", "urllib2", "http.client", "aiohttp.ClientSession"}
)
_SERVERS = frozenset({"flask", "django", "fastapi", "starlette", "tornado", "bottle", "cherrypy"})
_SENDS = re.compile(r"post|urlopen|(?:\w+_)?request|api_\w+|\w+_api")
_ANSWERS_A_CHALLENGE = re.compile(r"\b(?:realm|cnonce|qop)\b")
_UNPREDICTABLE = frozenset({"urandom", "uuid4", "token_bytes", "token_hex", "SystemRandom"})
_REFUSED = re.compile(r"(?i)\b(?:invalid|expired|unknown|stale|bad|wrong) (?:\w+ )?(?:token|key)")
_OF_TEXT = frozenset({*dir(str), *dir(bytes)})


def is_secret(source: ProjectFile, node: ast.AST) -> bool:
    """Bandit goes by a part of the name alone."""
    for value in suspected_values(source, node):
        if (text := source.strings.get(value)) is None:
            continue
        if secrets.is_sentence(text):
            continue
        is_named = any(secrets.is_secret(label, text) for label in labels(source, value))
        if (is_named and not secrets.is_wording(text)) or secrets.is_secret_by_value(text):
            return True
        if not text or value in source.once(secrets_in):  # other empty ones are notices
            return True
    return False


def draws_a_safeguard(source: ProjectFile, node: ast.AST) -> bool:
    if not isinstance(node, ast.Call):
        return True
    if not is_inner(source):
        return guards_access(source, node) or makes_a_code_for_others(source, node)
    picks_an_option = any(isinstance(each, ast.List | ast.Tuple) for each in node.args)
    return guards_access(source, node) and not (picks_an_option or _is_a_client(source))


def hash_protects(source: ProjectFile, node: ast.AST) -> bool:
    if not isinstance(node, ast.Call):
        return True
    if _is_for_a_service(source, node):
        return False
    if hashes_a_password(source, node) or takes_a_secret(source, node):
        return True
    is_random = not _UNPREDICTABLE.isdisjoint(map(last_name, ingredients(source, node)))
    return guards_access(source, node) and not is_random


def is_own_choice(source: ProjectFile, node: ast.AST) -> bool:
    return not (isinstance(node, ast.Call) and _is_for_a_service(source, node))


def holds_a_login(source: ProjectFile, node: ast.AST) -> bool:
    """Whether the cookie is one that is worth stealing."""
    if not is_deployed(source, node):
        return False
    if not isinstance(node, ast.Call) or "_COOKIE_" in ast.unparse(node).partition(",")[0]:
        code = ast.unparse(source.statement(node))
        classes = (each.name for each in source.ancestors(node) if isinstance(each, ast.ClassDef))
        names = " ".join([source.path.stem if source.path else "", *classes])
        is_final = "prod" in names.lower() or "HTTPONLY" in code
        is_default = is_inner(source) and not is_final  # whoever serves it over HTTPS sets another
        return not is_default and secrets.mentions_a_login(code)
    name = ast.unparse(argument(node, "key", 0) or node)
    return secrets.mentions_a_login(name) and not re.search("(?i)[cx]srf", name)


def logs_text(source: ProjectFile, node: ast.AST) -> bool:
    """A refused token opens nothing, and one with fields is a record that need not print it."""
    if _REFUSED.search(" ".join(filter(None, map(string, ast.walk(node))))):
        return False
    named = [n for n in ast.walk(node) if isinstance(n, ast.Name) and secrets.naming(n.id)]
    whole = [n for n in named if not isinstance(source.parent(n), ast.Attribute)]
    return not whole or not all(_has_fields(source, each) for each in whole)


def _has_fields(source: ProjectFile, name: ast.Name) -> bool:
    uses = map(source.parent, source.scopes.variable(name.id, name).reads)
    return any(isinstance(use, ast.Attribute) and use.attr not in _OF_TEXT for use in uses)


def _is_for_a_service(source: ProjectFile, call: ast.Call) -> bool:
    """A client hashes as the other side's protocol says, and cannot choose a better way."""
    outermost = [each for each in source.ancestors(call) if isinstance(each, Function)][-1:]
    if any(_ANSWERS_A_CHALLENGE.search(source.code(each)) for each in outermost):
        return True
    takers = filter(None, (passed_to(source, each) for each in products(source, call)))
    if any(_SENDS.fullmatch(last_name(each.func)) for each in takers):
        return True
    return is_inner(source) and _is_a_client(source)


def _is_a_client(source: ProjectFile) -> bool:
    """Whether the file makes requests, and serves none."""
    modules = imported_modules(source)
    return _SERVERS.isdisjoint(modules) and not _CLIENTS.isdisjoint(modules)
