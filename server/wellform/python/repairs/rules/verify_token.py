"""A JSON Web Token whose signature is not verified

Unsafe: a token that is forged or has expired now raises an error. The key and the algorithm are
those of the call, or else those with which the same file signs its tokens.

```diff
-jwt.decode(token, KEY, algorithms=["HS256"], options={"verify_signature": False})
+jwt.decode(token, KEY, algorithms=["HS256"])
```

Where they cannot be seen, the fix is manual: it reads the key from `JWT_KEY`, and names HS256.
"""

import ast
from collections.abc import Iterator

from wellform.core.fixes import Fix, Safety
from wellform.python.repairs.rule import rule
from wellform.python.repairs.writing.literals import quoted
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.calls import argument, is_constant, string, unpacks
from wellform.python.semantics.origins import origin
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.source import UnsureError

_DECODES = ("jwt.decode", "jwt.decode_complete", "jose.jwt.decode")


@rule("WF117", on=ast.Call)
def repair(source: ProjectFile, call: ast.Call) -> Iterator[Fix]:
    if origin(source, call.func) not in _DECODES or unpacks(call) or not call.args:
        return
    rewrite, added = Rewrite(source, call), []
    own_key, own_algorithm = _signing(source, call)
    key, algorithms = argument(call, "key", 1), argument(call, "algorithms", 2)
    has_key = key is not None and not (isinstance(key, ast.Constant) and not key.value)
    if not has_key:
        code = own_key or f"{rewrite.name('os', 'environ')}[{quoted(source, 'JWT_KEY')}]"
        if key:
            rewrite.replace(key, code)
        else:
            added.append(code)
    fallback = f"[{own_algorithm or quoted(source, 'HS256')}]"
    named = [
        each for each in getattr(algorithms, "elts", ()) if string(each) not in ("none", "None")
    ]
    if algorithms is None:
        added.append(f"algorithms={fallback}")
    elif isinstance(algorithms, ast.List) and named != algorithms.elts:
        kept = f"[{', '.join(map(source.code, named))}]"
        rewrite.replace(algorithms, kept if named else fallback)
    _replace_switches(rewrite, source, call, added)
    has_algorithm = named or (algorithms and not isinstance(algorithms, ast.List))
    if (has_key or own_key) and (has_algorithm or own_algorithm):
        yield rewrite.fix("Verify the token (forged and expired ones are refused)", Safety.UNSAFE)
    else:
        yield rewrite.fix("Verify the token (fill in its key and algorithm)", Safety.MANUAL)


def _replace_switches(
    rewrite: Rewrite, source: ProjectFile, call: ast.Call, new: list[str]
) -> None:
    """Take out what turns the check off, and add the `new` arguments."""
    gone = [
        each for each in call.keywords if each.arg == "verify" and is_constant(each.value, False)
    ]
    for option in (each for each in call.keywords if each.arg == "options"):
        if not isinstance(table := option.value, ast.Dict):
            raise UnsureError
        for name, value in zip(table.keys, table.values, strict=True):
            if string(name) == "verify_signature" and table.keys[1:]:
                rewrite.replace(value, "True")
            elif string(name) == "verify_signature":
                gone.append(option)
    if new and gone and gone[0] is call.keywords[0]:
        rewrite.replace(gone.pop(0), ", ".join(new))
    elif new:
        rewrite.insert(call, len(call.args), *new)
    for each in gone:
        rewrite.remove(call, each.value)


def _signing(source: ProjectFile, at: ast.Call) -> tuple[str | None, str | None]:
    """The code for the shared key and the algorithm with which the file signs its tokens."""
    ways = set[tuple[str | None, str | None]]()
    for call in source.every(ast.Call):
        if origin(source, call.func) not in ("jwt.encode", "jose.jwt.encode"):
            continue
        key, algorithm = argument(call, "key", 1), argument(call, "algorithm", 2)
        name = "HS256" if algorithm is None else string(algorithm) or ""
        names = [each for each in ast.walk(key or call) if isinstance(each, ast.Name)]
        variable = source.scopes.variable
        is_visible = all(variable(each.id, each) is variable(each.id, at) for each in names)
        is_shared = key and is_visible and name.startswith("HS") and string(key) is None
        code = source.code(key) if key and is_shared else None
        ways.add((code, quoted(source, name) if name not in ("", "none") else None))
    return ways.pop() if len(ways) == 1 else (None, None)
