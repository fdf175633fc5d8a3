"""An XML parser that expands entities

Unsafe: the entities that a document declares are no longer replaced. `&amp;` and its kind still
are.

```diff
-root = etree.fromstring(text)
+root = etree.fromstring(text, parser=etree.XMLParser(resolve_entities=False))
```

A parser that the code makes gets the same option, and one of `xml.sax` has its external entities
turned off. Declines for a parser that is made out of sight.
"""

import ast
import re
from collections.abc import Iterator

from wellform.core.fixes import Fix, Safety
from wellform.python.repairs.carriers import Carriers
from wellform.python.repairs.rule import rule_on_trace
from wellform.python.repairs.trace import Place, Trace
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.calls import argument, last_name, unpacks
from wellform.python.semantics.origins import origin
from wellform.python.semantics.source import UnsureError

_PARSES = re.compile(r"lxml\.(etree|objectify)\.(parse|fromstring|XML|fromstringlist|iterparse)")
_PARSERS = ("lxml.etree.XMLParser", "lxml.etree.XMLPullParser", "lxml.objectify.makeparser")


@rule_on_trace("WF110", "B317", "B318", "B319")
def repair(trace: Trace) -> Iterator[Fix]:
    if not trace.finding.trace:
        return
    carriers, sinks = Carriers(trace), trace.sinks(ast.Call)
    rewrite = Rewrite(*sinks[0])
    source, start = next(iter(carriers.calls), sinks[0])
    if last_name(start.func) == "setFeature" and start.args[1:]:
        rewrite.at(source, start).replace(start.args[1], "False")
    elif origin(source, start.func) in _PARSERS:
        rewrite.at(source, start).set_keyword(start, "resolve_entities", "False")
    else:
        for sink in sinks:
            _configure(rewrite.at(*sink), carriers, sink)
    yield rewrite.fix("Do not expand entities (those that a document declares stay)", Safety.UNSAFE)


def _configure(rewrite: Rewrite, carriers: Carriers, sink: Place[ast.Call]) -> None:
    source, call = sink
    if not (parses := _PARSES.fullmatch(origin(source, call.func))) or unpacks(call):
        raise UnsureError
    if parses[2] == "iterparse":
        rewrite.set_keyword(call, "resolve_entities", "False")
    elif given := argument(call, "parser", 1):
        for file, made in carriers.values(Place(source, given)):
            if not isinstance(made, ast.Call) or origin(file, made.func) not in _PARSERS:
                raise UnsureError
            rewrite.at(file, made).set_keyword(made, "resolve_entities", "False")
    else:
        name = "XMLParser" if parses[1] == "etree" else "makeparser"
        if isinstance(call.func, ast.Attribute):
            maker = f"{source.code(call.func.value)}.{name}"
        else:
            maker = rewrite.name(f"lxml.{parses[1]}", name, prefer_from=True)
        rewrite.set_keyword(call, "parser", f"{maker}(resolve_entities=False)")
