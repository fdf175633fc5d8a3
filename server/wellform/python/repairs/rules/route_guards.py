"""A route's guard

Unsafe: the route now refuses callers that it used to serve. A guard that never ran moves to where
it does. A route without one gets the decorators or the dependencies that all those beside it have.

```diff
-@login_required
 @app.route("/payroll")
+@login_required
 def payroll():
-class Payroll(ListView, LoginRequiredMixin):
+class Payroll(LoginRequiredMixin, ListView):
```

Declines to copy a guard from another file, from a class, or from a function's body.
"""

import ast
from collections.abc import Iterator

from wellform.core.fixes import Fix, Safety
from wellform.python.analyzers.web.endpoints import router_of
from wellform.python.repairs.rule import rule_on_trace
from wellform.python.repairs.trace import Trace
from wellform.python.repairs.writing.decorators import add_decorators, remove_decorator
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.calls import argument, last_name
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.scopes import Function
from wellform.python.semantics.source import UnsureError


@rule_on_trace("WF202")
def move(trace: Trace) -> Iterator[Fix]:
    source, view = trace.flagged(ast.stmt)
    rewrite = Rewrite(source, view)
    if isinstance(view, ast.ClassDef):
        ordered = sorted(view.bases, key=lambda base: not last_name(base).endswith("Mixin"))
        for old, new in zip(view.bases, ordered, strict=True):
            rewrite.replace(old, source.code(new))
    elif isinstance(view, Function):
        lines = [remove_decorator(rewrite, source, each.node) for each in trace.culprits()]
        add_decorators(rewrite, source, view, _registration(view), lines)
    yield rewrite.fix("Move the guard to where it runs (others are refused)", Safety.UNSAFE)


@rule_on_trace("WF201")
def copy(trace: Trace) -> Iterator[Fix]:
    source, view = trace.flagged(ast.stmt)
    guards = trace.culprits()
    if not (guards and isinstance(view, Function)) or any(g.source is not source for g in guards):
        return
    rewrite, route, lines, needs = Rewrite(source, view), _registration(view), [], []
    for _, guard in guards:
        if found := _dependencies(source, guard):
            needs += found
        elif guard in getattr(source.parent(guard), "decorator_list", ()) and not router_of(guard):
            lines.append(f"@{source.code(guard)}")
        else:
            raise UnsureError
    if needs and isinstance(route, ast.Call):
        old = argument(route, "dependencies")
        if isinstance(old, ast.List):
            rewrite.insert(old, len(old.elts), *needs)
        elif old is None:
            rewrite.set_keyword(route, "dependencies", f"[{', '.join(needs)}]")
    add_decorators(rewrite, source, view, route, lines)
    yield rewrite.fix("Add the guard of the routes beside it (others are refused)", Safety.UNSAFE)


def _registration(view: Function) -> ast.expr | None:
    """The last decorator that takes the function for a framework."""
    marks = reversed(view.decorator_list)
    return next(
        (m for m in marks if router_of(m) or last_name(getattr(m, "func", m)) == "api_view"), None
    )


def _dependencies(source: ProjectFile, guard: ast.expr) -> list[str]:
    calls = (each for each in ast.walk(guard) if isinstance(each, ast.Call) and each.args)
    return [source.code(each) for each in calls if last_name(each.func) in ("Depends", "Security")]
