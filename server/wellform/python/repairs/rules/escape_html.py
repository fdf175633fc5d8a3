"""Data from a request in HTML

Unsafe: escapes each value that comes from the request where it goes into the page, which may be in
another function or file. Markup in such a value is now shown as text. An attribute without quotes
gets them, and a string in a script is written as JSON.

```diff
-return f"<h1>Hello {name}</h1><input value={name}>"
+return f'<h1>Hello {escape(name)}</h1><input value="{escape(name)}">'
```

A response that has no markup of its own keeps its body, and gets the type that fits it.

```diff
-return HttpResponse(json.dumps(found))
+return HttpResponse(json.dumps(found), content_type="application/json")
```

Declines where no escape is enough: in a style or an event handler, at the start of a link, and in
place of a tag's or an attribute's name. Declines too for a value that is markup already, such as a
rendered template.
"""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress

from wellform.core.fixes import Fix, Safety
from wellform.core.text import Edit
from wellform.embedded.html import is_escapable
from wellform.embedded.text import HOLE
from wellform.python.repairs.carriers import Carriers, Value
from wellform.python.repairs.html_escapes import MARKUP, escaped
from wellform.python.repairs.insertions import Insertion, Insertions, quote_around
from wellform.python.repairs.rule import rule_on_trace
from wellform.python.repairs.trace import Place, Trace
from wellform.python.repairs.writing.guards import WERKZEUG, Framework, framework
from wellform.python.repairs.writing.literals import Splice, as_text, literal, quoted, splice
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.calls import keyword, last_name, passed_to, unpacks
from wellform.python.semantics.libraries.purposes import is_named_as_markup
from wellform.python.semantics.origins import origin, origins
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.source import UnsureError
from wellform.python.semantics.string_templates import template
from wellform.python.semantics.texts import is_str, is_text

_SANITIZERS = r"\w*escape\w*|clean|format_html\w*|render_template|url_for|\w*reverse|quote_plus"
_SENDS = re.compile(r"\w*Response\w*|make_response|response_class|write|finish|mark_safe|Markup")
_MAKES_MARKUP = re.compile(r"(?i).*(?:markdown|highlight|template|render|linkify|urlize).*")
_GIVES_A_BODY = frozenset(
    {"str", "repr", "decode", "encode", "join", "read", "get_data", "tostring", "b64decode"}
)
_IN_SCRIPT = re.compile(r"(?is).*<script\b(?!.*</script)[^>]*>.*[=(,:\[+]\s*['\"]")
_BARE_ATTRIBUTE = re.compile(r"(?s).*<\w[^<>]*\s[\w-]+=")


@rule_on_trace("WF104", "B308", "B703", "B704")
def repair(trace: Trace) -> Iterator[Fix]:
    if not trace.finding.trace:
        return
    carriers = Carriers(trace, _SANITIZERS)
    finder, sinks = Insertions(carriers, MARKUP), trace.sinks(ast.expr)
    bodies = {sink: body for sink in sinks for body in _body(carriers, sink)}
    found = [each for body in bodies.values() for each in finder.of(body)]
    is_json = all(_is_json(carriers, body) for body in bodies.values())
    culprits = {node for _, node in trace.culprits()}
    sure = [each for each in found if each.hole.node in culprits or is_text(*each.value)]
    if sure and sure != found and _can_escape(carriers, finder, sure, bodies):
        with suppress(UnsureError):  # the others may only be looked up by the data
            yield _escaped(sure)
    if not found or (not is_json and any(_is_markup(carriers, finder, e.value) for e in found)):
        yield from _at_culprits(trace, carriers, finder)
    elif all(_is_escapable_text(carriers, each, bodies) for each in found):
        yield _escaped(found)
    else:
        rewrite = Rewrite(*sinks[0])
        for sink, body in bodies.items():
            if [each.value for each in finder.of(body)] != [body]:
                return
            _set_type(rewrite.at(*sink), carriers, sink, body)
        yield rewrite.fix("Send it as what it is, not as HTML (its type changes)", Safety.UNSAFE)


def _can_escape(
    carriers: Carriers, finder: Insertions, found: list[Insertion], bodies: dict[Value, Value]
) -> bool:
    return all(
        _is_escapable_text(carriers, each, bodies) and not _is_markup(carriers, finder, each.value)
        for each in found
    )


