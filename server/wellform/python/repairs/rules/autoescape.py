"""Jinja templates that do not escape

Unsafe: values are now escaped for HTML, so markup that is passed in needs `|safe`. Where the file
also names templates that are not HTML, `select_autoescape()` comes first, which goes by extension.
Unless the file shows that it renders HTML, the fix waits for you.

```diff
-Environment(loader=loader)
+Environment(loader=loader, autoescape=True)
```

Declines when `autoescape` is computed, when `**` may pass it, and for custom delimiters, which mean
that the output is not HTML.
"""

import ast
import re
from collections.abc import Iterator

from wellform.core.fixes import Fix, Safety
from wellform.python.repairs.rule import rule
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.calls import argument, is_constant, last_name, unpacks
from wellform.python.semantics.origins import origin
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.reaching import definition
from wellform.python.semantics.string_templates import template

_HTML_NAME = re.compile(r".*\.html?")
_HTML_TEXT = re.compile(
    r"<!doctype html|<(?:br|hr|img|input)\b|</(?:a|b|i|p|h\d|li|[ou]l|t[dhr]|div|span|em|strong"
    r"|body|html|title|form|table)>",
    re.IGNORECASE,
)


@rule("B701", on=ast.Call)
def repair(source: ProjectFile, call: ast.Call) -> Iterator[Fix]:
    if origin(source, call.func) not in ("jinja2.Environment", "jinja2.environment.Environment"):
        return
    old = argument(call, "autoescape")
    has_delimiters = any((named.arg or "").endswith("_string") for named in call.keywords)
    if call.args or unpacks(call) or has_delimiters or (old and not is_constant(old, False)):
        return
    always = Rewrite(source, call).set_keyword(call, "autoescape", "True")
    by_name = Rewrite(source, call)
    by_name.set_keyword(call, "autoescape", f"{by_name.name('jinja2', 'select_autoescape')}()")
    named, inline = source.once(_templates)
    is_all_html = bool(named or inline) and all(named | inline)
    # `select_autoescape` escapes every template that is given as a string.
    goes_by_name = any(named) and all(inline)
    fixes = [
        always.fix("Escape values for HTML (markup needs `|safe`)", _unsafe_if(is_all_html)),
        by_name.fix(
            "Escape values in HTML and XML templates (markup needs `|safe`)",
            _unsafe_if(goes_by_name),
        ),
    ]
    yield from reversed(fixes) if named and not is_all_html else fixes


def _unsafe_if(is_html: bool) -> Safety:
    return Safety.UNSAFE if is_html else Safety.MANUAL


def _templates(source: ProjectFile) -> tuple[set[bool], set[bool]]:
    """Whether each is known to be HTML: those that are loaded by name, and those given as text."""
    named, inline = set(), set()
    for call in (each for each in source.every(ast.Call) if each.args):
        if last_name(call.func) in ("get_template", "select_template"):
            named.add(bool(_HTML_NAME.fullmatch(_text(source, call.args[0]))))
        elif last_name(call.func) == "from_string":
            inline.add(bool(_HTML_TEXT.search(_text(source, call.args[0]))))
    return named, inline


def _text(source: ProjectFile, node: ast.expr) -> str:
    return template(source, definition(source, node)).text
