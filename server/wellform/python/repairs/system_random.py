"""Predictable random numbers

Unsafe: draws from the operating system's generator, which is slower and which no seed repeats.

```diff
-token = "".join(random.choices(alphabet, k=32))
+token = "".join(random.SystemRandom().choices(alphabet, k=32))
```

Declines in a file that seeds a generator or saves its state.
"""

import ast
import re
from collections.abc import Iterator

from wellform.core.fixes import Fix, Safety
from wellform.python.repairs.reading.calls import (
    last_name,
)
from wellform.python.repairs.reading.origins import origin
from wellform.python.repairs.reading.source import Source
from wellform.python.repairs.rule import rule
from wellform.python.repairs.writing.rewrite import Rewrite

_REPEATS = re.compile(r"(?:.*_)?seed(?:_.*)?|[gs]etstate")


@rule("B311", on=ast.Call)
def repair(source: Source, call: ast.Call) -> Iterator[Fix]:
    module, _, member = origin(source, call.func).partition(".")
    if module != "random" or (member == "Random" and (call.args or call.keywords)):
        return
    if _is_meant_to_repeat(source):
        return
    rewrite = Rewrite(source, call)
    if member == "Random":
        rewrite.redirect(call.func, "random", "SystemRandom")
    else:
        rewrite.replace(call.func, f"{rewrite.name('random', 'SystemRandom')}().{member}")
    yield rewrite.fix("Use `random.SystemRandom` (no seed repeats it)", Safety.UNSAFE)


def _is_meant_to_repeat(source: Source) -> bool:
    calls = source.every(ast.Call)
    names = {last_name(c.func) for c in calls} | {alias.name for alias in source.every(ast.alias)}
    is_seeded = any(last_name(c.func) == "Random" and (c.args or c.keywords) for c in calls)
    return is_seeded or any(map(_REPEATS.fullmatch, names))