def _body(carriers: Carriers, sink: Value) -> list[Value]:
    source, node = sink
    match node:
        case ast.Call(function) if last_name(function).startswith("format_html"):
            raise UnsureError
        case ast.Call(function, given, named) if _SENDS.fullmatch(last_name(function)):
            bodies = carriers.tainted(source, [*given[:1], *(each.value for each in named)])[:1]
        case _:
            bodies = [sink]
    return [Place(source, n.elts[0] if isinstance(n, ast.Tuple) else n) for _, n in bodies]


def _is_markup(carriers: Carriers, finder: Insertions, value: Value) -> bool:
    """Whether escaping it would also escape what the program has made."""
    if is_text(*value) and not finder.has_syntax(value):
        return False
    for source, node in carriers.slice(value):
        name = last_name(node.func if isinstance(node, ast.Call) else node)
        if is_named_as_markup(node) or _MAKES_MARKUP.fullmatch(name):
            return True
        is_piece = isinstance(source.parent(node), ast.JoinedStr | ast.BinOp | ast.Attribute)
        if is_piece and isinstance(node, ast.Constant) and re.search(MARKUP, str(node.value)):
            return True
    return False


def _is_escapable_text(carriers: Carriers, each: Insertion, bodies: dict[Value, Value]) -> bool:
    """A whole body may be bytes, JSON or a response, which an escape would spoil."""
    sinks = [sink.node for sink, body in bodies.items() if body == each.value]
    if not sinks:
        return True
    if _marker(each.value):
        return not _is_json(carriers, each.value)  # that is meant for a script
    values = carriers.values(each.value)
    is_made = any(last_name(getattr(n, "func", n)) in _GIVES_A_BODY for _, n in values)
    return is_text(*each.value) and not is_made


def _at_culprits(trace: Trace, carriers: Carriers, finder: Insertions) -> Iterator[Fix]:
    """The analysis follows data through objects and containers, where the slice loses it."""
    found = []
    for source, value in trace.culprits():
        strings = (each for each in source.ancestors(value) if isinstance(each, ast.expr))
        pieces = (each for node in strings for each in finder.pieces(Place(source, node)))
        each = next((each for each in pieces if each.hole.node is value), None)
        if each is None or not re.search(MARKUP, each.before + each.after):
            return
        found.append(each)
    if found and not any(_is_markup(carriers, finder, each.value) for each in found):
        yield _escaped(found)


def _escaped(found: list[Insertion]) -> Fix:
    rewrite = Rewrite(*found[0].value)
    anew = {each.string for each in found if not is_escapable(each.before)}
    for each in found:
        if each.string not in anew:
            part = rewrite.at(*each.value)
            code, marker = _escape(part, each), _marker(each.value)
            is_marked_by_the_escape = not code.startswith(("html.", "str("))
            part.replace(marker if marker and is_marked_by_the_escape else each.hole.node, code)
    for node in filter(None, anew):
        inside = [each for each in found if each.string is node]
        part = rewrite.at(inside[0].source, node)
        part.replace(node, _requoted(part, inside))
    return rewrite.fix("Escape for HTML (markup in the value is shown as text)", Safety.UNSAFE)


def _escape(rewrite: Rewrite, each: Insertion) -> str:
    as_str = each.hole.conversion == "none" and not _is_sent(each.value)
    return escaped(rewrite, each, as_str=as_str)


def _marker(value: Value) -> ast.Call | None:
    """The call that marks just this value as safe."""
    call = passed_to(*value)
    return call if call and last_name(call.func) in ("mark_safe", "Markup") else None


def _is_sent(value: Value) -> bool:
    """Whether it is all that a view returns, or that a response is made of."""
    source, node = value
    function, call = source.function(node), passed_to(source, node)
    is_returned = isinstance(source.parent(node), ast.Return | ast.Tuple)
    is_from_a_view = is_returned and function and function.decorator_list
    return bool(is_from_a_view or (call and _SENDS.fullmatch(last_name(call.func))))


