"""A secret in the log

Unsafe: the entry shows `***` in its place.

```diff
-logger.info("Login of %s with %s", name, password)
+logger.info("Login of %s with ***", name)
```

A value that holds the secret among other things, such as a URL or a table of settings, goes as a
whole. Declines where that value is all of the entry.
"""

import ast
from collections.abc import Iterator

from wellform.core.fixes import Fix, Safety
from wellform.core.text import Edit
from wellform.python import secrets
from wellform.python.repairs.carriers import Carriers
from wellform.python.repairs.insertions import Insertion, Insertions, by_string, refilled
from wellform.python.repairs.log_calls import percent_field
from wellform.python.repairs.rule import rule_on_trace
from wellform.python.repairs.trace import Trace
from wellform.python.repairs.writing.literals import quoted
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.calls import last_name, passed_to, string
from wellform.python.semantics.reaching import is_only_reported, uses
from wellform.python.semantics.source import UnsureError

_MASK = "***"


@rule_on_trace("WF115")
def repair(trace: Trace) -> Iterator[Fix]:
    carriers = Carriers(trace)
    found = [
        each
        for source, call in trace.sinks(ast.Call)
        for given in carriers.tainted(source, call.args)
        for each in Insertions(carriers, r"(?!)").of(given)
    ]
    secret = [each for each in found if _is_named_as_secret(each.hole.node)]
    if secret:
        yield _masked(secret, "Leave the secret out of the log")
    if secret != found:
        yield _masked(found, "Leave what holds the secret out of the log")


def _is_named_as_secret(node: ast.expr) -> bool:
    if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Slice):
        return _is_named_as_secret(node.value)
    name = string(node.slice) if isinstance(node, ast.Subscript) else last_name(node)
    return bool(secrets.naming(name or ""))


def _masked(found: list[Insertion], title: str) -> Fix:
    rewrite, in_strings = Rewrite(*found[0].value), []
    for each in found:
        source, node = each.value
        part, call = rewrite.at(source, node), passed_to(source, node)
        if each.string or not call:
            in_strings.append(each)
        elif len(call.args) == 1 or node is call.args[0]:
            raise UnsureError
        elif field := percent_field(each.value):
            part.remove(call, node).edit(Edit(field.start, field.end, _MASK))
        else:
            part.replace(node, quoted(source, _MASK))
    for whole, inside in by_string(in_strings).items():
        source, node = whole
        if not all(is_only_reported(source, use) for use in uses(source, node) or [node]):
            raise UnsureError
        masks = {each.hole.node: _MASK for each in inside}
        rewrite.at(source, node).replace(node, refilled(whole, masks))
    return rewrite.fix(title, Safety.UNSAFE)
