"""Jinja templates that do not escape

Unsafe: values are now escaped for HTML, so markup that is passed in needs `|safe`. Where the file
names templates that are not HTML, `select_autoescape()` comes first, which goes by extension.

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
from wellform.python.semantics.calls import argument, is_constant, last_name, string, unpacks
from wellform.python.semantics.origins import origin
from wellform.python.semantics.reaching import definition
from wellform.python.semantics.source import Source

_NOT_HTML = re.compile(
    r"[\w./-]*\.(?:txt|md|rst|tex|sql|py|sh|c|h|cpp|cu|ya?ml|json|toml|ini|conf|cfg)(?:\.\w+)?"
)
_TAKES_TEMPLATE = ("get_template", "select_template")


@rule("B701", on=ast.Call)
def repair(source: Source, call: ast.Call) -> Iterator[Fix]:
    if origin(source, call.func) not in ("jinja2.Environment", "jinja2.environment.Environment"):
        return
    old = argument(call, "autoescape")
    has_delimiters = any((named.arg or "").endswith("_string") for named in call.keywords)
    if call.args or unpacks(call) or has_delimiters or (old and not is_constant(old, False)):
        return
    always = Rewrite(source, call).set_keyword(call, "autoescape", "True")
    by_name = Rewrite(source, call)
    by_name.set_keyword(call, "autoescape", f"{by_name.name('jinja2', 'select_autoescape')}()")
    fixes = [
        always.fix("Escape values for HTML (markup needs `|safe`)", Safety.UNSAFE),
        by_name.fix(
            "Escape values in HTML and XML templates (markup needs `|safe`)", Safety.UNSAFE
        ),
    ]
    yield from reversed(fixes) if _renders_other_text(source) else fixes


def _renders_other_text(source: Source) -> bool:
    return any(
        _NOT_HTML.fullmatch(string(definition(source, name)) or "")
        for call in source.every(ast.Call)
        if last_name(call.func) in _TAKES_TEMPLATE
        for name in call.args[:1]
    )
