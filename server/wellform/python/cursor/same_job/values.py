"""Functions, classes and constants that do the job of an unsafe one."""

import ast
import re

from wellform.python.cursor.same_job.comparison import Comparison
from wellform.python.semantics.calls import last_name, passed_to, string
from wellform.python.semantics.libraries.digests import hashes_a_password
from wellform.python.semantics.origins import origin
from wellform.python.semantics.reaching import uses
from wellform.python.semantics.source import Source

_WEAK_HASH = r"(?:md[45]|sha1?)"
_STRONG_HASH = r"(?:sha(?:3_)?(?:256|384|512)|blake2[bs])"
_HASHES = re.compile(r"(?:hashlib|hmac|cryptography)\.")
_SUBSTITUTES = {
    # A call to one of these must also take the same arguments, and its result must fit its uses.
    r"builtins\.eval": r"ast\.literal_eval|json\.loads|builtins\.(?:int|float)",
    r"yaml\.(?:unsafe_|full_)?load(_all|)": r"yaml\.safe_load\1",
    rf"hashlib\.{_WEAK_HASH}": rf"hashlib\.{_STRONG_HASH}",
    r"(.*\.hashes)\.(?:MD5|SHA1)": r"\1\.SHA(?:256|384|512)",
    r"random\.(\w+)": r"(?:random|secrets)\.SystemRandom\(\)\.\1",
    r"random\.choice": r"secrets\.choice",
    r"random\.getrandbits": r"secrets\.randbits",
    r"random\.randbytes": r"secrets\.token_bytes|os\.urandom",
    r"random\.randrange": r"secrets\.randbelow",
    r"random\.Random": r"(?:random|secrets)\.SystemRandom",
    r"os\.path\.join": r"werkzeug\.(?:utils|security)\.safe_join|django\.utils\._os\.safe_join",
    r"ssl\._create_unverified_context": r"ssl\.create_default_context",
    r"(paramiko\.(?:client\.)?)(?:AutoAdd|Warning)Policy": r"\1RejectPolicy",
    # Constants.
    r"yaml\.(C?)(?:Unsafe|Full|)Loader": r"yaml\.\1SafeLoader",
    r"ssl\.CERT_(?:NONE|OPTIONAL)": r"ssl\.CERT_REQUIRED",
    r"ssl\.PROTOCOL_(?:SSLv[23]|TLSv1(?:_1)?)": r"ssl\.PROTOCOL_TLS(?:v1_2)?",
    rf"(?i)'{_WEAK_HASH}'": rf"'{_STRONG_HASH}'",
    r"'0\.0\.0\.0'": r"'127\.0\.0\.1'|'localhost'",
}
_FOR_NEW_DATA = {r"(?:_?pickle|dill|marshal)\.(loads)": r"json\.\1"}
"""These cannot read what the old function did."""
_WRITTEN_SECRET = frozenset({259, 321, 798})


def spelled(source: Source, node: ast.AST) -> str:
    """A constant as Python prints it, and anything else by its origin."""
    if isinstance(node, ast.Constant):
        return repr(node.value)
    if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load):
        return origin(source, node)
    return ""


def is_substitute(both: Comparison, old: ast.AST, new: ast.AST) -> bool:
    if not (was := spelled(both.old, old)) or not (now := spelled(both.new, new)):
        return False
    if re.search(rf"(?i)\b{_WEAK_HASH}\b", was) and not _may_change_hash(both, old):
        return False
    table = _SUBSTITUTES | _FOR_NEW_DATA if both.is_guess else _SUBSTITUTES
    # As one pattern, so that the second half can refer to the groups of the first.
    pairs = (f"{unsafe} (?:{safe})" for unsafe, safe in table.items())
    return any(re.fullmatch(pair, f"{was} {now}") for pair in pairs)


def substituted(both: Comparison, old: ast.AST, new: ast.AST) -> bool:
    """Outside a callee's place, where `same_call` has more to check."""
    if not (isinstance(old, ast.expr) and isinstance(new, ast.expr)):
        return False
    outer = both.old.parent(old) if isinstance(old, ast.Name | ast.Attribute) else None
    return getattr(outer, "func", None) is not old and is_substitute(both, old, new)


def from_environment(both: Comparison, old: ast.AST, new: ast.AST) -> bool:
    """A secret that was written in the code is read from a variable, with no default."""
    if both.weaknesses.isdisjoint(_WRITTEN_SECRET) or string(old) is None:
        return False
    # `getenv` may give None, which would equal a password that was left out.
    may_let_in = isinstance(new, ast.Call) and isinstance(both.old.parent(old), ast.Compare)
    return _reads_environment(both.new, new) and not may_let_in


def environment_reads(source: Source) -> int:
    nodes = (*source.every(ast.Subscript), *source.every(ast.Call))
    return sum(_reads_environment(source, each) for each in nodes)


def _reads_environment(source: Source, node: ast.AST) -> bool:
    match node:
        case ast.Subscript(table, ast.Constant(str())):
            return origin(source, table) == "os.environ"
        case ast.Call(function, [ast.Constant(str())], []):
            return origin(source, function) in ("os.getenv", "os.environ.get")
    return False


def _may_change_hash(both: Comparison, name: ast.AST) -> bool:
    """Not for a password, which no fast hash suits, nor to compare with a digest from elsewhere."""
    source = both.old
    call = passed_to(source, name) or source.parent(name)
    if not isinstance(call, ast.Call) or not _HASHES.match(origin(source, call.func)):
        return False
    return not hashes_a_password(source, call) and not _meets_another_digest(source, call)


def _meets_another_digest(source: Source, value: ast.expr) -> bool:
    for use in uses(source, value) or ():
        match outer := source.parent(use):
            case ast.Attribute() | ast.Subscript() | ast.Call() if not _compares(outer):
                if _meets_another_digest(source, outer):
                    return True
            case ast.Compare(left, _, right) | ast.Call(_, [left, *right]):
                if not all(_HASHES.match(origin(source, side)) for side in (left, *right)):
                    return True
    return False


def _compares(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and last_name(node.func) in ("compare_digest", "assertEqual")
