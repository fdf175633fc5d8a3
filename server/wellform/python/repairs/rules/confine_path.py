"""A path that a request can lead out of its folder

Unsafe: a name that leaves the folder now ends the request, or raises `ValueError` outside a web
framework. The fix goes where the name is joined to the folder, which may be in another function or
file. Flask, Quart and Django have functions for this.

```diff
-send_file(os.path.join(UPLOADS, name))
+send_from_directory(UPLOADS, name)
-open(f"{UPLOADS}/{name}.txt")
+open(safe_join(UPLOADS, f"{name}.txt") or abort(404))
```

Elsewhere, and for `pathlib`, the path stays as it is and is checked. That also refuses a symbolic
link that leads out of the folder.

```diff
 path = UPLOADS / name
+if not path.resolve().is_relative_to(UPLOADS.resolve()):
+    raise HTTPException(status_code=404)
```

With no folder, a name such as `f"{name}.txt"` is kept in the working folder, and an upload's name
loses its folders. Where the request gives the whole path, the fix is manual: fill in the folder.
"""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress

from wellform.core.fixes import Fix, Safety
from wellform.core.text import Edit
from wellform.embedded.text import HOLE
from wellform.python.repairs.carriers import Carriers, Value, sink_nodes
from wellform.python.repairs.joins import Join, in_working_folder, joins, values_in
from wellform.python.repairs.path_checks import check_path
from wellform.python.repairs.rule import rule_on_trace
from wellform.python.repairs.trace import Place, Trace
from wellform.python.repairs.writing.guards import WERKZEUG, Framework, abort, framework
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.calls import last_name, passed_to
from wellform.python.semantics.origins import origin
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.reaching import definition, is_rebound
from wellform.python.semantics.scopes import position
from wellform.python.semantics.source import UnsureError

_SANITIZERS = "secure_filename|safe_join|get_valid_filename|slugify"
_REFUSES = "(a name that leaves the folder is refused)"
_TAKES_TWO_PATHS = re.compile(r"rename|renames|replace|(?:sym)?link|copy.*|move|unpack_archive")
_PROBES = re.compile(r"exists|is_?file|is_?dir|getsize|getmtime|stat")
_RESPELLS = frozenset({"str", "Path", "abspath", "realpath", "normpath", "resolve", "absolute"})
_BINDS_TIGHTER = ast.BinOp | ast.Attribute | ast.Subscript | ast.Compare | ast.UnaryOp | ast.BoolOp


@rule_on_trace("WF101", "B202")
def repair(trace: Trace) -> Iterator[Fix]:
    carriers = Carriers(trace, _SANITIZERS)
    sinks = [Place(file, node) for file, node in sink_nodes(trace) if isinstance(node, ast.Call)]
    probes = [each for sink in sinks for each in _probes(sink) if each not in sinks]
    paths = [path for sink in [*sinks, *probes] for path in _paths(carriers, sink)]
    found = [join for path in paths for join in _joins(carriers, path)]
    for source, call in reversed(carriers.calls):  # the slice may have lost the data at a call
        given = [*call.args, *(each.value for each in call.keywords)]
        passed = [] if found else carriers.tainted(source, given)
        found += [join for each in passed for join in joins(carriers, each)]
    found = list({each.node: each for each in found}.values())
    firsts = [each for each in found if not _has_tainted_folder(carriers, each)]
    # What is joined to a checked path later on has often been listed from it, and needs no check.
    for chosen in filter(None, [firsts] if firsts == found else [firsts, found]):
        with suppress(UnsureError):
            yield _confined(carriers, chosen)
    with suppress(UnsureError):
        yield from _checked_at_its_use(paths, firsts)
    if not found and (names := _upload_names(carriers, paths)):
        yield _without_folders(names)
    elif paths and not firsts:
        yield _with_folder_to_fill_in(paths)


def _probes(sink: Place[ast.Call]) -> list[Place[ast.Call]]:
    """The function's tests of whether a file exists, for which a finding on its use stands."""
    source, call = sink
    inside = ast.walk(source.function(call) or source.statement(call))
    calls = (each for each in inside if isinstance(each, ast.Call))
    return [Place(source, each) for each in calls if _PROBES.fullmatch(last_name(each.func))]


def _paths(carriers: Carriers, sink: Place[ast.Call]) -> list[Value]:
    source, call = sink
    name, given = last_name(call.func), [*call.args, *(each.value for each in call.keywords)]
    owner = call.func.value if isinstance(call.func, ast.Attribute) else None
    if name in ("save", "extractall"):
        return carriers.tainted(source, given[:1])
    if _TAKES_TWO_PATHS.fullmatch(name):
        return carriers.tainted(source, [owner, *given[:2]])
    return carriers.tainted(source, [owner]) or carriers.tainted(source, given)[:1]


def _joins(carriers: Carriers, path: Value) -> list[Join]:
    return joins(carriers, path) or list(in_working_folder(carriers, path))


def _has_tainted_folder(carriers: Carriers, join: Join) -> bool:
    return bool(carriers.tainted(join.source, values_in(join.folder)))


def _confined(carriers: Carriers, found: list[Join]) -> Fix:
    rewrite, titles = Rewrite(found[0].source, found[0].node), []
    for join in found:
        if _suits_safe_join(carriers, join):
            titles.append(_join_safely(rewrite.at(join.source, join.node), join))
        else:
            check_path(rewrite, join.source, _respelled(join.source, join.node), join)
            titles.append("Keep the path in its folder")
    return rewrite.fix(f"{titles[0]} {_REFUSES}", Safety.UNSAFE)


