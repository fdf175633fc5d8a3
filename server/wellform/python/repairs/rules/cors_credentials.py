"""Credentials from any origin

Unsafe: pages of other origins can no longer read what is sent for a visitor's cookie. If one of
your own needs that, list its origin instead.

```diff
-CORS(app, supports_credentials=True)
+CORS(app, supports_credentials=False)
-CORS_ALLOW_CREDENTIALS = True
+CORS_ALLOW_CREDENTIALS = False
```

Declines for headers that are set by hand.
"""

import ast
from collections.abc import Iterator

from wellform.core.fixes import Fix, Safety
from wellform.python.repairs.rule import rule
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.calls import argument, is_constant, name_for
from wellform.python.semantics.project_file import ProjectFile

_SETTINGS = ("CORS_ALLOW_CREDENTIALS", "CORS_SUPPORTS_CREDENTIALS")


@rule("WF302", on=ast.expr)
def repair(source: ProjectFile, node: ast.expr) -> Iterator[Fix]:
    if isinstance(node, ast.Call):
        flags = [argument(node, each) for each in ("supports_credentials", "allow_credentials")]
    else:
        beside = (n for n in source.block(source.statement(node)) if isinstance(n, ast.Assign))
        flags = [each.value for each in beside if name_for(each.targets[0]) in _SETTINGS]
    for flag in (each for each in flags if each and is_constant(each, True)):
        rewrite = Rewrite(source, node).replace(flag, "False")
        yield rewrite.fix("Allow no credentials (other origins lose the login)", Safety.UNSAFE)
