"""A URL whose host a request can choose

Unsafe: a redirect stays on this site, and any other target gives way to the code's own default, or
to `/`. Django has a check for this. Elsewhere the target must be a path that starts with one slash
or, in Flask and Quart, a URL of the request's own host. A target that several redirects share is
checked once, where it is read.

```diff
 target = request.GET.get("next", "/home/")
+if not url_has_allowed_host_and_scheme(target, request.get_host()):
+    target = "/home/"
 return redirect(target)
```

A path that is added to a fixed host is kept from changing that host, in a redirect or a request.

```diff
-requests.get(f"https://api.example.com{path}")
+requests.get(f"https://api.example.com/{path.lstrip('/')}")
```

Only you know which other hosts are allowed. So for other outgoing requests, and for a redirect that
is meant to leave the site, the fix is manual: fill in the hosts.
"""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from http import HTTPStatus

from wellform.core.fixes import Fix, Safety
from wellform.core.text import Edit
from wellform.embedded.text import HOLE
from wellform.python.repairs.carriers import Carriers, Value, sink_nodes
from wellform.python.repairs.insertions import Insertions
from wellform.python.repairs.rule import rule_on_trace
from wellform.python.repairs.trace import Place, Trace
from wellform.python.repairs.writing.guards import WERKZEUG, Framework, Guard, framework
from wellform.python.repairs.writing.literals import Splice, as_text, literal, quoted, splice
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.calls import argument, last_name, string
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.reaching import definition, is_rebound
from wellform.python.semantics.source import UnsureError
from wellform.python.semantics.string_templates import template
from wellform.python.semantics.texts import is_str, may_be_missing

_SANITIZERS = "url_for|reverse|reverse_lazy|urlencode|quote_plus"
_LOCAL_PATH = r"/(?![/\\\s])"
"""A browser reads a backslash as a slash, and skips tabs and line breaks."""
_FIXED_HOST = re.compile(r"https?://[\w.-]+\.[a-z]+(?::\d+)?")
_NAMES_A_URL = frozenset({"url", "location", "to", "redirect_to", "fullurl"})
_STEMS = ("target", "next_url", "redirect_url")


@rule_on_trace("WF102", "WF103", "B310")
def repair(trace: Trace) -> Iterator[Fix]:
    carriers = Carriers(trace, _SANITIZERS)
    urls = [url for sink in sink_nodes(trace) for url in _url(carriers, sink)]
    if not urls or not trace.finding.trace:
        return
    with suppress(UnsureError):
        yield _with_fixed_host(carriers, urls)
        return
    if trace.finding.code == "WF102":
        is_meant_to_leave = any(_expects_a_host(carriers, each) for each in urls)
        safety = Safety.MANUAL if is_meant_to_leave else Safety.UNSAFE
        at_sinks = {url: _default(carriers, url) for url in urls}
        for places in filter(None, [_reads(carriers, urls), at_sinks]):
            with suppress(UnsureError):
                yield _kept_local(carriers, places, safety)
    yield _with_hosts_to_fill_in(urls)


def _url(carriers: Carriers, sink: Place[ast.AST]) -> list[Value]:
    source, node = sink
    match node:
        case ast.Assign(value=value):
            return [Place(source, value)]
        case ast.Call(function, given, named) if not last_name(function).endswith("Connection"):
            options = [*(each.value for each in named if each.arg in _NAMES_A_URL), *given[:2]]
            tables = (each for each in ast.walk(node) if isinstance(each, ast.Dict))
            return _locations(source, tables) or carriers.tainted(source, options)[:1]
    return _locations(source, (each for each in ast.walk(node) if isinstance(each, ast.Dict)))


def _locations(source: ProjectFile, tables: Iterator[ast.Dict]) -> list[Value]:
    entries = (entry for each in tables for entry in zip(each.keys, each.values, strict=True))
    return [Place(source, value) for key, value in entries if string(key) == "Location"]


def _with_fixed_host(carriers: Carriers, urls: list[Value]) -> Fix:
    rewrite = Rewrite(*urls[0])
    firsts = [next(iter(Insertions(carriers, "://").of(url)), None) for url in urls]
    for each in firsts:
        if not (each and each.string and _FIXED_HOST.fullmatch(each.before)):
            raise UnsureError
        source, whole, at = each.source, template(each.source, each.string), len(each.before)
        path, *rest = (splice(source, hole) for hole in whole.holes)
        text = as_text(
            source, Splice(path.code, is_str(*each.value) and path.is_tight), each.string
        )
        slash = "'/'" if whole.quote.startswith('"') else '"/"'
        splices = [Splice(f"{text}.lstrip({slash})", is_text=True), *rest]
        edited = whole.edited([Edit(at, at + 1, f"/{HOLE}")], whole.holes)
        code = literal(source, edited, each.string, splices)
        rewrite.at(source, each.string).replace(each.string, code)
    return rewrite.fix("End the host with a slash (the value is only a path)", Safety.UNSAFE)


def _texts(carriers: Carriers, url: Value) -> Iterator[str]:
    """The constant text of each string with the data that `url` may be."""
    for source, node in filter(carriers.is_tainted, carriers.values(url)):
        try:
            yield template(source, node).text
        except UnsureError:
            yield HOLE