def _checked_at_its_use(paths: list[Value], found: list[Join]) -> Iterator[Fix]:
    """A suggestion may use a path that the user has joined, in a line that it cannot change."""
    match paths, found:
        case [Place(source, ast.Name() as use)], [join] if join.source is source:
            needs = (each for node in values_in(join.folder) for each in ast.walk(node))
            names = {each.id for each in needs if isinstance(each, ast.Name)}
            is_same = definition(source, use) is _respelled(source, join.node)
            is_near = source.function(use) is source.function(join.node) and use.id not in names
            is_changed = any(is_rebound(source, name, join.node, use) for name in names)
            if is_same and is_near and not is_changed:
                check_path(rewrite := Rewrite(source, use), source, use, join)
                yield rewrite.fix(f"Check the path where it is used {_REFUSES}", Safety.UNSAFE)


def _suits_safe_join(carriers: Carriers, join: Join) -> bool:
    """Django's makes a path absolute. Both refuse the slash that starts the path of a URL."""
    source, used = join.source, framework(join.source)
    if not (used in WERKZEUG or (used is Framework.DJANGO and not join.is_nested)):
        return False
    if join.is_pathlib or not join.names:
        return bool(join.names and _sender(join))
    if origin(source, getattr(join.node, "func", join.node)).endswith("path.join"):
        return True
    first = values_in(join.names)[0]
    names = (last_name(node) for _, node in carriers.values(Place(source, first)))
    return {"path", "full_path", "path_info"}.isdisjoint(names) or join.names[0].text[0] != HOLE


def _sender(join: Join) -> ast.Call | None:
    """The call of Flask's `send_file` that the join is written into."""
    call = passed_to(join.source, join.node)
    is_sent = call and origin(join.source, call.func) in ("flask.send_file", "quart.send_file")
    is_simple = len(join.names) == 1 and (len(join.folder) == 1 or not join.is_pathlib)
    return call if call and is_sent and is_simple and call.args == [join.node] else None


def _join_safely(rewrite: Rewrite, join: Join) -> str:
    source, node, used = join.source, join.node, framework(join.source)
    folders = list(map(join.code, join.folder))
    folder = folders[0]
    if folders[1:]:
        folder = f"{rewrite.name('os', 'path')}.join({', '.join(folders)})"
    arguments = ", ".join([folder, *map(join.code, join.names)])
    if used in WERKZEUG and (sender := _sender(join)):
        rewrite.redirect(sender.func, used, "send_from_directory").replace(node, arguments)
        return "Use `send_from_directory`"
    module = "werkzeug.security" if used in WERKZEUG else "django.utils._os"
    function = rewrite.name(module, "safe_join", prefer_from=True)
    if isinstance(node, ast.Call) and values_in(join.folder + join.names) == node.args:
        rewrite.replace(node.func, function)  # this keeps the layout of its arguments
        if folders[1:]:
            start, end = source.start(node.args[0]), source.end(node.args[len(folders) - 1])
            rewrite.edit(Edit(start, start, f"{source.code(node.func)}("), Edit(end, end, ")"))
    else:
        rewrite.replace(node, f"{function}({arguments})")
    if used in WERKZEUG:  # Werkzeug's gives None for a name that it refuses
        opener, closer = ("(", ")") if isinstance(source.parent(node), _BINDS_TIGHTER) else ("", "")
        rewrite.around(node, opener, f" or {abort(rewrite, source, node)}(404){closer}")
    return "Join with `safe_join`"


def _respelled(source: ProjectFile, path: ast.expr) -> ast.expr:
    """The largest expression that only gives the same path in another form, or trims it."""
    outer = source.parent(path)
    if isinstance(outer, ast.Subscript) and isinstance(outer.slice, ast.Slice):
        return _respelled(source, outer)
    call = source.parent(outer) if isinstance(outer, ast.Attribute) else outer
    if not isinstance(call, ast.Call) or call.args != ([path] if call is outer else []):
        return path
    return _respelled(source, call) if last_name(call.func) in _RESPELLS else path


def _upload_names(carriers: Carriers, paths: list[Value]) -> list[Value]:
    every = dict.fromkeys(value for path in paths for value in carriers.values(path))
    values = list(filter(carriers.is_tainted, every))
    return values if all(getattr(node, "attr", "") == "filename" for _, node in values) else []


def _without_folders(names: list[Value]) -> Fix:
    whole = Rewrite(*names[0])
    for source, node in names:
        rewrite = whole.at(source, node)
        if framework(source) in WERKZEUG:
            function = rewrite.name("werkzeug.utils", "secure_filename", prefer_from=True)
        else:
            function = f"{rewrite.name('os', 'path')}.basename"
        rewrite.replace(node, f"{function}({source.code(node)})")
    return whole.fix("Keep only a plain name for the upload (its name may change)", Safety.UNSAFE)


def _with_folder_to_fill_in(paths: list[Value]) -> Fix:
    rewrite, checked = Rewrite(*paths[0]), set()
    for source, node in sorted(paths, key=lambda path: position(path.node)):
        if (same := (source, source.function(node), ast.dump(node))) not in checked:
            checked.add(same)
            check_path(rewrite, source, node, None)
    return rewrite.fix("Keep the path in a folder (fill in which one)", Safety.MANUAL)
