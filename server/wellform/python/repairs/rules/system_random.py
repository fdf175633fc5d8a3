"""Predictable random numbers

Unsafe: draws from the operating system's generator, which is slower and which no seed repeats.

```diff
-token = "".join(random.choices(alphabet, k=32))
+token = "".join(random.SystemRandom().choices(alphabet, k=32))
```

A delay, a weight or a chance changes only if you pick the fix, and so does any number if another
module calls `random.seed`. Declines in a file that seeds a generator or saves its state.
"""

import ast
import re
from collections.abc import Iterator

from wellform.core.fixes import Fix, Safety
from wellform.core.text import line_end
from wellform.python import secrets
from wellform.python.repairs.rule import rule
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.calls import last_name
from wellform.python.semantics.libraries.purposes import DELAY
from wellform.python.semantics.origins import origin
from wellform.python.semantics.project_file import ProjectFile

_REPEATS = re.compile(r"(?:.*_)?seed(?:_.*)?|[gs]etstate")
_SEEDS = re.compile(rb"(?<![\w.])random\.seed\(")


@rule("B311", on=ast.Call)
def repair(source: ProjectFile, call: ast.Call) -> Iterator[Fix]:
    module, _, member = origin(source, call.func).partition(".")
    if module != "random" or (member == "Random" and (call.args or call.keywords)):
        return
    if source.once(_is_meant_to_repeat):
        return
    rewrite = Rewrite(source, call)
    if member == "Random":
        rewrite.redirect(call.func, "random", "SystemRandom")
    else:
        rewrite.replace(call.func, f"{rewrite.name('random', 'SystemRandom')}().{member}")
    is_doubtful = _is_statistical(source, call, member) or source.is_anywhere(_SEEDS)
    safety = Safety.MANUAL if is_doubtful else Safety.UNSAFE
    yield rewrite.fix("Use `random.SystemRandom` (no seed repeats it)", safety)


def _is_statistical(source: ProjectFile, call: ast.Call, member: str) -> bool:
    """Whether the number is a delay, a weight or a chance, with no hint of a secret about it."""
    statement, function = source.statement(call), source.function(call)
    line = source.text[source.start(statement) : line_end(source.text, source.start(call))]
    words = f"{function.name if function else ''} {line}"
    is_number = member in ("uniform", "triangular") or _is_computed_with(source, call)
    is_secret = secrets.mentions_a_secret(words) or secrets.mentions_a_login(words)
    return bool(is_number or DELAY.search(words)) and not is_secret


def _is_computed_with(source: ProjectFile, call: ast.Call) -> bool:
    match source.parent(call):
        case ast.BinOp(op=operator) | ast.Compare(ops=[operator]):
            return isinstance(operator, ast.Mult | ast.Div | ast.Pow | ast.Lt | ast.Gt)
        case ast.Call(function):
            return origin(source, function).startswith("math.")
    return False


def _is_meant_to_repeat(source: ProjectFile) -> bool:
    calls = source.every(ast.Call)
    names = {last_name(c.func) for c in calls} | {alias.name for alias in source.every(ast.alias)}
    is_seeded = any(last_name(c.func) == "Random" and (c.args or c.keywords) for c in calls)
    return is_seeded or any(map(_REPEATS.fullmatch, names))
