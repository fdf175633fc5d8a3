"""Flask's debugger

Unsafe: turns off the debugger, which runs any code that a visitor types, and with it the reloader.
`flask run --debug` gives both back during development.

```diff
-app.run(debug=True)
+app.run(debug=False)
```

Declines for other `run` functions, such as `asyncio.run`.
"""

import ast
import re
from collections.abc import Iterator

from wellform.core.fixes import Fix, Safety
from wellform.python.repairs.rule import rule
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.calls import argument, is_constant, last_name
from wellform.python.semantics.origins import origin
from wellform.python.semantics.project_file import ProjectFile


@rule("B201", on=ast.Call)
def repair(source: ProjectFile, call: ast.Call) -> Iterator[Fix]:
    if not isinstance(call.func, ast.Attribute) or not is_constant(argument(call, "debug"), True):
        return
    app = call.func.value
    name = last_name(app.func if isinstance(app, ast.Call) else app)
    if origin(source, app).startswith("flask") or re.search(r"app(?:lication)?$", name):
        rewrite = Rewrite(source, call).set_keyword(call, "debug", "False")
        yield rewrite.fix("Turn off debug mode (no debugger, no reloader)", Safety.UNSAFE)
