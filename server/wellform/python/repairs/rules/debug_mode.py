"""Debug mode in the settings

Unsafe: errors no longer show their details. If the environment decides, its default changes.

```diff
-app.config["DEBUG"] = True
+app.config["DEBUG"] = False
-DEBUG = os.environ.get("DEBUG", "1") == "1"
+DEBUG = os.environ.get("DEBUG", "0") == "1"
```

Declines where any text counts as true, as in `bool(os.environ.get("DEBUG", "False"))`.
"""

import ast
from collections.abc import Iterator

from wellform.core.fixes import Fix, Safety
from wellform.python.repairs.rule import rule
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.calls import argument
from wellform.python.semantics.project_file import ProjectFile

_OPPOSITES = {"True": "False", "true": "false", "TRUE": "FALSE", "1": "0", "yes": "no", "on": "off"}


@rule("WF301", on=ast.expr)
def repair(source: ProjectFile, value: ast.expr) -> Iterator[Fix]:
    calls = (each for each in ast.walk(value) if isinstance(each, ast.Call))
    flag = next(filter(None, (argument(each, "default", 1) for each in calls)), value)
    if isinstance(flag, ast.Constant) and (on := str(flag.value)) in _OPPOSITES:
        rewrite = Rewrite(source, value).replace(
            flag, source.code(flag).replace(on, _OPPOSITES[on])
        )
        yield rewrite.fix("Turn off debug mode (errors show no details)", Safety.UNSAFE)
