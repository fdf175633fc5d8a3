"""SSH clients that trust any host

Unsafe: a host must now be in `known_hosts`, which is loaded unless the code loads keys already.

```diff
-client.set_missing_host_key_policy(paramiko.AutoAddPolicy())
+client.load_system_host_keys()
+client.set_missing_host_key_policy(paramiko.RejectPolicy())
```

Declines for a policy that is not paramiko's own.
"""

import ast
import re
from collections.abc import Iterator

from wellform.core.fixes import Fix, Safety
from wellform.python.repairs.rule import rule
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.origins import origin
from wellform.python.semantics.source import Source

_TRUSTING = re.compile(r"(paramiko(?:\.client)?)\.(?:AutoAdd|Warning)Policy")
_LOADS_KEYS = ("load_system_host_keys", "load_host_keys", "get_host_keys")


@rule("B507", on=ast.Call)
def repair(source: Source, call: ast.Call) -> Iterator[Fix]:
    policy = call.args[0].func if isinstance(call.args[0], ast.Call) else call.args[0]
    trusting = _TRUSTING.fullmatch(origin(source, policy))
    if not trusting or not isinstance(call.func, ast.Attribute):
        return
    client, rewrite = call.func.value, Rewrite(source, call)
    rewrite.redirect(policy, trusting[1], "RejectPolicy")
    if not any(
        member.attr in _LOADS_KEYS and ast.unparse(member.value) == ast.unparse(client)
        for member in source.every(ast.Attribute)
        if source.function(member) is source.function(call)
    ):
        is_statement = isinstance(source.parent(call), ast.Expr)
        if not is_statement or not isinstance(client, ast.Name | ast.Attribute):
            return
        rewrite.above(source.statement(call), f"{source.code(client)}.load_system_host_keys()")
    yield rewrite.fix("Reject unknown hosts (each must be in `known_hosts`)", Safety.UNSAFE)
