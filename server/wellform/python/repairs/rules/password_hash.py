"""A password under a fast hash

Unsafe: the hashes that are stored already no longer match, and new ones may be longer. Every place
in the project that makes or checks such a hash changes with it.

A hash with a salt of its own becomes PBKDF2. Any other becomes the hash of Django, Werkzeug or
bcrypt, whichever the project has, and each comparison becomes that library's check.

```diff
-user.password = hashlib.md5(password.encode()).hexdigest()
+user.password = generate_password_hash(password)
-if user.password == hashlib.md5(password.encode()).hexdigest():
+if check_password_hash(user.password, password):
```

Declines when a digest is sent somewhere, as a protocol may ask for it, and when rows are looked up
by a hash that has no salt.
"""

import ast
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import product
from typing import NamedTuple

from wellform.core.fixes import Fix, Safety
from wellform.embedded.text import HOLE
from wellform.python.repairs.rule import rule
from wellform.python.repairs.writing.guards import framework
from wellform.python.repairs.writing.literals import quoted, splice
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.calls import last_name, passed_to
from wellform.python.semantics.effects import can_move
from wellform.python.semantics.libraries.digests import hashes_a_password
from wellform.python.semantics.libraries.password_hashes import Digest, Use, fate, kin
from wellform.python.semantics.origins import imported_modules
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.reaching import definition, holder, uses
from wellform.python.semantics.source import UnsureError
from wellform.python.semantics.string_templates import Hole, template

_SALT = re.compile(r"(?i)salt(?!ed)")
_ITERATIONS = "600_000"
_CHANGE = "(stored hashes no longer match, so passwords must be set again)"


class _Hasher(NamedTuple):
    packages: tuple[str, ...]
    module: str
    make: str
    check: str


_DJANGO = _Hasher(("django",), "django.contrib.auth.hashers", "make_password", "check_password")
_WERKZEUG = _Hasher(
    ("flask", "quart", "werkzeug"),
    "werkzeug.security",
    "generate_password_hash",
    "check_password_hash",
)
_BCRYPT = _Hasher(("bcrypt",), "bcrypt", "hashpw", "checkpw")


@rule("WF118", "B324", on=ast.Call)
def repair(source: ProjectFile, call: ast.Call) -> Iterator[Fix]:
    if last_name(call.func) in ("md5", "sha1") and not hashes_a_password(source, call):
        return
    digests = {each: list(fate(each.source, each.result)) for each in kin(Digest.of(source, call))}
    with suppress(UnsureError):
        rewrite = Rewrite(source, call)
        for digest in digests:
            _stretch(rewrite.at(digest.source, digest.result), digest)
        yield rewrite.fix(f"Hash the password with PBKDF2 {_CHANGE}", Safety.UNSAFE)
    users = (use.source for used in digests.values() for use in used)
    rewrite, hasher = Rewrite(source, call), _hasher({source, *users})
    for digest, used in digests.items():
        _replace(rewrite, hasher, digest, used)
    yield rewrite.fix(f"Hash the password with `{hasher.make}` {_CHANGE}", Safety.UNSAFE)


def _stretch(rewrite: Rewrite, digest: Digest) -> None:
    """The same inputs still give the same digest, so all that is done with it keeps working."""
    source = digest.source
    parts = [
        part for each in digest.inputs for part in _parts(rewrite, source, each, digest.result)
    ]
    salts = [code for node, code in parts if _SALT.search(source.code(node))]
    others = [code for _, code in parts if code not in salts]
    if not (salts and others):
        raise UnsureError
    algorithm = quoted(source, "sha512" if digest.algorithm == "sha512" else "sha256")
    arguments = ", ".join([algorithm, " + ".join(others), " + ".join(salts), _ITERATIONS])
    if source.manifest.supports_python_before(3, 6):
        arguments = arguments.replace(_ITERATIONS, _ITERATIONS.replace("_", ""))
    code = f"{rewrite.name('hashlib', 'pbkdf2_hmac')}({arguments})"
    _put(rewrite, digest, f"{code}.hex()" if digest.is_hex else code)


def _parts(
    rewrite: Rewrite, source: ProjectFile, value: ast.expr, to: ast.expr, encoding: str = ""
) -> Iterator[tuple[ast.expr, str]]:
    """The values that are joined, each with its code as bytes. A variable that joins them goes."""
    made = definition(source, value)
    is_built = isinstance(made, ast.BinOp | ast.JoinedStr) or _encoded(source, made)
    if (
        made is not value
        and is_built
        and uses(source, made) == [value]
        and _can_wait(source, made, to)
    ):
        rewrite.delete(source.statement(made))
        value = made
    if not encoding and (encoded := _encoded(source, value)):
        yield from _parts(rewrite, source, encoded[0], to, encoded[1])
    elif isinstance(value, ast.BinOp) and isinstance(value.op, ast.Add):
        for side in (value.left, value.right):
            yield from _parts(rewrite, source, side, to, encoding)
    elif isinstance(value, ast.JoinedStr) and not (text := template(source, value)).text.strip(
        HOLE + ":$"
    ):
        for hole in text.holes:
            own = splice(source, hole)
            yield hole.node, (own.code if own.is_text else f"str({own.code})") + encoding
    elif not (isinstance(value, ast.Constant) and value.value in (":", "$", b":", b"$")):
        yield value, splice(source, Hole(value, "none")).operand + encoding


