"""Listening on every interface

Unsafe: listens on the loopback address, so other machines, and the host of a container, can no
longer connect.

```diff
-server.bind(("0.0.0.0", 8080))
+server.bind(("127.0.0.1", 8080))
```

Declines where the address is compared, listed or chosen by a condition instead of listened on.
"""

import ast
import re
from collections.abc import Iterator

from wellform.core.fixes import Fix, Safety
from wellform.python.repairs.reading.calls import (
    last_name,
    passed_to,
    string,
)
from wellform.python.repairs.reading.flow import (
    holder,
    uses,
)
from wellform.python.repairs.reading.source import Source
from wellform.python.repairs.rule import rule
from wellform.python.repairs.writing.rewrite import Rewrite

_LISTENS = re.compile(r"bind|listen|serve\w*|\w*[sS]erver|run_simple|run|TCPSite")
_ADDRESS = re.compile(
    r"(?:.*[_-])?(?:host|hostname|bind|listen|interface)(?:[_-](?:addr\w*|ip))?", re.I
)


@rule("B104", on=ast.Constant)
def repair(source: Source, node: ast.Constant) -> Iterator[Fix]:
    if _is_listened_on(source, node):
        rewrite = Rewrite(source, node).replace(
            node, source.code(node).replace("0.0.0.0", "127.0.0.1")
        )
        yield rewrite.fix("Listen on 127.0.0.1 (other machines cannot connect)", Safety.UNSAFE)


def _is_listened_on(source: Source, node: ast.expr) -> bool:
    outer = source.parent(node)
    if isinstance(outer, ast.Tuple):
        return len(outer.elts) == 2 and outer.elts[0] is node and _is_listened_on(source, outer)
    if name := holder(source, node):
        places = uses(source, node) or []
        is_chosen = len(source.scopes.variable(name.id, name).bindings) > 1
        is_compared = any(isinstance(source.parent(place), ast.Compare) for place in places)
        is_used = any(_is_listened_on(source, place) for place in places)
        return not is_chosen and not is_compared and (is_used or bool(_ADDRESS.fullmatch(name.id)))
    if call := passed_to(source, node):
        function = last_name(call.func)
        if function in ("add_argument", "option", "get", "getenv"):
            return any(_ADDRESS.fullmatch(string(label) or "") for label in call.args)
        return bool(_LISTENS.fullmatch(function))
    return False
