"""A pickle from elsewhere

No option makes `pickle` safe, so the fix is manual: it reads JSON instead. Whatever writes the data
has to change too, and JSON holds only numbers, strings, lists and tables.

```diff
-state = pickle.loads(data)
+state = json.loads(data)
```

Declines when the call has options.
"""

import ast
import re
from collections.abc import Iterator

from wellform.core.fixes import Fix, Safety
from wellform.python.repairs.rule import rule
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.origins import origin
from wellform.python.semantics.project_file import ProjectFile

_LOADS = re.compile(r"(?:_pickle|c?[Pp]ickle|cloudpickle|dill|marshal|jsonpickle)\.(loads?|decode)")


@rule("B301", "B302", on=ast.Call)
def repair(source: ProjectFile, call: ast.Call) -> Iterator[Fix]:
    loads = _LOADS.fullmatch(origin(source, call.func))
    if loads and len(call.args) == 1 and not call.keywords:
        function = "load" if loads[1] == "load" else "loads"
        rewrite = Rewrite(source, call).redirect(call.func, "json", function)
        yield rewrite.fix("Read JSON instead (what writes the data must change too)", Safety.MANUAL)
