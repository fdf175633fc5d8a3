"""Unsafe settings. Each test holds if the program makes the choice for those who run it."""

import ast
import re

from wellform.python.analyzers.hygiene.inputs import has_neighbours, is_inner
from wellform.python.analyzers.hygiene.places import is_published, is_under_main
from wellform.python.analyzers.web import configuration
from wellform.python.semantics.calls import last_name, passed_to, unpacks_keywords
from wellform.python.semantics.origins import imported_modules
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.scopes import Function
from wellform.python.semantics.string_templates import template, whole_string

_READS_A_SETTING = re.compile(r"get|getenv|setdefault|\w*(?:argument|option|field)", re.IGNORECASE)
_LISTENS = re.compile(r"bind|listen|run|serve|start(?!swith)|site", re.IGNORECASE)
_SWITCH = re.compile(
    r"verif|validat|insecure|unsafe|self_?signed|trust|(?:ignore|skip|disable|no|check)_?"
    r"(?:ssl|tls|cert|host)|(?:ssl|tls|cert\w*?)_?(?:check|ignore|errors)",
    re.IGNORECASE,
)
_OPTS_OUT = re.compile(
    r"(?i)insecure|unsafe|unverified|no_?verif|ignore_?(?:ssl|tls|cert)|self_?signed"
)
_SETS_A_CONTEXT = re.compile(r"[\w.]+\.(?:check_hostname|verify_mode|set_verify)\b")
_TURNS_OFF = re.compile(r"(?:verify_mode = |set_verify\()[\w.]*(?:CERT|VERIFY)_NONE")
_LEAVES_IT_OPEN = re.compile(
    r"(?:verify_mode = |set_verify\()(?![\w.]*(?:CERT|VERIFY)_[A-Z])|match_hostname|getpeercert"
)
_THIS_MACHINE = re.compile(r"//(?:localhost|127\.0\.0\.1)\b")
_URL = re.compile(r"https?://\S+")
_OTHER_SERVERS = frozenset({"gevent.pywsgi", "eventlet.wsgi", "waitress", "gunicorn", "cheroot"})
_STARTS_WERKZEUG = re.compile(r"(?:app|application|socketio)\.run\(|run_simple|DebuggedApplication")


def is_deployed(source: ProjectFile, node: ast.AST) -> bool:
    """Not in a file, a class or a branch that is for development."""
    is_for_development = configuration.is_for_development(source.path) or _is_a_trial(source, node)
    return not is_for_development and configuration.is_deployed(source, node)


def _is_a_trial(source: ProjectFile, node: ast.AST) -> bool:
    """Whether only running a published package's module by itself gets there, as no user does."""
    starts = [node]
    if (function := source.function(node)) and source.parent(function) is source.module:
        starts = [*source.scopes.variable(function.name, function).reads]
    if not (starts and all(is_under_main(source, each) for each in starts)):
        return False
    is_inside = source.path and source.path.stem != "__main__" and source.is_own(".__init__")
    is_used = function and source.is_used_elsewhere(function.name)
    return bool(is_inside) and not is_used and is_published(source)


def is_final(source: ProjectFile, _: ast.AST) -> bool:
    """A published project cannot know its hosts, so it leaves them to whoever deploys it."""
    return not is_published(source)


def is_fixed_address(source: ProjectFile, node: ast.AST) -> bool:
    """Whether a call is given it, and not as a default."""
    outer = source.parent(node)
    call = passed_to(source, outer if isinstance(outer, ast.Tuple) else node)
    if call is None or _is_default(call):
        return False
    is_named = isinstance(outer, ast.keyword) and outer.arg != "default"
    return is_named or isinstance(outer, ast.Tuple) or bool(_LISTENS.search(last_name(call.func)))


def is_predictable_path(source: ProjectFile, node: ast.AST) -> bool:
    """The shared folder itself is no weakness, but a fixed name in it is."""
    if not isinstance(node, ast.expr):
        return True
    if (taker := passed_to(source, node)) and _is_default(taker):
        return False
    is_joined = taker and last_name(taker.func) in ("join", "Path") and len(taker.args) > 1
    text = template(source, whole_string(source, node)).text
    return bool(is_joined or re.search(r"/(?:tmp|shm)/.", text))


def never_verifies(source: ProjectFile, node: ast.AST) -> bool:
    """Not if a switch has asked for that, or the server is on the same machine.

    A package that sets up a context may pass its user's choice on, or check the name itself.
    """
    if has_neighbours(source):
        owners = [n for n in source.ancestors(node) if isinstance(n, Function | ast.ClassDef)]
        if any(_OPTS_OUT.search(each.name) for each in owners):
            return False
        code = source.code(owners[0]) if owners else source.text
        is_open = _LEAVES_IT_OPEN.search(code) and not _TURNS_OFF.search(code)
        if _SETS_A_CONTEXT.match(source.code(source.statement(node))) and is_open:
            return False
    tests = (each.test for each in source.ancestors(node) if isinstance(each, ast.If | ast.IfExp))
    is_asked_for = any(_SWITCH.search(ast.unparse(each)) for each in tests)
    return not (is_asked_for or _THIS_MACHINE.search(ast.unparse(node)))


def may_render_html(source: ProjectFile, node: ast.AST) -> bool:
    """Escaping would only damage a prompt, a program or a file of settings."""
    if isinstance(node, ast.Call) and unpacks_keywords(node):
        return False  # those may turn it on
    loads = {"get_template", "select_template", "from_string"}
    around = [source.module, *(n for n in source.ancestors(node) if isinstance(n, Function))][-1]
    names = (each.attr for each in ast.walk(around) if isinstance(each, ast.Attribute))
    is_used_there = not loads.isdisjoint(names)
    text = source.code(around) if is_used_there and around is not source.module else source.text
    shows_use = is_inner(source) or any(each.attr in loads for each in source.every(ast.Attribute))
    return not shows_use or bool(re.search(r"(?i)html?\b|xml\b|</\w+>", _URL.sub("", text)))


def may_show_errors(source: ProjectFile, node: ast.AST) -> bool:
    """Flask's switch shows nothing under another server, unless Werkzeug's debugger is added."""
    if _is_a_trial(source, node):
        return False
    modules = imported_modules(source)
    if "flask" not in modules or _OTHER_SERVERS.isdisjoint(modules):
        return True
    return isinstance(node, ast.Call) or bool(_STARTS_WERKZEUG.search(source.text))


def _is_default(call: ast.Call) -> bool:
    return bool(_READS_A_SETTING.fullmatch(last_name(call.func)))
