"""Requests that trust any certificate

Unsafe: turns the check back on. A server with a self-signed certificate is refused until its
authority is passed in `verify`.

```diff
-requests.get(url, verify=False)
+requests.get(url, verify=True)
```

Declines unless the call belongs to requests or httpx.
"""

import ast
from collections.abc import Iterator

from wellform.core.fixes import Fix, Safety
from wellform.python.repairs.rule import rule
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.calls import argument, is_constant
from wellform.python.semantics.origins import origin
from wellform.python.semantics.project_file import ProjectFile


@rule("B501", on=ast.Call)
def repair(source: ProjectFile, call: ast.Call) -> Iterator[Fix]:
    is_known = origin(source, call.func).startswith(("requests.", "httpx."))
    if is_known and is_constant(argument(call, "verify"), False):
        rewrite = Rewrite(source, call).set_keyword(call, "verify", "True")
        yield rewrite.fix("Verify the certificate (self-signed ones are refused)", Safety.UNSAFE)
