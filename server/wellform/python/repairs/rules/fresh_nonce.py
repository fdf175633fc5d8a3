"""An IV, a nonce or a salt that never changes

Unsafe where the function hands the value back along with its result, so that the other side can
read it from there: it is now drawn anew for each call, with the same length.

```diff
-iv = b"0123456789abcdef"
+iv = os.urandom(16)
 return iv + AES.new(key, AES.MODE_CBC, iv).encrypt(data)
```

Otherwise the fix is manual, since you have to store the value with the result. Declines in a
function that decrypts or compares, and for a constant that is shared with other code.
"""

import ast
import re
from collections.abc import Iterator

from wellform.core.fixes import Fix, Safety
from wellform.python.repairs.rule import rule
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.calls import last_name, passed_to
from wellform.python.semantics.libraries.misuses import misused_arguments
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.provenance import products
from wellform.python.semantics.reaching import definition, holder, uses

_READS_BACK = re.compile(r"(?i)decrypt|verify|check|compare|login|authenticate")
_SHORTEST_SALT = 16


@rule("WF119", "WF120", on=ast.Call)
def repair(source: ProjectFile, call: ast.Call) -> Iterator[Fix]:
    function = source.function(call)
    names = [function.name, *map(last_name, ast.walk(function))] if function else []
    if function is None or any(map(_READS_BACK.search, names)):
        return
    for given, kind in misused_arguments(source, call, "fixed-iv", "fixed-salt"):
        value = definition(source, given)
        if not (length := _length(value)) or source.function(value) is not function:
            return
        rewrite = Rewrite(source, value)
        length = max(length, _SHORTEST_SALT) if kind == "fixed-salt" else length
        code = f"{rewrite.name('os', 'urandom')}({length})"
        if last_name(call.func) == "hashpw":
            code = f"{rewrite.name('bcrypt', 'gensalt')}()"
        if last_name(call.func) == "hashpw" or _is_handed_back(source, value, call):
            safety, note = Safety.UNSAFE, "the result differs too"
        else:
            safety, note = Safety.MANUAL, "store it with the result"
        yield rewrite.replace(value, code).fix(f"Draw it anew each time ({note})", safety)
        return


def _length(value: ast.expr) -> int:
    match value:
        case ast.Constant(bytes(data)):
            return len(data)
        case ast.BinOp(left, ast.Mult(), ast.Constant(int(times))):
            return _length(left) * times
        case ast.Call(ast.Attribute(ast.Constant(str(text)), "encode")):
            return len(text.encode())
    return 0


def _is_handed_back(source: ProjectFile, value: ast.expr, taker: ast.Call) -> bool:
    others = (use for use in uses(source, value) or () if passed_to(source, use) is not taker)
    results = (each for use in others for each in products(source, use))
    is_returned = any(isinstance(source.parent(each), ast.Return) for each in results)
    return holder(source, value) is not None and is_returned
