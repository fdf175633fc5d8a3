"""MD5 and SHA-1

Two choices. SHA-256 is unsafe: digests change, so stored ones no longer match. For a checksum that
guards nothing, `usedforsecurity=False` keeps the digest; that is never applied unless you pick it.

```diff
-hashlib.md5(data).hexdigest()
+hashlib.sha256(data).hexdigest()
```

The same move is made in cryptography and PyCryptodome. It too waits for you where the file names
the old algorithm or holds one of its digests, since a format or protocol then needs it. Passwords
need `hashlib.scrypt` or the like, which no rule can put in.
"""

import ast
import re
from collections.abc import Iterator

from wellform.core.fixes import Fix, Safety
from wellform.python.repairs.reading.calls import (
    argument,
    last_name,
    passed_to,
    string,
    unpacks_keywords,
)
from wellform.python.repairs.reading.origins import origin
from wellform.python.repairs.reading.source import Source
from wellform.python.repairs.rule import rule
from wellform.python.repairs.writing.literals import quoted
from wellform.python.repairs.writing.rewrite import Rewrite

_HASHLIB = re.compile(r"hashlib\.(md5|sha1)")
_CRYPTOGRAPHY = re.compile(r"(cryptography\.hazmat\.primitives\.hashes)\.(MD5|SHA1)")
_PYCRYPTO = re.compile(r"(Crypto(?:dome)?\.Hash)\.(MD[245]|SHA)\.new")
_OLD_DIGEST = re.compile(r"[0-9a-f]{32}(?:[0-9a-f]{8})?", re.IGNORECASE)


@rule("B303", "B324", on=ast.Call)
def repair(source: Source, call: ast.Call) -> Iterator[Fix]:
    function, rewrite = origin(source, call.func), Rewrite(source, call)
    name = argument(call, "name", 0)
    if match := _HASHLIB.fullmatch(function):
        algorithm = match[1]
        rewrite.redirect(call.func, "hashlib", "sha256")
    elif function == "hashlib.new" and name and (algorithm := string(name) or ""):
        rewrite.replace(name, quoted(source, "sha256"))
    elif match := _CRYPTOGRAPHY.fullmatch(function):
        algorithm = match[2]
        rewrite.redirect(call.func, match[1], "SHA256")
    elif match := _PYCRYPTO.fullmatch(function):
        algorithm = match[2]
        rewrite.replace(call.func, f"{rewrite.name(match[1], 'SHA256', prefer_from=True)}.new")
    else:
        return
    safety = Safety.MANUAL if _is_required(source, algorithm.lower()) else Safety.UNSAFE
    yield rewrite.fix("Use SHA-256 (digests change)", safety)
    if function.startswith("hashlib.") and not unpacks_keywords(call):
        rewrite = Rewrite(source, call).set_keyword(call, "usedforsecurity", "False")
        yield rewrite.fix(
            "Declare that this hash guards nothing (`usedforsecurity=False`)", Safety.MANUAL
        )


def _is_required(source: Source, algorithm: str) -> bool:
    """Whether the file promises this algorithm, or one of its digests."""
    texts = [
        text
        for node, text in source.strings.items()
        if not ((call := passed_to(source, node)) and last_name(call.func) == "new")
    ]
    definitions: list[ast.FunctionDef | ast.ClassDef] = [
        *source.every(ast.FunctionDef),
        *source.every(ast.ClassDef),
    ]
    names = (*texts, *(definition.name for definition in definitions))
    is_named = any(algorithm in name.lower().replace("-", "") for name in names)
    return is_named or any(map(_OLD_DIGEST.fullmatch, texts))
