"""Data from a request in the source of a template

Unsafe: the template gets each value as a variable, so that markup and template syntax in it are
shown as text. This works for Flask, Quart, Jinja and Django. A value that is out of reach where a
page is rendered, as in a loop or another function, is escaped in its place, braces included.

```diff
-render_template_string(f"<h1>Hello {name}</h1>")
+render_template_string("<h1>Hello {{ name }}</h1>", name=name)
```

The fix is manual where the template's escaping is not enough, as in a script or at the start of a
link, and where the request gives the whole template. Declines for a value inside a template's tag.
"""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress

from wellform.core.fixes import Fix, Safety
from wellform.core.text import Edit
from wellform.embedded.html import is_escapable
from wellform.python.repairs.carriers import Carriers
from wellform.python.repairs.html_escapes import MARKUP, escaped
from wellform.python.repairs.insertions import Insertion, Insertions, refilled
from wellform.python.repairs.rule import rule_on_trace
from wellform.python.repairs.trace import Place, Trace
from wellform.python.repairs.variables import Variables
from wellform.python.repairs.writing.literals import quoted
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.calls import argument, is_constant, last_name, method_call, string
from wellform.python.semantics.origins import origin
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.reaching import definition, uses
from wellform.python.semantics.source import UnsureError

_SYNTAX = MARKUP + r"|\{[{%]"
_IN_A_TAG = re.compile(r"(?s)\{[{%#](?!.*[}%#]\})|\{%-?\s*(?:raw|verbatim)|\{$")
_GIVEN_BY_FLASK = ("source", "request", "session", "config", "g", "self")


@rule_on_trace("WF105", "B701")
def repair(trace: Trace) -> Iterator[Fix]:
    carriers = Carriers(trace)
    finder = Insertions(carriers, _SYNTAX)
    texts = {
        sink: carriers.tainted(sink.source, sink.node.args[:1]) for sink in trace.sinks(ast.Call)
    }
    by_sink = {sink: finder.of(text[0]) if text else [] for sink, text in texts.items()}
    found = [each for inside in by_sink.values() for each in inside]
    if not all(by_sink.values()) or any(_IN_A_TAG.search(each.before) for each in found):
        return
    is_whole = any([each.value] in texts.values() for each in found)
    is_enough = not is_whole and all(is_escapable(each.before) for each in found)
    with suppress(UnsureError):
        rewrite = Rewrite(*trace.flagged(ast.Call))
        if is_environment := trace.finding.code == "B701":  # it stands for both weaknesses
            rewrite.set_keyword(trace.flagged(ast.Call).node, "autoescape", "True")
        for sink, inside in by_sink.items():
            _pass_values(rewrite.at(*sink), carriers, sink, inside, is_environment)
        title = "Pass the value to the template (markup in it is shown as text)"
        yield rewrite.fix(title, Safety.UNSAFE if is_enough else Safety.MANUAL)
        return
    if is_enough and any(re.search(MARKUP, each.before + each.after) for each in found):
        yield _escaped_in_place(found)


def _escaped_in_place(found: list[Insertion]) -> Fix:
    """No tag of a template can start without a brace."""
    whole = Rewrite(*found[0].value)
    for each in found:
        source, node = each.value
        rewrite, quote = whole.at(source, node), source.quote
        if each.string and isinstance(each.string, ast.JoinedStr):
            quote = "'" if source.code(each.string).endswith('"') else '"'
        text = escaped(rewrite, each, as_str=True)
        rewrite.replace(node, f"{text}.replace({quote}{{{quote}, {quote}&lbrace;{quote})")
    return whole.fix("Escape the value (markup and braces in it are shown as text)", Safety.UNSAFE)


def _pass_values(
    rewrite: Rewrite,
    carriers: Carriers,
    sink: Place[ast.Call],
    found: list[Insertion],
    escapes: bool,
) -> None:
    source, call = sink
    is_flask = last_name(call.func).endswith("_template_string")
    render = call if is_flask else _rendering(source, call)
    is_django = origin(source, call.func).startswith("django.")
    own = filter(None, (string(node) for _, node in carriers.slice(Place(source, call))))
    tags = (tag for text in own for tag in re.findall(r"(?s)\{[{%].*?[}%]\}", text))
    taken = [*_GIVEN_BY_FLASK, *(word for tag in tags for word in re.findall(r"\w+", tag))]
    variables = Variables(carriers, Place(source, render), taken)
    escapes |= is_flask or is_django or is_constant(argument(call, "autoescape"), True)
    strings: dict[ast.expr, dict[ast.expr, str]] = {}
    for each in found:
        node = each.hole.node
        code = source.code(node)
        if not escapes:
            code = f"{rewrite.name('markupsafe', 'escape', prefer_from=True)}({code})"
        field = f"{{{{ {variables.add(each, code)} }}}}"
        if each.string:
            strings.setdefault(each.string, {})[node] = field
        else:
            rewrite.replace(node, quoted(source, field))
    for whole, fields in strings.items():
        rewrite.replace(whole, refilled(Place(source, whole), fields))
    if is_django:
        _add_to_context(rewrite, source, render, variables.codes)
    elif variables.codes:
        rewrite.insert(render, len(render.args) + len(render.keywords), *variables.keywords())


def _rendering(source: ProjectFile, made: ast.Call) -> ast.Call:
    """The one call of `render` on a template of Jinja or Django."""
    calls = [method_call(source, use) for use in uses(source, made) or ()]
    is_other = origin(source, made.func).startswith(("mako.", "tornado.", "lxml."))
    if is_other or len(calls) != 1 or not calls[0] or last_name(calls[0].func) != "render":
        raise UnsureError
    return calls[0]


def _add_to_context(
    rewrite: Rewrite, source: ProjectFile, render: ast.Call, codes: dict[str, str]
) -> None:
    entries = ", ".join(f"{quoted(source, name)}: {code}" for name, code in codes.items())
    taker, table = render, argument(render, "context", 0)
    if table and isinstance(made := definition(source, table), ast.Call):
        if last_name(made.func) != "Context" or made.keywords:
            raise UnsureError
        taker, table = made, argument(made, "dict_", 0)
    if table is None:
        rewrite.insert(taker, 0, f"{{{entries}}}")
    elif isinstance(table, ast.Dict):
        at = source.end(table.values[-1]) if table.values else source.end(table) - 1
        rewrite.edit(Edit(at, at, f", {entries}" if table.values else entries))
    else:
        rewrite.replace(table, f"{{**{source.code(table)}, {entries}}}")
