"""A serializer's fields

Unsafe: REST framework now ignores the privileged fields in a request, or leaves the password out of
a response.

```diff
 class Meta:
     model = User
     fields = "__all__"
+    read_only_fields = ["is_superuser", "is_staff", "user_permissions"]
+    extra_kwargs = {"password": {"write_only": True}}
```

Declines for a form, for a field that the serializer declares, and where `Meta` has that option
already, unless it is a list.
"""

import ast
from collections.abc import Iterator

from wellform.core.fixes import Fix, Safety
from wellform.python.analyzers.web import models
from wellform.python.analyzers.web.reader import Reader
from wellform.python.repairs.rule import rule
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.calls import last_name
from wellform.python.semantics.index.codebase import NOWHERE, Codebase
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.source import UnsureError


@rule("WF204", on=ast.Assign)
def read_only(source: ProjectFile, fields: ast.Assign) -> Iterator[Fix]:
    risky = filter(models.PRIVILEGE.fullmatch, _form(source, fields).writable)
    names, rewrite = (
        [f"{source.quote}{each}{source.quote}" for each in risky],
        Rewrite(source, fields),
    )
    if (old := _option(source, fields, "read_only_fields")) is None:
        rewrite.below(fields, f"read_only_fields = [{', '.join(names)}]")
    elif isinstance(old, ast.List | ast.Tuple):
        rewrite.insert(old, len(old.elts), *names)
    yield rewrite.fix(
        "Make the privileged fields read-only (requests cannot set them)", Safety.UNSAFE
    )


@rule("WF206", on=ast.Assign)
def write_only(source: ProjectFile, fields: ast.Assign) -> Iterator[Fix]:
    secret = filter(models.PASSWORD.fullmatch, _form(source, fields).readable)
    entries = ", ".join(f'"{each}": {{"write_only": True}}' for each in secret)
    if _option(source, fields, "extra_kwargs") is None:
        line = f"extra_kwargs = {{{entries}}}".replace('"', source.quote)
        rewrite = Rewrite(source, fields).below(fields, line)
        yield rewrite.fix("Make the password write-only (responses lack it)", Safety.UNSAFE)


def _form(source: ProjectFile, fields: ast.Assign) -> models.Form:
    *_, outermost, _ = source.ancestors(fields)
    reader = Reader(Codebase(source.project, source.path or NOWHERE, source.text))
    for header in reader.codebase.units(reader.codebase.path, getattr(outermost, "name", "")):
        if (form := models.form(reader, header)) and form.readable:
            return form
    raise UnsureError


def _option(source: ProjectFile, fields: ast.Assign, name: str) -> ast.expr | None:
    beside = (each for each in source.block(fields) if isinstance(each, ast.Assign))
    return next((each.value for each in beside if last_name(each.targets[0]) == name), None)
