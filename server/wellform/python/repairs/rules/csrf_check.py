"""The check of CSRF

Unsafe: a form or a script that sends no CSRF token is now refused.

```diff
-@csrf_exempt
 @login_required
 def change_email(request):
 MIDDLEWARE = [
+    "django.middleware.csrf.CsrfViewMiddleware",
     "django.contrib.auth.middleware.AuthenticationMiddleware",
-WTF_CSRF_ENABLED = False
+WTF_CSRF_ENABLED = True
```

Declines for an exemption on a class or in a list of routes.
"""

import ast
from collections.abc import Iterator

from wellform.core.fixes import Fix, Safety
from wellform.python.repairs.rule import rule, rule_on_trace
from wellform.python.repairs.trace import Trace
from wellform.python.repairs.writing.decorators import remove_decorator
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.calls import is_constant, string
from wellform.python.semantics.project_file import ProjectFile

_TITLE = "Check for CSRF (requests need the token)"


@rule_on_trace("WF205")
def remove_exemption(trace: Trace) -> Iterator[Fix]:
    for source, exemption in trace.culprits():
        comment = remove_decorator(rewrite := Rewrite(source, exemption), source, exemption)
        if "#" not in comment:  # it may give the reason for the exemption
            yield rewrite.fix(_TITLE, Safety.UNSAFE)


@rule("WF304", on=ast.expr)
def switch_on(source: ProjectFile, value: ast.expr) -> Iterator[Fix]:
    rewrite = Rewrite(source, value)
    if is_constant(value, False):
        yield rewrite.replace(value, "True").fix(_TITLE, Safety.UNSAFE)
    elif isinstance(value, ast.List | ast.Tuple):
        names = [string(each) or "" for each in value.elts]
        at = next((n for n, e in enumerate(names) if e.endswith(".AuthenticationMiddleware")), 0)
        code = f"{source.quote}django.middleware.csrf.CsrfViewMiddleware{source.quote}"
        yield rewrite.insert(value, at, code).fix(_TITLE, Safety.UNSAFE)