def _encoded(source: ProjectFile, value: ast.expr) -> tuple[ast.expr, str] | None:
    """The text that is turned into bytes, and the call that does so, as a suffix."""
    match value:
        case ast.Call(ast.Attribute(ast.Name("str"), "encode"), [text, *options]):
            pass
        case ast.Call(ast.Name("bytes"), [text, _ as first]):
            options = [first]
        case ast.Call(ast.Attribute(text, "encode"), options):
            pass
        case _:
            return None
    return text, f".encode({', '.join(map(source.code, [*options, *value.keywords]))})"


def _can_wait(source: ProjectFile, value: ast.expr, to: ast.expr) -> bool:
    """Whether it would be the same in a later statement. It is made of variables and strings."""
    names = (node for node in ast.walk(value) if isinstance(node, ast.Name))
    return all(can_move(source, name, to) for name in names)


def _hasher(sources: Collection[ProjectFile]) -> _Hasher:
    """The framework of these files goes first: Django's hashers fail without its settings."""
    used = {str(name) for each in sources if (name := framework(each))}
    has = {name for s in sources for name in (*s.once(imported_modules), *s.manifest.requirements)}
    for names, hasher in product((used, has), (_DJANGO, _WERKZEUG, _BCRYPT)):
        if not names.isdisjoint(hasher.packages):
            return hasher
    raise UnsureError


def _replace(rewrite: Rewrite, hasher: _Hasher, digest: Digest, used: Sequence[Use]) -> None:
    """A digest that is only compared goes. One that a function returns is made, or checked."""
    source, kinds = digest.source, {use.kind for use in used}
    here, checks = rewrite.at(source, digest.result), [u for u in used if u.kind == "compared"]
    if "looked up" in kinds or not digest.is_hex or len(digest.inputs) != 1:
        raise UnsureError
    text = (_encoded(source, digest.inputs[0]) or (digest.inputs[0], ""))[0]
    if text is digest.inputs[0]:
        if (encoded := _encoded(source, made := definition(source, text))) is None:
            raise UnsureError
        if uses(source, made) != [text] or not _can_wait(source, made, digest.result):
            raise UnsureError
        text = encoded[0]
        here.delete(source.statement(made))
    if any(not use.through for use in checks):
        if len(used) > 1:
            raise UnsureError
        for step in digest.steps:
            here.delete(step)
        _check(rewrite, hasher, checks[0], digest.result, text)
        return
    make = here.name(hasher.module, hasher.make, prefer_from=hasher is not _BCRYPT)
    code = f"{make}({source.code(text)})"
    if hasher is _BCRYPT:
        code = f"{make}({_bytes(source, text)}, {here.name('bcrypt', 'gensalt')}()).decode()"
    _put(here, digest, code)
    for use in checks:
        [called, *further] = use.through
        bindings = source.scopes.variable(last_name(text), text).bindings
        is_given = isinstance(text, ast.Name) and len(bindings) == 1
        given = (
            called.argument(bindings[0]) if is_given and isinstance(bindings[0], ast.arg) else None
        )
        if further or given is None:
            raise UnsureError
        _check(rewrite, hasher, use, called.call, given)


def _check(rewrite: Rewrite, hasher: _Hasher, use: Use, made: ast.expr, password: ast.expr) -> None:
    """Turn the comparison with the digest that `made` gives into a check of `password`."""
    source, own = use.source, use.node
    comparison = passed_to(source, own) or source.parent(own)
    rewrite = rewrite.at(source, comparison)
    if own is not made:
        if (
            not holder(source, made)
            or uses(source, made) != [own]
            or not _can_wait(source, password, own)
        ):
            raise UnsureError
        rewrite.delete(source.statement(made))
    match comparison:
        case ast.Compare(left, [ast.Eq() | ast.NotEq() as operator], [right]):
            negation = "not " if isinstance(operator, ast.NotEq) else ""
        case ast.Call(args=[left, right]):
            negation = ""
        case _:
            raise UnsureError
    other = right if own is left else left
    stored = source.code(other)
    if isinstance(found := definition(source, other), ast.Call) and last_name(found.func) == "get":
        stored += f" or {quoted(source, '')}"  # an unknown user has none
        if hasher is _BCRYPT:
            raise UnsureError
    arguments = [source.code(password), stored]
    if hasher is _BCRYPT:
        arguments = [_bytes(source, password), _bytes(source, other)]
    check = rewrite.name(hasher.module, hasher.check, prefer_from=hasher is not _BCRYPT)
    listed = ", ".join(reversed(arguments) if hasher is _WERKZEUG else arguments)
    rewrite.replace(comparison, f"{negation}{check}({listed})")


def _bytes(source: ProjectFile, text: ast.expr) -> str:
    return f"{splice(source, Hole(text, 'none')).operand}.encode()"


def _put(rewrite: Rewrite, digest: Digest, code: str) -> None:
    for step in digest.steps:
        rewrite.delete(step)
    rewrite.replace(digest.result, code)
