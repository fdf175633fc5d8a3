"""How safe it is to remove an import that its own file does not use. Ruff sees only that file."""

import ast
import re
import sys
from dataclasses import replace

from wellform.core.fixes import Fix, Safety
from wellform.python.semantics.calls import string
from wellform.python.semantics.index.bindings import bound_name
from wellform.python.semantics.origins import imported, imported_modules
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.scopes import Function
from wellform.python.semantics.source import Source

_EXPORTING = ("__init__.py", "conftest.py", "asgi.py", "wsgi.py", "settings.py")
_ACTS_WHEN_LOADED = frozenset({"antigravity", "readline", "rlcompleter", "site", "this"})
_ONLY_HELPERS = ("django.utils.", "werkzeug.")


def reviewed(removal: Fix, module: ProjectFile, line: int) -> Fix:
    """Ruff's fix removes all the unused names of the statement on `line` at once."""
    statements = {module.parent(n) for n in module.on_line(line) if isinstance(n, ast.alias)}
    aliases = [n for each in statements for n in ast.walk(each) if isinstance(n, ast.alias)]
    unused = [alias for alias in aliases if not _is_read(module, alias)]
    if any(_may_serve_others(module, alias) for alias in unused or aliases):
        return replace(removal, safety=Safety.MANUAL)
    if removal.safety == Safety.SAFE and any(_may_act(module, alias) for alias in unused):
        title = f"{removal.title} (what the module does when it is loaded is lost)"
        return replace(removal, title=title, safety=Safety.UNSAFE)
    return removal


def _is_read(source: Source, alias: ast.alias) -> bool:
    return bool(source.scopes.variable(bound_name(alias), alias).reads)


def _may_serve_others(module: ProjectFile, alias: ast.alias) -> bool:
    """Whether other modules, pytest, a doctest or `eval` may find something by this name."""
    name, path = bound_name(alias), module.path
    if not module.once(_named_at_run_time).isdisjoint({name, "*"}):
        return True
    if path is None or module.scopes.scope(alias) is not module.module:
        return False
    is_fixture = any(
        isinstance(binding, ast.arg) and module.statement(binding) in module.once(_tests)
        for binding in module.scopes.bindings(name)
    )
    exports = path.name in _EXPORTING or path.suffix == ".pyi"
    return exports or is_fixture or module.is_used_elsewhere(name)


def _named_at_run_time(source: Source) -> set[str]:
    """The words of code that stands in strings, or `*` if any name may be looked up."""
    for call in source.every(ast.Call):
        match call:
            case ast.Call(ast.Name("eval" | "exec")) | ast.Call(ast.Name("globals" | "vars"), []):
                return {"*"}
    texts = filter(None, map(string, source.every(ast.Constant)))
    code = (text for text in texts if ">>> " in text or "from __main__" in text)
    return {word for text in code for word in re.findall(r"\w+", text)}


def _tests(source: Source) -> set[ast.stmt]:
    functions: list[Function] = [
        *source.every(ast.FunctionDef),
        *source.every(ast.AsyncFunctionDef),
    ]
    return {each for each in functions if each.name.startswith("test") or each.decorator_list}


def _may_act(module: ProjectFile, alias: ast.alias) -> bool:
    """Whether this may be the only import of a module that registers or patches something."""
    target = imported(module, alias)
    if (package := target.partition(".")[0]) in sys.stdlib_module_names:
        # Code that imports only `logging` finds `logging.handlers` if anything has loaded it.
        is_submodule = isinstance(module.parent(alias), ast.Import) and target != package
        use = re.compile(rb"(?<!import )(?<!from )(?<![\w.])%s\." % re.escape(target.encode()))
        return package in _ACTS_WHEN_LOADED or (is_submodule and module.is_anywhere(use))
    is_member = isinstance(module.parent(alias), ast.ImportFrom) and not module.is_own(target)
    loaded = target.rpartition(".")[0] if is_member else target
    return loaded not in module.once(_still_loaded) and not target.startswith(_ONLY_HELPERS)


def _still_loaded(source: Source) -> set[str]:
    return imported_modules(source, (a for a in source.every(ast.alias) if _is_read(source, a)))
