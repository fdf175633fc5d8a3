"""`eval` on data

Unsafe: `ast.literal_eval` reads numbers, strings and containers, and refuses all other expressions,
arithmetic included.

```diff
-settings = eval(text)
+settings = ast.literal_eval(text)
```

Declines where code is plainly meant: the text is built or compiled here, a namespace is passed, or
the result is thrown away, called or used as an object.
"""

import ast
from collections.abc import Iterator

from wellform.core.fixes import Fix, Safety
from wellform.embedded.text import HOLE
from wellform.python.repairs.rule import rule
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.calls import last_name, unpacks
from wellform.python.semantics.origins import origin
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.reaching import candidates, uses
from wellform.python.semantics.string_templates import template
from wellform.python.syntax.grammar import parse


@rule("B307", on=ast.Call)
def repair(source: ProjectFile, call: ast.Call) -> Iterator[Fix]:
    if origin(source, call.func) != "builtins.eval" or len(call.args) != 1 or unpacks(call):
        return
    if call.keywords or any(_is_code(source, text) for text in candidates(source, call.args[0])):
        return
    is_run = any(_needs_an_object(source, use) for use in uses(source, call) or ())
    if not is_run and not isinstance(source.parent(call), ast.Expr):
        rewrite = Rewrite(source, call).redirect(call.func, "ast", "literal_eval")
        yield rewrite.fix("Use `ast.literal_eval` (only literals are read)", Safety.UNSAFE)


def _is_code(source: ProjectFile, node: ast.expr) -> bool:
    if isinstance(node, ast.Call) and "compile" in last_name(node.func):
        return True
    text = template(source, node)
    try:
        ast.literal_eval(_expression(text.text.replace(HOLE, "0")))
    except (SyntaxError, ValueError, TypeError, MemoryError):
        return True
    return False


def _expression(text: str) -> ast.expr:
    """Parse `text` as `eval` does, but without the warnings that parsing may print."""
    match parse(text.lstrip(" \t")).body:
        case [ast.Expr(value)]:
            return value
    raise SyntaxError


def _needs_an_object(source: ProjectFile, use: ast.expr) -> bool:
    """Whether the code does something with the result that no literal allows."""
    match source.parent(use):
        case ast.Call(function):
            return function is use
        case ast.Attribute(_, name, context):
            is_shared = any(hasattr(kind, name) for kind in (str, bytes, int, list, dict, set))
            return not is_shared or not isinstance(context, ast.Load)
    return False
