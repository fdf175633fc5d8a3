"""Data from a request in HTML

Unsafe: escapes each value that comes from the request, where it first goes into a string. Markup in
such a value is now shown as text.

```diff
-return f"<h1>Hello {name}</h1>"
+return f"<h1>Hello {escape(name)}</h1>"
```

Declines where escaping is not enough: in a script or a style, at the start of a link, and in a tag
outside quotes. Declines too for a string without tags that has several uses, an exception's
message, and the format of `format_html`.
"""

import ast
from collections.abc import Iterator

from wellform.core.fixes import Fix, Safety
from wellform.python.repairs.rule import rule_on_culprits
from wellform.python.repairs.writing.literals import as_text, splice
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.calls import last_name, passed_to
from wellform.python.semantics.origins import imported_modules
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.reaching import uses
from wellform.python.semantics.string_templates import Hole, template, whole_string


@rule_on_culprits("WF104")
def repair(source: ProjectFile, values: list[ast.expr]) -> Iterator[Fix]:
    rewrite = Rewrite(source, values[0])
    for value in values:
        string = _string_around(source, value)
        whole = template(source, string)
        hole = next((each for each in whole.holes if each.node is value), None)
        is_appended = isinstance(source.parent(string), ast.AugAssign)
        is_for_the_page = "<" in whole.text or is_appended or len(uses(source, string) or ()) == 1
        if _is_no_page(source, string):
            return
        if hole is None or hole.conversion in ("repr", "int") or not is_for_the_page:
            return
        rewrite.replace(value, _escaped(source, rewrite, hole))
    yield rewrite.fix("Escape for HTML (markup in the value is shown as text)", Safety.UNSAFE)


def _string_around(source: ProjectFile, value: ast.expr) -> ast.expr:
    outer = source.parent(value)
    if isinstance(outer, ast.FormattedValue | ast.Tuple | ast.keyword):
        outer = source.parent(outer)
    return whole_string(source, outer if isinstance(outer, ast.expr) else value)


def _is_no_page(source: ProjectFile, string: ast.expr) -> bool:
    taker = passed_to(source, string)
    is_a_format = taker and last_name(taker.func).startswith("format_html")
    return bool(is_a_format) or isinstance(source.statement(string), ast.Raise)


def _escaped(source: ProjectFile, rewrite: Rewrite, hole: Hole) -> str:
    """MarkupSafe's result would escape whatever is added to it with `+`."""
    imported, code = source.once(imported_modules), source.code(hole.node)
    if "django" in imported:
        return f"{rewrite.name('django.utils.html', 'escape', prefer_from=True)}({code})"
    if hole.conversion != "none" and not imported.isdisjoint({"flask", "markupsafe", "quart"}):
        return f"{rewrite.name('markupsafe', 'escape', prefer_from=True)}({code})"
    text = as_text(source, splice(source, Hole(hole.node, hole.conversion)), hole.node)
    return f"{rewrite.name('html', 'escape')}({text})"
