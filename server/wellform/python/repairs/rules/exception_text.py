"""An exception's text in a response

Unsafe: the exception is logged with its traceback, unless the handler logs already, and the client
gets a plain message with the same status.

```diff
-except Exception as error:
-    return f"Upload failed: {error}", 500
+except Exception:
+    app.logger.exception("Error in upload")
+    return "Upload failed", 500
```

Declines for a text that is taken outside the handler, and an exception that a function takes.
"""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress

from wellform.core.fixes import Fix, Safety
from wellform.core.text import Edit
from wellform.embedded.text import HOLE
from wellform.python.repairs.carriers import Carriers, Value, sink_nodes
from wellform.python.repairs.insertions import refilled
from wellform.python.repairs.log_calls import logger
from wellform.python.repairs.rule import rule_on_trace
from wellform.python.repairs.trace import Place, Trace
from wellform.python.repairs.writing.literals import literal, quoted
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.calls import last_name, passed_to
from wellform.python.semantics.origins import origin
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.source import UnsureError
from wellform.python.semantics.string_templates import template, whole_string

_MESSAGE = "Internal error"
_DESCRIBES = re.compile(r"traceback\.format_exc|sys\.exc_info")
_SHOWS = frozenset({"str", "repr", "format_exception", "format_exception_only", "format_tb"})
_TEXTS = frozenset({"args", "message", "msg", "strerror", "output", "stderr", "__traceback__"})
_ONLY_SHOWS = re.compile(
    r"_|\w*gettext\w*|format|escape|dict|jsonify|flash|abort|\w*Response\w*|HTTP\w+|render\w*"
)
_LOGS = frozenset({"exception", "error", "critical", "warning", "print_exc"})
_Texts = dict[Place[ast.ExceptHandler], set[ast.expr]]
"""The expressions that describe the exception of each handler."""


@rule_on_trace("WF116")
def repair(trace: Trace) -> Iterator[Fix]:
    carriers = Carriers(trace)
    by_handler: _Texts = {}
    sinks = (Place(file, node) for file, node in sink_nodes(trace) if isinstance(node, ast.expr))
    sent = (each for sink in sinks for each in carriers.slice(sink))
    for source, node in sent:
        if text := _exception_text(Place(source, node)):
            handlers = (n for n in source.ancestors(node) if isinstance(n, ast.ExceptHandler))
            if (handler := next(handlers, None)) is None:
                return
            by_handler.setdefault(Place(source, handler), set()).add(text)
    if by_handler:
        yield (first := _logged(by_handler, "Log the error", keeps_name=False))
        # A suggestion cannot take the name out of an `except` line that the user has typed.
        second = _logged(by_handler, "Log the exception itself", keeps_name=True)
        if second.elsewhere != first.elsewhere:
            yield second


def _logged(by_handler: _Texts, title: str, *, keeps_name: bool) -> Fix:
    rewrite = Rewrite(*next(iter(by_handler)))
    for (source, handler), texts in by_handler.items():
        part = rewrite.at(source, handler)
        _hide(part, source, [t for t in texts if texts.isdisjoint(source.ancestors(t))])
        _log(part, Place(source, handler), texts, keeps_name)
    return rewrite.fix(f"{title}, and answer with a plain message", Safety.UNSAFE)


def _exception_text(value: Value) -> ast.expr | None:
    """If `value` is the exception, the largest expression around it that only describes that."""
    source, node = value
    if isinstance(node, ast.Name):
        bindings = source.scopes.variable(node.id, node).bindings
        if not any(isinstance(each, ast.ExceptHandler) for each in bindings):
            return None
    elif not (isinstance(node, ast.Call) and _DESCRIBES.fullmatch(origin(source, node.func))):
        return None
    is_text = last_name(getattr(node, "func", node)) == "format_exc"
    while True:
        outer, call = source.parent(node), passed_to(source, node)
        if isinstance(outer, ast.Subscript) or last_name(outer) in _TEXTS:
            assert isinstance(outer, ast.expr)
            node = outer
        elif call and last_name(call.func) in _SHOWS:
            node, is_text = call, True
        elif last_name(outer) == "__class__" or (call and last_name(call.func) == "type"):
            return None
        elif isinstance(outer, ast.Attribute):
            raise UnsureError
        elif call and not (is_text or _ONLY_SHOWS.fullmatch(last_name(call.func))):
            raise UnsureError  # that function may need an exception
        else:
            return node


def _hide(rewrite: Rewrite, source: ProjectFile, texts: list[ast.expr]) -> None:
    strings: dict[ast.expr, list[ast.expr]] = {}
    for text in texts:
        strings.setdefault(_string_around(source, text), []).append(text)
    for string, inside in strings.items():
        if inside == [string]:
            rewrite.replace(string, quoted(source, _MESSAGE))
            continue
        whole = template(source, string)
        gone = [h.node for h in whole.holes if any(h.node in ast.walk(each) for each in inside)]
        lead = re.fullmatch(rf"([^{HOLE}]*\w)[:,\s-]+{HOLE}", whole.text)
        if lead and re.search(r"[:\n-]", whole.text[lead.end(1) :]):
            code = literal(source, whole.part(0, lead.end(1), lead[1]), string)
        else:
            code = refilled(Place(source, string), dict.fromkeys(gone, _MESSAGE.lower()))
        rewrite.replace(string, code)


def _string_around(source: ProjectFile, text: ast.expr) -> ast.expr:
    """The string that has `text` as one of its values, or else `text`."""
    outer = source.parent(text)
    if isinstance(outer, ast.FormattedValue | ast.Tuple | ast.keyword):
        outer = source.parent(outer)
    if isinstance(outer, ast.expr):
        with suppress(UnsureError):
            if template(source, string := whole_string(source, outer)).quote:
                return string
    return text


def _log(
    rewrite: Rewrite, place: Place[ast.ExceptHandler], gone: set[ast.expr], keeps_name: bool
) -> None:
    source, handler = place
    inside = {node for each in gone for node in ast.walk(each)}
    left = [node for node in ast.walk(handler) if node not in inside]
    is_used = any(isinstance(n, ast.Name) and n.id == handler.name for n in left)
    logs = {last_name(node.func) for node in left if isinstance(node, ast.Call)} & _LOGS
    if not (logs & {"exception", "print_exc"} or (logs and is_used)):
        function = source.function(handler)
        message = quoted(source, f"Error in {function.name}" if function else _MESSAGE)
        if keeps_name and handler.name and not is_used:
            message, is_used = handler.name, True
        rewrite.above(handler.body[0], f"{logger(rewrite, source, handler)}.exception({message})")
    if handler.name and handler.type and not is_used:
        start = source.end(handler.type)
        if named := re.compile(r"\s+as\s+\w+").match(source.text, start):
            rewrite.edit(Edit(start, named.end(), ""))
