"""MD5 and SHA-1

Two choices. SHA-256 is unsafe: digests change, so stored ones no longer match. For a checksum that
guards nothing, `usedforsecurity=False` keeps the digest; that is never applied unless you pick it.

```diff
-hashlib.md5(data).hexdigest()
+hashlib.sha256(data).hexdigest()
```

The same move is made in cryptography and PyCryptodome. It too waits for you where a format or
another system may need the old algorithm: the digest is raw bytes, is stored, passed on or compared
with one from elsewhere, or the file names the algorithm or a protocol that fixes it, cites an RFC
or holds one of its digests. A password has a rule of its own.
"""

import ast
import re
from collections.abc import Iterator

from wellform.core.fixes import Fix, Safety
from wellform.python.repairs.rule import rule
from wellform.python.repairs.writing.literals import quoted
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.calls import argument, last_name, passed_to, string, unpacks_keywords
from wellform.python.semantics.libraries.digests import (
    hashes_a_password,
    may_be_prescribed,
    may_leave,
)
from wellform.python.semantics.origins import origin
from wellform.python.semantics.project_file import ProjectFile

_CRYPTOGRAPHY = re.compile(r"(cryptography\.hazmat\.primitives\.hashes)\.(?:MD5|SHA1)")
_PYCRYPTO = re.compile(r"(Crypto(?:dome)?\.Hash)\.(?:MD[245]|SHA)\.new")
_MD5 = re.compile(r"md[245]|^[0-9a-f]{32}$", re.IGNORECASE)
_SHA1 = re.compile(r"sha-?1(?!\d)|^[0-9a-f]{40}$", re.IGNORECASE)


@rule("B303", "B324", on=ast.Call)
def repair(source: ProjectFile, call: ast.Call) -> Iterator[Fix]:
    function, rewrite = origin(source, call.func), Rewrite(source, call)
    name = argument(call, "name", 0)
    if hashes_a_password(source, call):
        return
    if function in ("hashlib.md5", "hashlib.sha1"):
        rewrite.redirect(call.func, "hashlib", "sha256")
    elif function == "hashlib.new" and name and string(name):
        rewrite.replace(name, quoted(source, "sha256"))
    elif match := _CRYPTOGRAPHY.fullmatch(function):
        rewrite.redirect(call.func, match[1], "SHA256")
    elif match := _PYCRYPTO.fullmatch(function):
        rewrite.replace(call.func, f"{rewrite.name(match[1], 'SHA256', prefer_from=True)}.new")
    else:
        return
    algorithm = _MD5 if _MD5.search(f"{function} {string(name)}") else _SHA1
    safety = Safety.UNSAFE
    if (
        may_leave(source, call)
        or may_be_prescribed(source, call)
        or _is_required(source, call, algorithm)
    ):
        safety = Safety.MANUAL
    yield rewrite.fix("Use SHA-256 (digests change and get longer)", safety)
    is_known = not source.manifest.supports_python_before(3, 9)
    if function.startswith("hashlib.") and not unpacks_keywords(call) and is_known:
        rewrite = Rewrite(source, call).set_keyword(call, "usedforsecurity", "False")
        yield rewrite.fix(
            "Declare that this hash guards nothing (`usedforsecurity=False`)", Safety.MANUAL
        )


def _is_required(source: ProjectFile, call: ast.Call, algorithm: re.Pattern[str]) -> bool:
    """Whether the code promises this algorithm, or relies on it in a way that would stay."""
    function = source.function(call)
    promise = (function and ast.get_docstring(function)) or ""
    return bool(algorithm.search(promise)) or source.once(_is_mentioned, algorithm)


def _is_mentioned(source: ProjectFile, algorithm: re.Pattern[str]) -> bool:
    texts = [
        text
        for node, text in source.strings.items()
        if not ((taker := passed_to(source, node)) and last_name(taker.func) == "new")
    ]
    definitions: list[ast.FunctionDef | ast.ClassDef]
    definitions = [*source.every(ast.FunctionDef), *source.every(ast.ClassDef)]
    references: list[ast.expr] = [*source.every(ast.Name), *source.every(ast.Attribute)]
    mentions = [
        *texts,
        *(definition.name for definition in definitions),
        *(
            origin(source, node)
            for node in references
            if last_name(node) in ("md5", "sha1") and passed_to(source, node)
        ),
    ]
    return any(map(algorithm.search, mentions))
