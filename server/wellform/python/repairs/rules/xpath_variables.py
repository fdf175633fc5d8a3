"""Data from a request in an XPath expression

Unsafe: lxml's `xpath` gets each value as a variable, so that it is only ever compared.

```diff
-tree.xpath(f"//user[@name='{name}']")
+tree.xpath("//user[@name=$name]", name=name)
```

`find` and its relatives have no variables, so there a value that holds the quote mark around it is
refused. Declines where the value is a step of the path, or only a part of a quoted text.
"""

import ast
import re
from collections.abc import Iterator
from http import HTTPStatus

from wellform.core.fixes import Fix, Safety
from wellform.python.repairs.carriers import Carriers
from wellform.python.repairs.insertions import (
    Insertion,
    Insertions,
    by_string,
    quote_around,
    refilled,
)
from wellform.python.repairs.rule import rule_on_trace
from wellform.python.repairs.trace import Place, Trace
from wellform.python.repairs.variables import Variables
from wellform.python.repairs.writing.guards import Guard
from wellform.python.repairs.writing.literals import quoted
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.calls import last_name
from wellform.python.semantics.source import UnsureError

_OPTIONS = ("namespaces", "extensions", "smart_strings")


@rule_on_trace("WF109")
def repair(trace: Trace) -> Iterator[Fix]:
    carriers, sinks = Carriers(trace), trace.sinks(ast.Call)
    rewrite, title = Rewrite(*sinks[0]), ""
    for sink in sinks:
        paths = carriers.tainted(sink.source, sink.node.args[:1])
        found = [each for path in paths for each in Insertions(carriers, r"[/\[@]").of(path)]
        if not found:
            return
        if last_name(sink.node.func) == "xpath":
            _pass_as_variables(rewrite.at(*sink), carriers, sink, found)
            title = "Pass the value as a variable (it is only compared)"
        else:
            _refuse_quotes(rewrite, found)
            title = "Refuse a value that holds a quote mark"
    yield rewrite.fix(title, Safety.UNSAFE)


def _pass_as_variables(
    rewrite: Rewrite, carriers: Carriers, sink: Place[ast.Call], found: list[Insertion]
) -> None:
    variables = Variables(carriers, sink, taken=_OPTIONS)
    for string, inside in by_string(found).items():
        texts = {}
        for each in inside:
            is_compared = re.search(r"[=<>]\s*$", each.before) and re.match(
                r"[\s\])]|$", each.after
            )
            if not (is_compared or quote_around(each.before, each.after)):
                raise UnsureError
            texts[each.hole.node] = "$" + variables.add(each, each.as_text())
        rewrite.replace(string.node, refilled(string, texts, without_quotes=True))
    rewrite.insert(sink.node, len(sink.node.args + sink.node.keywords), *variables.keywords())


def _refuse_quotes(rewrite: Rewrite, found: list[Insertion]) -> None:
    for each in {each.source.code(each.hole.node): each for each in found}.values():
        if not (quote := quote_around(each.before, each.after)):
            raise UnsureError
        _refuse(Guard(rewrite, *each.value), each, quote)


def _refuse(guard: Guard, each: Insertion, quote: str) -> None:
    source = each.source
    refusal = guard.refusal(HTTPStatus.BAD_REQUEST, "The value holds a quote mark")

    def lines(name: str) -> list[str]:
        test = f"if {quoted(source, quote)} in {each.as_text(name)}:"
        return [test, source.indent_unit + refusal]

    guard.place(("value", "wanted"), lines)
