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
from wellform.python.repairs.rule import rule
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.calls import defaults, last_name, passed_to, string
from wellform.python.semantics.project_file import ProjectFile

_LISTENS = re.compile(r"bind|listen|serve\w*|\w*[sS]erver|run_simple|run|TCPSite")
_ADDRESS = re.compile(
    r"(?:.*[_-])?(?:host|hostname|bind|listen|interface)(?:[_-](?:addr\w*|ip))?", re.I
)


@rule("B104", on=ast.Constant)
def repair(source: ProjectFile, node: ast.Constant) -> Iterator[Fix]:
    if _is_listened_on(source, node):
        address = source.code(node).replace("0.0.0.0", "127.0.0.1")
        rewrite = Rewrite(source, node).replace(node, address)
        yield rewrite.fix("Listen on 127.0.0.1 (other machines cannot connect)", Safety.UNSAFE)


def _is_listened_on(source: ProjectFile, node: ast.expr) -> bool:
    if target := _target(source, node):
        name, bindings, places = _variable(source, target)
        is_compared = any(isinstance(source.parent(place), ast.Compare) for place in places)
        if bindings > 1 or is_compared:
            return False
        return bool(_ADDRESS.fullmatch(name)) or any(_is_listened_on(source, p) for p in places)
    if isinstance(outer := source.parent(node), ast.Tuple):
        return len(outer.elts) == 2 and outer.elts[0] is node and _is_listened_on(source, outer)
    if call := passed_to(source, node):
        function = last_name(call.func)
        if function in ("add_argument", "option", "get", "getenv"):
            return any(_ADDRESS.fullmatch(string(label) or "") for label in call.args)
        return bool(_LISTENS.fullmatch(function))
    return False


def _target(source: ProjectFile, value: ast.expr) -> ast.expr | ast.arg | None:
    """The variable, attribute or parameter that is given `value`."""
    match outer := source.parent(value):
        case ast.Assign([ast.Name() | ast.Attribute() as target]) | ast.AnnAssign(target):
            return target
        case ast.arguments():
            return next(name for name, default in defaults(outer) if default is value)
        case ast.Tuple(values):
            match source.parent(outer):
                case ast.Assign([ast.Tuple(targets)]) if len(targets) == len(values):
                    return targets[values.index(value)]
    return None


def _variable(source: ProjectFile, target: ast.expr | ast.arg) -> tuple[str, int, list[ast.expr]]:
    """Return the name of `target`, how often it is set, and where it is read."""
    name = target.arg if isinstance(target, ast.arg) else last_name(target)
    if isinstance(target, ast.Name | ast.arg):
        variable = source.scopes.variable(name, target)
        return name, len(variable.bindings), [*variable.reads]
    code = ast.unparse(target)
    same = [n for n in source.every(ast.Attribute) if n.attr == name and ast.unparse(n) == code]
    reads: list[ast.expr] = [node for node in same if isinstance(node.ctx, ast.Load)]
    return name, len(same) - len(reads), reads
