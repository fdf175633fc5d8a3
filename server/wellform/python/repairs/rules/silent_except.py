"""Errors that vanish

Unsafe: the error is still ignored, but is logged at debug level with its traceback, to the module's
own logger if it has one.

```diff
 except Exception:
-    pass
+    logger.debug("Ignored an error", exc_info=True)
```

Declines where logging is what may fail: in `__del__`, in a log handler, and around a call that
logs. Around an import, the handler should name `ImportError` instead.
"""

import ast
from collections.abc import Iterator

from wellform.core.fixes import Fix, Safety
from wellform.python.repairs.log_calls import logger
from wellform.python.repairs.rule import rule
from wellform.python.repairs.writing.guards import LINE_LENGTH
from wellform.python.repairs.writing.literals import quoted
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.calls import last_name
from wellform.python.semantics.project_file import ProjectFile

_CANNOT_LOG = ("__del__", "emit", "handleError")


@rule("B110", on=ast.ExceptHandler)
def repair(source: ProjectFile, handler: ast.ExceptHandler) -> Iterator[Fix]:
    function, attempt = source.function(handler), source.parent(handler)
    assert isinstance(attempt, ast.Try | ast.TryStar)
    tried = [node for statement in attempt.body for node in ast.walk(statement)]
    if (function and function.name in _CANNOT_LOG) or any(map(_imports_or_logs, tried)):
        return
    rewrite = Rewrite(source, handler)
    log = logger(rewrite, source, handler)
    arguments = f"{quoted(source, 'Ignored an error')}, exc_info=True"
    [statement] = handler.body
    code = f"{log}.debug({arguments})"
    if statement.lineno > handler.lineno and statement.col_offset + len(code) > LINE_LENGTH:
        indent, unit = source.indent(statement), source.indent_unit
        code = f"{log}.debug(\n{indent}{unit}{arguments}\n{indent})"
    rewrite.replace(statement, code)
    yield rewrite.fix("Log the error (at debug level)", Safety.UNSAFE)


def _imports_or_logs(node: ast.AST) -> bool:
    match node:
        case ast.Call(ast.Attribute(receiver)):
            return last_name(receiver).lower().strip("_") in ("log", "logger", "logging")
    return isinstance(node, ast.Import | ast.ImportFrom)