def _requoted(rewrite: Rewrite, inside: list[Insertion]) -> str:
    """Write a string anew in which some value needs other quotes around it."""
    source, node = inside[0].source, inside[0].string
    assert node
    whole, edits = template(source, node), []
    splices = {hole.node: splice(source, hole) for hole in whole.holes}
    for each in inside:
        at, code = len(each.before), source.code(each.hole.node)
        if is_escapable(each.before):
            code = _escape(rewrite, each)
        elif _BARE_ATTRIBUTE.fullmatch(each.before) and re.match(r"\s|/?>", each.after):
            edits.append(Edit(at, at + 1, f'"{HOLE}"'))
            code = _escape(rewrite, each)
            if not is_escapable(each.before + '"'):
                raise UnsureError
        elif framework(source) in WERKZEUG and (data := _dumped(each)):
            code = f"{_dumps(rewrite)}({source.code(data)})"
        elif not (_IN_SCRIPT.fullmatch(each.before) and quote_around(each.before, each.after)):
            raise UnsureError
        elif framework(source) is Framework.DJANGO:
            code = f"{rewrite.name('django.utils.html', 'escapejs', prefer_from=True)}({code})"
        elif framework(source) in WERKZEUG:
            edits.append(Edit(at - 1, at + 2, HOLE))
            text = as_text(source, Splice(code, is_str(*each.value)), node)
            code = f"{_dumps(rewrite)}({text})"
        else:
            raise UnsureError
        splices[each.hole.node] = Splice(code, is_text=False)
    edited = whole.edited(sorted(edits), whole.holes)
    return literal(source, edited, node, [splices[hole.node] for hole in whole.holes])


def _dumps(rewrite: Rewrite) -> str:
    """The function behind Jinja's `tojson`."""
    return rewrite.name("jinja2.utils", "htmlsafe_json_dumps", prefer_from=True)


def _dumped(each: Insertion) -> ast.expr | None:
    """The data of a `json.dumps` that is written into a script, and not into a string there."""
    match each.hole.node:
        case ast.Call(function, [data], []) if origin(each.source, function) == "json.dumps":
            return data if _IN_SCRIPT.fullmatch(each.before + '"') else None
    return None


def _set_type(rewrite: Rewrite, carriers: Carriers, sink: Value, body: Value) -> None:
    (source, node), values = sink, carriers.values(body)
    makers = {last_name(getattr(each, "func", each)) for _, each in values}
    is_json = _is_json(carriers, body)
    kind = quoted(source, "application/json" if is_json else "text/plain; charset=utf-8")
    is_known = is_json or makers <= {*_GIVES_A_BODY, "data", "body", "query_string"}
    match node:
        case ast.Call(function, [_] | []) if _takes_a_type(source, node) and not unpacks(node):
            if keyword(node, "content_type") or keyword(node, "mimetype"):
                raise UnsureError
            rewrite.set_keyword(node, "content_type", kind)
            return
        case ast.Call(ast.Attribute(ast.Name("self"), "write" | "finish")) if is_json:
            header = f"self.set_header({quoted(source, 'Content-Type')}, {kind})"
            rewrite.above(source.statement(node), header)
            return
        case ast.Call(function, [_] | [_, ast.Constant()], []) if (
            last_name(function) == "make_response" and is_known
        ):
            rewrite.insert(node, 2, f"{{{quoted(source, 'Content-Type')}: {kind}}}")
            return
    items = node.elts if isinstance(node, ast.Tuple) else [node]
    has_headers = items[2:] or not all(isinstance(each, ast.Constant) for each in items[1:])
    if (
        not is_known
        or has_headers
        or items[0] is not body.node
        or framework(source) not in WERKZEUG
    ):
        raise UnsureError
    end = source.end(items[-1])
    rewrite.edit(Edit(end, end, f", {{{quoted(source, 'Content-Type')}: {kind}}}"))


def _is_json(carriers: Carriers, body: Value) -> bool:
    makers = (name for each in carriers.values(body) for name in origins(*each))
    return all(re.fullmatch(r"(?:u|or|simple)?json\.dumps\(\)", name) for name in makers)


def _takes_a_type(source: ProjectFile, call: ast.Call) -> bool:
    name = origin(source, call.func)
    return bool(
        re.fullmatch(r"django\..*\.HttpResponse\w*|(?:flask|quart|werkzeug).*Response", name)
    )
