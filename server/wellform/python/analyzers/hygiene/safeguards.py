"""Random numbers, digests, cookies and logs. Each test holds if something rests on them."""

import ast
import re

from wellform.python import secrets
from wellform.python.analyzers.hygiene.inputs import has_neighbours, is_inner
from wellform.python.analyzers.hygiene.settings import is_deployed
from wellform.python.semantics.calls import argument, last_name, passed_to, string
from wellform.python.semantics.labels import labels
from wellform.python.semantics.libraries.digests import hashes_a_password
from wellform.python.semantics.libraries.purposes import (
    guards_access,
    makes_a_code_for_others,
    takes_a_secret,
)
from wellform.python.semantics.origins import imported_modules
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.provenance import ingredients, products
from wellform.python.semantics.reaching import definition
from wellform.python.semantics.scopes import Function

_CLIENTS = frozenset(
    {"requests", "httpx", "urllib.request", "urllib2", "http.client", "aiohttp.ClientSession"}
)
_SERVERS = frozenset({"flask", "django", "fastapi", "starlette", "tornado", "bottle", "cherrypy"})
_SENDS = re.compile(r"post|urlopen|(?:\w+_)?request|api_\w+|\w+_api")
_FETCHES = re.compile(rf"load|fetch|download|{_SENDS.pattern}")
_REMOTE = re.compile(r"https?://(?!localhost|127\.)\w")
_OF_AN_API = re.compile(r"(?i)api_(?:url|base)|endpoint")
_MASK = re.compile(r"\*\*\*|\.\.\.|…")
_ANSWERS_A_CHALLENGE = re.compile(r"\b(?:realm|cnonce|qop)\b")
_UNPREDICTABLE = frozenset({"urandom", "uuid4", "token_bytes", "token_hex", "SystemRandom"})
_REFUSED = re.compile(r"(?i)\b(?:invalid|expired|unknown|stale|bad|wrong) (?:\w+ )?(?:token|key)")
_FIXED_USE = re.compile(
    r"cache|etag|legacy|pwned|hibp|htpasswd|ssha|scram|ntlm|radius|(?:md5|sha\d+|apr1)_?crypt",
    re.IGNORECASE,
)
_OF_TEXT = frozenset({*dir(str), *dir(bytes)})


def draws_a_safeguard(source: ProjectFile, node: ast.AST) -> bool:
    if not isinstance(node, ast.Call):
        return True
    if not has_neighbours(source):
        return guards_access(source, node) or makes_a_code_for_others(source, node)
    if "salt" in source.code(source.statement(node)).partition("=")[0].lower():
        return False  # it is stored in the open, and only has to differ from others
    picks_an_option = any(isinstance(each, ast.List | ast.Tuple) for each in node.args)
    return guards_access(source, node) and not (picks_an_option or _is_a_client(source))


def hash_protects(source: ProjectFile, node: ast.AST) -> bool:
    if not isinstance(node, ast.Call):
        return True
    if not is_own_choice(source, node):
        return False
    if (is_of_a_password := hashes_a_password(source, node)) or has_neighbours(source):
        return is_of_a_password  # a signature in a package is mostly made as a protocol says
    if takes_a_secret(source, node):
        return True
    is_random = not _UNPREDICTABLE.isdisjoint(map(last_name, ingredients(source, node)))
    return guards_access(source, node) and not is_random


def is_own_choice(source: ProjectFile, node: ast.AST) -> bool:
    """Not for a key of a cache, nor where a protocol or a stored format fixes the hash."""
    names = [each.name for each in source.ancestors(node) if isinstance(each, Function)]
    names += [source.path.stem] if source.path else []
    if has_neighbours(source) and any(map(_FIXED_USE.search, names)):
        return False
    return not (isinstance(node, ast.Call) and _is_for_a_service(source, node))


def is_own_cipher(source: ProjectFile, _: ast.AST) -> bool:
    """A client encrypts as the other side's protocol says."""
    return not (is_inner(source) and source.once(_calls_a_service) and _is_a_client(source))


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
    return not whole or not all(_has_fields(source, n) or _is_masked(source, n) for n in whole)


def _is_masked(source: ProjectFile, name: ast.Name) -> bool:
    """Whether it is a slice with stars or dots."""
    parts = list(ast.walk(definition(source, name)))
    is_cut = any(isinstance(each, ast.Slice) for each in parts)
    return is_cut and any(_MASK.search(string(each) or "") for each in parts)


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
    if not _SERVERS.isdisjoint(modules):
        return False
    return not _CLIENTS.isdisjoint(modules) or source.once(_calls_a_service)


def _calls_a_service(source: ProjectFile) -> bool:
    """Whether it fetches another host's URL through its project's own client, or names an API's."""
    for url in (node for node, text in source.strings.items() if _REMOTE.match(text)):
        takers = filter(None, (passed_to(source, each) for each in products(source, url)))
        is_fetched = any(_FETCHES.fullmatch(last_name(each.func)) for each in takers)
        if is_fetched or any(map(_OF_AN_API.search, labels(source, url))):
            return True
    return False
