"""TLS contexts that trust any certificate

Unsafe: the default context checks the certificate and the host name, so a self-signed one is
refused.

```diff
-context = ssl._create_unverified_context()
+context = ssl.create_default_context()
```

Declines when the code goes on to set the checks itself, or wraps a socket without a host name.
"""

import ast
from collections.abc import Iterator

from wellform.core.fixes import Fix, Safety
from wellform.python.repairs.rule import rule
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.calls import keyword, last_name, method_call
from wellform.python.semantics.origins import origin
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.reaching import holder

_UNVERIFIED = ("ssl._create_unverified_context", "ssl._create_stdlib_context")
_SHARED_KEYWORDS = ("cafile", "capath", "cadata")


@rule("B323", "B501", on=ast.Call)
def repair(source: ProjectFile, call: ast.Call) -> Iterator[Fix]:
    if origin(source, call.func) not in _UNVERIFIED:
        return
    if call.args or any(named.arg not in _SHARED_KEYWORDS for named in call.keywords):
        return
    name = holder(source, call)
    places = source.scopes.variable(name.id, name).reads if name else [call]
    if not any(_relies_on_no_checks(source, place) for place in places):
        rewrite = Rewrite(source, call).redirect(call.func, "ssl", "create_default_context")
        yield rewrite.fix("Verify the certificate (self-signed ones are refused)", Safety.UNSAFE)


def _relies_on_no_checks(source: ProjectFile, context: ast.expr) -> bool:
    member, call = last_name(source.parent(context)), method_call(source, context)
    if call and member in ("wrap_socket", "wrap_bio"):
        return not keyword(call, "server_hostname")
    return member in ("check_hostname", "verify_mode")
