"""A cookie without `Secure` and `HttpOnly`

Unsafe: browsers now send the cookie only over HTTPS or to `localhost`, and hide it from scripts. A
cookie for a CSRF token stays open to scripts, which have to read it.

```diff
-response.set_cookie("session", token)
+response.set_cookie("session", token, secure=True, httponly=True)
-SESSION_COOKIE_SECURE = False
+SESSION_COOKIE_SECURE = True
-app.add_middleware(SessionMiddleware, secret_key=key)
+app.add_middleware(SessionMiddleware, secret_key=key, https_only=True)
```

A flag that is computed stays as it is. Declines when `*` or `**` may set one.
"""

import ast
import re
from collections.abc import Iterator

from wellform.core.fixes import Fix, Safety
from wellform.python import secrets
from wellform.python.repairs.rule import rule
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.calls import argument, is_constant, keyword, unpacks
from wellform.python.semantics.project_file import ProjectFile

_PLACES_BEFORE_THE_FLAGS = 6


@rule("WF121", on=ast.expr)
def repair(source: ProjectFile, node: ast.expr) -> Iterator[Fix]:
    rewrite = Rewrite(source, node)
    if is_constant(node, False):
        title = "Protect the cookie (it needs HTTPS, or is hidden from scripts)"
        yield rewrite.replace(node, "True").fix(title, Safety.UNSAFE)
    if not isinstance(node, ast.Call) or unpacks(node) or node.args[_PLACES_BEFORE_THE_FLAGS:]:
        return
    if keyword(node, "secret_key"):  # Starlette's `SessionMiddleware`
        rewrite.set_keyword(node, "https_only", "True")
        yield rewrite.fix("Protect the cookie (it needs HTTPS)", Safety.UNSAFE)
        return
    name = ast.unparse(argument(node, "key", 0) or argument(node, "name") or node.func)
    flags = ["secure"]
    is_secret = secrets.mentions_a_login(ast.unparse(node)) or keyword(node, "httponly")
    if is_secret and not re.search("(?i)[cx]srf", name):
        flags.append("httponly")
    for flag in filter(None, (argument(node, each) for each in flags)):
        if is_constant(flag, False):
            rewrite.replace(flag, "True")
    if missing := [f"{each}=True" for each in flags if not keyword(node, each)]:
        rewrite.insert(node, len(node.args) + len(node.keywords), *missing)
    hidden = ", and scripts cannot read it" if flags[1:] else ""
    yield rewrite.fix(f"Protect the cookie (it needs HTTPS{hidden})", Safety.UNSAFE)
