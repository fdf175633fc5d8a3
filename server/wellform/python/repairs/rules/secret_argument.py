"""Keys, logins and fallbacks in the source

Unsafe: as for a password that has a name, the secret is now read from an environment variable,
which must be set. This covers a key or a password that a library takes by position, a database's
URL, a login with an empty password, and the fallback for a variable that is not set.

```diff
-MySQLdb.connect("localhost", "app", "hunter2")
+MySQLdb.connect("localhost", "app", os.environ["MYSQLDB_PASSWORD"])
-SECRET_KEY = os.getenv("SECRET_KEY", "k3y-f0r-dev")
+SECRET_KEY = os.environ["SECRET_KEY"]
```

Declines for a key whose bytes are not text.
"""

import ast
import re
from collections.abc import Iterator

from wellform.core.fixes import Fix, Safety
from wellform.python import secrets
from wellform.python.repairs.rule import rule
from wellform.python.repairs.writing.literals import quoted
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.calls import string
from wellform.python.semantics.labels import labels
from wellform.python.semantics.libraries import environment
from wellform.python.semantics.libraries.misuses import misused_arguments
from wellform.python.semantics.origins import origin
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.reaching import definition

_READS = ("os.getenv", "os.environ.get")
_WORDS = {"written-secret": "PASSWORD", "written-key": "KEY"}


@rule("B105", "B106", on=ast.expr)
def repair(source: ProjectFile, flagged: ast.expr) -> Iterator[Fix]:
    rewrite = Rewrite(source, flagged)
    if name := _with_fallback(source, flagged):
        rewrite.replace(flagged, f"{rewrite.name('os', 'environ')}[{quoted(source, name)}]")
        yield rewrite.fix(f"Drop the fallback (`{name}` must be set)", Safety.UNSAFE)
        return
    for value, stem in _secrets(source, flagged):
        is_bytes = isinstance(value.value, bytes)
        text = value.value.decode("latin-1") if isinstance(value.value, bytes) else string(value)
        if text is None or not (text.isascii() and text.isprintable()):
            return
        if value not in source.once(environment.variables):
            part, name = rewrite.at(source, value), environment.unused(source, stem, value)
            lookup = f"{part.name('os', 'environ')}[{quoted(source, name)}]"
            part.replace(value, f"{lookup}.encode()" if is_bytes else lookup)
            title = f"Read `{name}` from the environment (must be set there)"
            yield rewrite.fix(title, Safety.UNSAFE)
        return


def _with_fallback(source: ProjectFile, node: ast.expr) -> str | None:
    """The environment variable that `node` reads, if it has a constant to fall back on."""
    match node:
        case ast.Call(function, [name, ast.Constant()], []):
            pass
        case ast.Call(function, [name], [ast.keyword("default", ast.Constant())]):
            pass
        case ast.BoolOp(ast.Or(), [ast.Call(function, [name], []), ast.Constant()]):
            pass
        case _:
            return None
    return string(name) if origin(source, function) in _READS else None


def _secrets(source: ProjectFile, flagged: ast.expr) -> Iterator[tuple[ast.Constant, str]]:
    """The constants that a finding may be about, each with a name for it."""
    if isinstance(flagged, ast.Constant):
        label = next(iter(labels(source, flagged)), "")
        if secrets.database_password(string(flagged) or "") is not None:
            yield flagged, label if re.search("(?i)_ur[il]$", label) else "DATABASE_URL"
        elif isinstance(flagged.value, bytes) and label:
            yield flagged, label
    if not isinstance(flagged, ast.Call):
        return
    function = origin(source, flagged.func)
    package = function.partition(".")[0] if function[0].isalpha() else "LOGIN"
    for each in flagged.keywords:
        if string(each.value) == "" and secrets.naming(each.arg or "") > secrets.Naming.VAGUE:
            assert isinstance(each.value, ast.Constant)
            yield each.value, f"{package}_PASSWORD"
    for given, kind in misused_arguments(source, flagged, *_WORDS):
        if isinstance(value := definition(source, given), ast.Constant):
            yield value, f"{package}_{_WORDS[kind]}"
