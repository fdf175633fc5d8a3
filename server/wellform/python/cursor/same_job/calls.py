"""A call with a safer callee or safer options, in which each other argument keeps its role."""

import ast
import re
from collections.abc import Callable
from typing import NamedTuple

from wellform.python.cursor.same_job.comparison import Comparison
from wellform.python.cursor.same_job.stubs import Arguments, as_written
from wellform.python.cursor.same_job.values import is_substitute, spelled
from wellform.python.semantics.calls import last_name
from wellform.python.semantics.origins import origin
from wellform.python.semantics.reaching import candidates
from wellform.python.semantics.string_templates import template

_OWNER = 0o700
_ABSENT = "absent"
_STOCK_LOADER = r"absent|yaml\.C?(?:Unsafe|Full|)Loader"
"""A loader of the project's own knows tags that the safe one does not."""
_PARSES = re.compile(r"ast\.literal_eval|json\.loads|yaml\.safe_load")


class _Option(NamedTuple):
    callee: str
    names: str
    is_safer: Callable[[str, str], bool]
    """Given the old value and the new one, each as `spelled` or `_ABSENT`."""


def _turns(old: str, new: str) -> Callable[[str, str], bool]:
    return lambda was, now: bool(re.fullmatch(old, was) and re.fullmatch(new, now))


def _only_shuts_others_out(old: str, new: str) -> bool:
    if not (old.isdecimal() and new.isdecimal()):
        return False
    return int(new) | int(old) == int(old) and int(new) & _OWNER == int(old) & _OWNER


_SWITCHED_ON = _turns("absent|False", "True")
_LONGER_KEY = _turns("absent|512|768|1024|1536", "2048|3072|4096")
_OPTIONS = (
    _Option(".*", "verify", _turns("False", "absent|True")),
    _Option(r".*\.run", "debug|use_debugger", _turns("True", "absent|False")),
    _Option(r"(?:requests|httpx)\..*", "timeout", _turns("absent|None", r"[1-9][\d.]*")),
    _Option(r"jinja2\..*Environment", "autoescape", _SWITCHED_ON),
    _Option(r".*\.extract(?:all)?", "filter", _turns(".*", r"'data'|tarfile\.data_filter")),
    _Option(r".*\.set_cookie", "secure|httponly", _SWITCHED_ON),
    _Option(r"lxml\..*Parser", "resolve_entities", _turns("absent|True", "False")),
    _Option(r"yaml\.load(?:_all)?", "Loader", _turns(_STOCK_LOADER, r"yaml\.C?SafeLoader")),
    _Option(r".*\.(?:chmod|fchmod|makedirs|mkdir)", "mode", _only_shuts_others_out),
    _Option(r".*\.generate_private_key", "key_size|[01]", _LONGER_KEY),
    _Option(r"Crypto\w*\..*\.generate", "bits|0", _LONGER_KEY),
)


def same_call(both: Comparison, old: ast.AST, new: ast.AST) -> bool:
    if not (isinstance(old, ast.Call) and isinstance(new, ast.Call)):
        return False
    if both.same(old.func, new.func) or _import_the_same(both, old.func, new.func):
        was, now = both.old_stubs.arguments(old), both.new_stubs.arguments(new)
        callee = origin(both.new, new.func)
        callee = f"?.{last_name(new.func)}" if callee.startswith(("?", "<")) else callee
        for each in (was, now) if callee.startswith("yaml.") else ():
            if "1" in each:  # its signature is known only if the project has it installed
                each["Loader"] = each.pop("1")
        return all(
            both.same(was.get(name), now.get(name)) or _is_safer(both, callee, name, was, now)
            for name in was.keys() | now.keys()
        )
    if not is_substitute(both, old.func, new.func):
        return False
    both.new_stubs.arguments(new)  # the new callee must take them
    is_parsed = bool(_PARSES.fullmatch(origin(both.new, new.func)))
    was, now = as_written(old), as_written(new)
    if origin(both.old, old.func).startswith("yaml."):  # the callee's name now says which loader
        loader = was.pop("1", None) or was.pop("Loader", None)
        if loader and not re.fullmatch(_STOCK_LOADER, spelled(both.old, loader)):
            return False
    return (
        all(both.same(was.get(name), now.get(name)) for name in was.keys() | now.keys())
        and not _needs_code_to_run(both, old)
        and both.new_stubs.fits_its_uses(new, both.old_stubs.classes(old), is_parsed=is_parsed)
    )


def _import_the_same(both: Comparison, old: ast.expr, new: ast.expr) -> bool:
    """Whether they are two spellings of one library function, and so have no receiver."""
    name = origin(both.old, old)
    return bool(re.fullmatch(r"[\w.]+", name)) and name == origin(both.new, new)


def _is_safer(both: Comparison, callee: str, name: str, was: Arguments, now: Arguments) -> bool:
    old = spelled(both.old, was[name]) if name in was else _ABSENT
    new = spelled(both.new, now[name]) if name in now else _ABSENT
    return any(
        re.fullmatch(each.callee, callee) and re.fullmatch(each.names, name)
        for each in _OPTIONS
        if each.is_safer(old, new)
    )


def _needs_code_to_run(both: Comparison, call: ast.Call) -> bool:
    """No parser stands in for an `eval` of a text that is built here, or that is run for effect."""
    if origin(both.old, call.func) != "builtins.eval":
        return False
    return isinstance(both.old.parent(call), ast.Expr) or any(
        template(both.old, text).quote or "compile" in last_name(getattr(text, "func", text))
        for each in call.args[:1]
        for text in candidates(both.old, each)
    )
