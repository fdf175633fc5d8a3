"""A password in clear, in Django's user

Unsafe: Django now stores a hash, which `authenticate` and `check_password` accept. Code that
compares the field with a typed password stops working, and old records keep their clear text.

```diff
-User.objects.create(username=name, password=password)
+User.objects.create_user(username=name, password=password)
-user.password = password
+user.set_password(password)
```

Declines for other models, whose check of a login would have to change too.
"""

import ast
from collections.abc import Iterator

from wellform.core.fixes import Fix, Safety
from wellform.core.text import Edit
from wellform.python.repairs.rule import rule
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.origins import imported_modules, origin
from wellform.python.semantics.project_file import ProjectFile


@rule("WF305", on=ast.AST)
def repair(source: ProjectFile, node: ast.AST) -> Iterator[Fix]:
    rewrite = Rewrite(source, node)
    match node.value if isinstance(node, ast.Expr) else node:
        case ast.Call(ast.Attribute(manager, "create") as method) if _is_user(source, manager):
            rewrite.edit(Edit(source.end(method), source.end(method), "_user"))
        case ast.Assign([ast.Attribute(user, "password")], value) if _is_user(source, user):
            rewrite.replace(node, f"{source.code(user)}.set_password({source.code(value)})")
        case _:
            return
    yield rewrite.fix("Store the password's hash (it can no longer be read)", Safety.UNSAFE)


def _is_user(source: ProjectFile, node: ast.expr) -> bool:
    is_caller = origin(source, node).endswith(".user") and "django" in imported_modules(source)
    return is_caller or origin(source, node).startswith("django.contrib.auth.")