def _expects_a_host(carriers: Carriers, url: Value) -> bool:
    """Whether the code builds a URL with a host, or tests the value for one."""
    source, node = url
    if any(re.match(rf"[\w{HOLE}]*:?//", text) for text in _texts(carriers, url)):
        return True
    around = (each for each in source.ancestors(node) if isinstance(each, ast.If))
    tested = (each for test in around for _, each in carriers.slice(Place(source, test.test)))
    scope = source.function(node) or source.module
    patterns = (
        definition(source, first)
        for call in ast.walk(scope)
        if isinstance(call, ast.Call) and last_name(call.func) in _TESTS
        for first in call.args[:1]
    )
    texts = filter(None, map(string, [*tested, *patterns]))
    return any(re.search(r"http|\w\\?\.(?:com|org|net)\b", text) for text in texts)


_TESTS = frozenset({"compile", "match", "fullmatch", "search", "startswith", "endswith"})


def _reads(carriers: Carriers, urls: list[Value]) -> dict[Value, str]:
    """Where a target is read that is used in several places, or in another function.

    One check there serves for all. Each comes with what it gives when the request has no target.
    """
    values = (each for url in urls for each in carriers.values(url) if carriers.is_tainted(each))
    reads = {each: default for each in values if (default := _when_not_sent(each))}
    homes = {source.function(node) for source, node in (*urls, *reads)}
    return reads if urls[1:] or len(homes) > 1 else {}


def _when_not_sent(read: Value) -> str | None:
    match read.node:
        case ast.Call(ast.Attribute(attr="get" | "get_argument" as method), [_, *_]) as call:
            if default := argument(call, "default", 1):
                return read.source.code(default)
            return "None" if method == "get" else None
    return None


def _kept_local(carriers: Carriers, defaults: dict[Value, str], safety: Safety) -> Fix:
    rewrite = Rewrite(*next(iter(defaults)))
    for url, default in defaults.items():
        _keep_local(Guard(rewrite, *url), carriers, url, default)
    return rewrite.fix("Redirect only within this site (other targets are replaced)", safety)


def _keep_local(guard: Guard, carriers: Carriers, url: Value, default: str) -> None:
    (source, node), spell = url, guard.rewrite.name
    used, quote = framework(source), source.quote

    def lines(name: str) -> list[str]:
        if used is Framework.DJANGO:
            check = spell("django.utils.http", _django_check(source), prefer_from=True)
            test = f"{check}({name}, {_own_host(source, node)})"
            return guard.unless(test, then=f"{name} = {default}")
        tests = [f"{spell('re', 'match')}(r{quote}{_LOCAL_PATH}{quote}, {name})"]
        if used in WERKZEUG and not all(text.startswith("/") for text in _texts(carriers, url)):
            tests.append(f"{name}.startswith({spell(used, 'request', prefer_from=True)}.host_url)")
        given = name if may_be_missing(*url) or default == "None" else ""
        return guard.unless(*tests, then=f"{name} = {default}", given=given)

    guard.place(_STEMS, lines)


def _django_check(source: ProjectFile) -> str:
    """It got its name in Django 3.0."""
    is_old = re.search(
        r"(?:==|~=|<=?)\s*[12]\.|<\s*3\b(?!\.[1-9])", source.manifest.requirements.get("django", "")
    )
    return "is_safe_url" if is_old else "url_has_allowed_host_and_scheme"


def _own_host(source: ProjectFile, at: ast.AST) -> str:
    if source.scopes.variable("request", at).bindings:
        return "request.get_host()"
    classes = [each for each in source.ancestors(at) if isinstance(each, ast.ClassDef)]
    is_view = classes and "self.request" in source.code(classes[0])
    return "self.request.get_host()" if is_view else "allowed_hosts=None"


def _default(carriers: Carriers, url: Value) -> str:
    """Where the code goes when the request names no target."""
    source, node = url
    options: list[ast.expr] = []
    for file, value in carriers.aliases(url):
        is_lookup = isinstance(value, ast.Call) and last_name(value.func) in ("get", "get_argument")
        if file is source and not carriers.is_tainted(Place(file, value)):
            options.append(value)
        elif file is source and is_lookup:
            options += getattr(value, "args", [])[1:2]
    for each in options:
        names = (inner.id for inner in ast.walk(each) if isinstance(inner, ast.Name))
        is_same_there = source.function(each) is source.function(node) and not any(
            is_rebound(source, name, each, node) for name in names
        )
        is_empty = isinstance(each, ast.Constant) and not each.value
        is_own = not carriers.is_tainted(Place(source, each)) and "request." not in ast.unparse(
            each
        )
        if is_same_there and is_own and not is_empty and "\n" not in source.code(each):
            return source.code(each)
    return quoted(source, "/")


def _with_hosts_to_fill_in(urls: list[Value]) -> Fix:
    rewrite = Rewrite(*urls[0])
    for url in urls:
        _allow_hosts(Guard(rewrite, *url), url.source)
    return rewrite.fix("Allow only some hosts (fill in which)", Safety.MANUAL)


def _allow_hosts(guard: Guard, source: ProjectFile) -> None:
    split = guard.rewrite.name("urllib.parse", "urlsplit", prefer_from=True)
    hosts = guard.rewrite.fresh_name("allowed_hosts")
    refusal = guard.refusal(HTTPStatus.BAD_REQUEST, "The host is not allowed")
    guard.place(
        ("url", "target"),
        lambda name: [
            f"{hosts} = {{{quoted(source, 'example.com')}}}  # TODO: the hosts that may be reached",
            f"if {split}({name}).netloc not in {hosts}:",
            source.indent_unit + refusal,
        ],
    )
