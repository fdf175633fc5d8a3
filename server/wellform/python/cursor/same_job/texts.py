"""Strings with the same constant text and the same inputs, in the same places."""

import ast
import re
from collections.abc import Callable
from functools import reduce

from wellform.embedded.text import HOLE
from wellform.python.cursor.same_job.comparison import Comparison
from wellform.python.semantics.calls import last_name, passed_to
from wellform.python.semantics.origins import origin
from wellform.python.semantics.reaching import candidates
from wellform.python.semantics.source import Source
from wellform.python.semantics.string_templates import Hole, Template, template

_PATH, _HTML, _PATTERN, _TEMPLATE, _TEMPORARY_FILE = 22, 79, 1333, 1336, 377
_ESCAPES = {
    _PATH: r"os\.path\.basename|werkzeug\.(?:utils\.)?secure_filename",
    _HTML: r"(?:html|markupsafe|flask|django\.utils\.html)\.escape",
    _PATTERN: r"re\.escape",
    90: r"ldap3?\..*escape_filter_chars",
}
_TAKES_ANY_OBJECT = ("markupsafe.escape", "django.utils.html.escape", "flask.escape")
_ESCAPES_WHAT_IS_ADDED = ("markupsafe.escape", "flask.escape")
_TEMPORARY_FOLDER = "/tmp"
_JINJA_VARIABLE = re.compile(r"\{\{\s*(\w+)\s*\}\}")


def same_text(both: Comparison, old: ast.AST, new: ast.AST) -> bool:
    if not (isinstance(old, ast.expr) and isinstance(new, ast.expr)):
        return False
    read = template if both.weaknesses.isdisjoint({_PATH, _TEMPORARY_FILE}) else _path
    was, now = read(both.old, old), read(both.new, new)
    if not (was.quote and now.quote) or was.text != now.text:
        return False
    before, *after = was.text.split(HOLE)
    for at, (old_hole, new_hole) in enumerate(zip(was.holes, now.holes, strict=True)):
        # The base of a path is no name to cut down.
        is_base = _PATH in both.weaknesses and not (at or before) and after[0].startswith("/")
        if not same_hole(both, old_hole, new_hole) and (
            is_base or not _is_escaped_hole(both, old_hole, new_hole)
        ):
            return False
    return True


def same_templates(old: Template, new: Template, same_hole: Callable[[Hole, Hole], bool]) -> bool:
    return old.text == new.text and all(map(same_hole, old.holes, new.holes))


def same_hole(both: Comparison, old: Hole, new: Hole, *, allows_path: bool = False) -> bool:
    """The same input, and still made a string if it may be none."""
    if not both.same(old.node, new.node):
        return False
    if "repr" in (old.conversion, new.conversion) or new.conversion == "int":
        return old.conversion == new.conversion
    if new.conversion != "none" or old.conversion == "none":
        return True
    is_other = both.old_stubs.may_not_be_text(old.node, allows_path=allows_path)
    return old.conversion != "int" and not is_other


def escaped(both: Comparison, old: ast.AST, new: ast.AST) -> bool:
    """An input that is a whole page or pattern, or that follows the `/` of a `Path`."""
    if not (isinstance(old, ast.Name | ast.Attribute | ast.Subscript | ast.Call)):
        return False
    if not isinstance(new, ast.Call) or not (escape := _escape(both, new)):
        return False
    outer, call = both.old.parent(old), passed_to(both.old, old)
    taker = origin(both.old, call.func) if call and call.args[:1] == [old] else ""
    is_in_its_place = {
        _PATH: isinstance(outer, ast.BinOp) and type(outer.op) is ast.Div and outer.right is old,
        _HTML: isinstance(outer, ast.Return) or bool(re.search("(?i)response", taker)),
        _PATTERN: taker.startswith("re."),
    }
    return is_in_its_place.get(escape, False) and _is_escaped(both, Hole(old, "none"), new)


def same_page(both: Comparison, old: ast.AST, new: ast.AST) -> bool:
    """What was pasted into a template's source is passed to it as a variable."""
    match old, new:
        case ast.Call(_, [pasted]), ast.Call(_, [ast.Constant(str(text))]) if (
            _TEMPLATE in both.weaknesses
        ):
            assert isinstance(old, ast.Call) and isinstance(new, ast.Call)
            if not both.same(old.func, new.func) or last_name(old.func) != "render_template_string":
                return False
            known = {each.arg for each in old.keywords}
            added = {each.arg: each.value for each in new.keywords if each.arg not in known}
            holes = (Hole(added[name]) for name in _JINJA_VARIABLE.findall(text) if name in added)
            text = _JINJA_VARIABLE.sub(lambda each: HOLE if each[1] in added else each[0], text)
            return same_templates(
                template(both.old, pasted),
                Template(text, tuple(holes)),
                lambda was, now: same_hole(both, was, now),
            ) and both.same(old.keywords, [each for each in new.keywords if each.arg in known])
    return False


def _is_escaped_hole(both: Comparison, old: Hole, new: Hole) -> bool:
    call = new.node
    if not (isinstance(call, ast.Call) and _escape(both, call)) or new.conversion in (
        "repr",
        "int",
    ):
        return False
    # Markup escapes the text around it too, when that is joined on with `+`.
    spreads = new.conversion == "none" and origin(both.new, call.func) in _ESCAPES_WHAT_IS_ADDED
    return not spreads and _is_escaped(both, old, call)


def _escape(both: Comparison, call: ast.Call) -> int | None:
    """The weakness under repair that this call's function is the escape for."""
    name = origin(both.new, call.func) if len(call.args) == 1 and not call.keywords else ""
    return next((n for n in both.weaknesses if re.fullmatch(_ESCAPES.get(n, " "), name)), None)


def _is_escaped(both: Comparison, old: Hole, escape: ast.Call) -> bool:
    """Whether it escapes just the input. The program's own markup or folders must stay."""
    for value in (old.node, *candidates(both.old, old.node)):
        is_joined = isinstance(value, ast.Call) and last_name(value.func) in ("join", "Path")
        if is_joined or isinstance(value, ast.BinOp) or template(both.old, value).quote:
            return False
    inner = template(both.new, escape.args[0])
    if inner.text != HOLE:
        return False
    takes_any = origin(both.new, escape.func) in _TAKES_ANY_OBJECT
    return same_hole(both, old, Hole(inner.holes[0].node) if takes_any else inner.holes[0])


def _path(source: Source, node: ast.expr) -> Template:
    """As `template`, with `os.path.join` and the temporary folder spelled out."""
    if isinstance(node, ast.Call) and node.args and origin(source, node.func) == "os.path.join":
        parts = [_path(source, each) for each in node.args]
        if not any(each.text.startswith("/") for each in parts[1:]):
            slashes = [Template("/" * (not each.text.endswith("/")), quote='"') for each in parts]
            joined = (slash + part for slash, part in zip(slashes, parts[1:], strict=False))
            return reduce(Template.__add__, joined, parts[0])
    found = template(source, node)
    if (
        found.text.startswith(HOLE)
        and origin(source, found.holes[0].node) == "tempfile.gettempdir()"
    ):
        return Template(_TEMPORARY_FOLDER + found.text[1:], found.holes[1:], quote='"')
    return found
