"""Values in a string that is marked as safe HTML

Unsafe: the text stays as it is, and each value is escaped unless it is marked safe itself. A value
that is put into the format of `format_html` becomes its argument. For MarkupSafe, the same is done
with `Markup(...).format`.

```diff
-mark_safe(f"<b>{name}</b>")
+format_html("<b>{}</b>", name)
```

Declines where escaping is not enough, as in a script, and for a value that the file builds from
markup, which would be escaped twice.
"""

import ast
import re
from collections.abc import Iterator

from wellform.core.fixes import Fix, Safety
from wellform.core.text import Edit
from wellform.embedded.html import is_escapable
from wellform.embedded.text import HOLE
from wellform.python.library_models.loading import bundled
from wellform.python.repairs.rule import rule
from wellform.python.repairs.writing.literals import literal, splice
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.calls import string
from wellform.python.semantics.libraries.purposes import is_named_as_markup
from wellform.python.semantics.origins import origin
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.provenance import ingredients
from wellform.python.semantics.string_templates import Template, template

_FORMAT_HTML = "django.utils.html.format_html"


@rule("B308", "B703", "B704", "WF104", on=ast.Call)
def repair(source: ProjectFile, call: ast.Call) -> Iterator[Fix]:
    function = origin(source, call.func)
    kinds = {"marked-safe"} if function == _FORMAT_HTML else bundled().sink_kinds(function)
    if kinds.isdisjoint({"marked-safe", "markup"}) or len(call.args) != 1 or call.keywords:
        return
    page = template(source, call.args[0])
    starts = (page.text[: hole.start()] for hole in re.finditer(HOLE, page.text))
    if not ("<" in page.text and page.holes and all(map(is_escapable, starts))):
        return
    if any(_may_be_markup(source, hole.node) for hole in page.holes):
        return
    rewrite, end = Rewrite(source, call), source.end(call)
    form = literal(source, _with_fields(page), call.args[0])
    values = ", ".join(splice(source, hole).code for hole in page.holes)
    if "marked-safe" in kinds:
        rewrite.replace(
            call.func, rewrite.name("django.utils.html", "format_html", prefer_from=True)
        )
        rewrite.replace(call.args[0], f"{form}, {values}")
    else:
        rewrite.replace(call.args[0], form).edit(Edit(end, end, f".format({values})"))
    yield rewrite.fix("Escape the values (markup in them is shown as text)", Safety.UNSAFE)


def _with_fields(page: Template) -> Template:
    fields = {HOLE: "{}", "{": "{{", "}": "}}"}
    found = re.finditer("|".join(map(re.escape, fields)), page.text)
    return page.edited([Edit(*each.span(), fields[each[0]]) for each in found], ())


def _may_be_markup(source: ProjectFile, value: ast.expr) -> bool:
    return any(
        "<" in (string(node) or "") or is_named_as_markup(node)
        for node in ingredients(source, value)
    )
