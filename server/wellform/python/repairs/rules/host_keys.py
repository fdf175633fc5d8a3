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
from wellform.python.semantics.calls import argument
from wellform.python.semantics.origins import origin
from wellform.python.semantics.project_file import ProjectFile

_TRUSTING = re.compile(r"(paramiko(?:\.client)?)\.(?:AutoAdd|Warning)Policy")
_LOADS_KEYS = ("load_system_host_keys", "load_host_keys", "get_host_keys")


@rule("B507", on=ast.Call)
def repair(source: ProjectFile, call: ast.Call) -> Iterator[Fix]:
    given = argument(call, "policy", 0) or call
    policy = given.func if isinstance(given, ast.Call) else given
    trusting = _TRUSTING.fullmatch(origin(source, policy))
    if not trusting or not isinstance(call.func, ast.Attribute):
        return
    client, rewrite = call.func.value, Rewrite(source, call)
    rewrite.redirect(policy, trusting[1], "RejectPolicy")
    if (source.function(call), ast.unparse(client)) not in source.once(_clients_with_keys):
        is_statement = isinstance(source.parent(call), ast.Expr)
        if not is_statement or not isinstance(client, ast.Name | ast.Attribute):
            return
        rewrite.above(source.statement(call), f"{source.code(client)}.load_system_host_keys()")
    yield rewrite.fix("Reject unknown hosts (each must be in `known_hosts`)", Safety.UNSAFE)


def _clients_with_keys(source: ProjectFile) -> set[tuple[ast.AST | None, str]]:
    members = (member for member in source.every(ast.Attribute) if member.attr in _LOADS_KEYS)
    return {(source.function(member), ast.unparse(member.value)) for member in members}
