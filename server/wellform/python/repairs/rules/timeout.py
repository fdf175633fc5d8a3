"""Requests without a timeout

Unsafe: adds `timeout=30`, or puts it in the place of `timeout=None`. A server that stays silent for
longer now raises an error.

```diff
-requests.get(url)
+requests.get(url, timeout=30)
```

Declines when `**` may pass a timeout already.
"""

import ast
from collections.abc import Iterator

from wellform.core.fixes import Fix, Safety
from wellform.python.repairs.rule import rule
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.calls import argument, is_constant, unpacks_keywords
from wellform.python.semantics.origins import origin
from wellform.python.semantics.project_file import ProjectFile

_SECONDS = 30


@rule("B113", on=ast.Call)
def repair(source: ProjectFile, call: ast.Call) -> Iterator[Fix]:
    timeout = argument(call, "timeout")
    waits_forever = is_constant(timeout, None) if timeout else not unpacks_keywords(call)
    if waits_forever and origin(source, call.func).startswith(("requests.", "httpx.")):
        rewrite = Rewrite(source, call).set_keyword(call, "timeout", str(_SECONDS))
        yield rewrite.fix(f"Add a timeout (fails after {_SECONDS} s of silence)", Safety.UNSAFE)
