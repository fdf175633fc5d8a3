"""Permissions that let others write or run a file

Unsafe: takes those rights from the group and from others. A program or folder, which is no use to
them without the `x` bit, becomes its owner's alone.

```diff
-os.chmod(path, 0o666)
+os.chmod(path, 0o644)
```

A mode that lets no one else write, such as the usual `0o755`, changes only if you pick the fix.
Declines for the sticky and set-id bits, which mark sharing that is meant, and for a mode that is
not written in octal.
"""

import ast
from collections.abc import Iterator

from wellform.core.fixes import Fix, Safety
from wellform.python.repairs.rule import rule
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.calls import argument
from wellform.python.semantics.origins import origin
from wellform.python.semantics.project_file import ProjectFile


@rule("B103", on=ast.Call)
def repair(source: ProjectFile, call: ast.Call) -> Iterator[Fix]:
    if origin(source, call.func) not in ("os.chmod", "os.fchmod", "os.lchmod"):
        return
    match argument(call, "mode", 1):
        case ast.Constant(int(mode)) as node if (
            mode <= 0o777 and source.code(node)[:2].lower() == "0o"
        ):
            new = mode & (0o700 if mode & 0o011 else 0o744)
            loss = "only the owner has access" if new & 0o077 == 0 else "only the owner can write"
            rewrite = Rewrite(source, call).replace(node, f"0o{new:03o}")
            safety = Safety.UNSAFE if mode & 0o022 else Safety.MANUAL
            yield rewrite.fix(f"Use mode 0o{new:03o} ({loss})", safety)
