"""Tells hygiene, which is true but seldom worth acting on, from the findings that are.

This only decides what is shown by default. Unlike a notice, it claims no proof, so ranking and the
verifier still count the finding.
"""

import ast
import re
from collections.abc import Callable
from pathlib import Path

from wellform.core.findings import Factor, Finding, Level
from wellform.embedded import sql
from wellform.embedded.text import HOLE
from wellform.python import secrets
from wellform.python.files.conventions import is_test_file
from wellform.python.semantics.calls import argument, last_name, passed_to
from wellform.python.semantics.labels import labels
from wellform.python.semantics.libraries.digests import hashes_a_password
from wellform.python.semantics.libraries.purposes import (
    guards_access,
    is_named_as_markup,
    makes_a_code_for_others,
    takes_a_secret,
)
from wellform.python.semantics.libraries.written_secrets import secrets_in, suspected_values
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.provenance import ingredients
from wellform.python.semantics.reaching import definition, reaching
from wellform.python.semantics.source import UnsureError
from wellform.python.semantics.string_templates import template, whole_string

_NEEDS_A_TRACE = frozenset({"B310", "B603", "B606"})
"""Every such call is flagged, and nearly all are for the project's own URL or program."""
_NO_ATTACK = frozenset({"B615"})
"""A download that is not pinned to a revision."""
_READS_A_SETTING = re.compile(r"get|getenv|setdefault|add_argument|option|argument|field", re.I)
_TRANSLATES = re.compile(r"_|\w*gettext\w*")
_OPENS_A_CLAUSE = frozenset({"where", "and", "or", "having", "by"})


def is_hygiene(finding: Finding, path: Path | None, read: Callable[[], ProjectFile]) -> bool:
    """`read` parses the file, which most findings do not need."""
    if finding.factor != Factor.SECURITY or (finding.trace and finding.severity > Level.LOW):
        return False
    # A lone `test.py` is more often someone's first try than a test.
    if finding.code in _NEEDS_A_TRACE | _NO_ATTACK or (
        path and path.stem != "test" and is_test_file(path)
    ):
        return True
    if finding.code == "B103":  # it is medium if only the file's group gains a right
        return finding.severity < Level.HIGH
    if secrets.CWES.intersection(finding.cwe) and finding.confidence is Level.HIGH:
        return False
    if finding.code in _LOW_BUT_TELLING or finding.severity > Level.LOW:
        return finding.code in _MATTERS and not _holds(_MATTERS[finding.code], finding, read)
    return True


def _holds(test: "_Test", finding: Finding, read: Callable[[], ProjectFile]) -> bool:
    """What cannot be judged is shown."""
    try:
        source, span = read(), finding.span
        node = span and (source.flagged(span, ast.expr) or source.flagged(span, ast.stmt))
        return not node or test(source, node)
    except (UnsureError, RecursionError):
        return True


def _is_secret(source: ProjectFile, node: ast.AST) -> bool:
    """Bandit goes by a part of the name alone."""
    for value in suspected_values(source, node):
        if (text := source.strings.get(value)) is None:
            continue
        is_named = any(secrets.is_secret(label, text) for label in labels(source, value))
        if (is_named and not secrets.is_wording(text)) or secrets.is_secret_by_value(text):
            return True
        if not text or value in source.once(secrets_in):  # other empty ones are notices
            return True
    return False


def _guards_access(source: ProjectFile, node: ast.AST) -> bool:
    if not isinstance(node, ast.Call):
        return True
    return guards_access(source, node) or makes_a_code_for_others(source, node)


def _protects(source: ProjectFile, node: ast.AST) -> bool:
    if not isinstance(node, ast.Call) or guards_access(source, node):
        return True
    return hashes_a_password(source, node) or takes_a_secret(source, node)


def _holds_a_login(source: ProjectFile, node: ast.AST) -> bool:
    """Whether the cookie is one that is worth stealing."""
    is_call = isinstance(node, ast.Call)
    return secrets.mentions_a_login(ast.unparse(node if is_call else source.statement(node)))


def _is_fixed_address(source: ProjectFile, node: ast.AST) -> bool:
    """Whether a call is given it, so that no setting can choose another."""
    outer = source.parent(node)
    call = passed_to(source, outer if isinstance(outer, ast.Tuple) else node)
    return call is not None and not _READS_A_SETTING.fullmatch(last_name(call.func))


def _is_predictable_path(source: ProjectFile, node: ast.AST) -> bool:
    """The shared folder itself is no weakness, but a fixed name in it is."""
    if not isinstance(node, ast.expr):
        return True
    taker = passed_to(source, node)
    is_joined = taker and last_name(taker.func) in ("join", "Path") and len(taker.args) > 1
    text = template(source, whole_string(source, node)).text
    return bool(is_joined or re.search(r"/(?:tmp|shm)/.", text))


def _runs_text(source: ProjectFile, node: ast.AST) -> bool:
    """Running a local file, such as settings or a plugin, is no more than an import does."""
    code = node.args[0] if isinstance(node, ast.Call) and node.args else None
    parts = ingredients(source, code) if code else ()
    calls = (each.func for each in parts if isinstance(each, ast.Call))
    return {"open", "read_text", "read_bytes"}.isdisjoint(map(last_name, calls))


def _asks_for_a_shell(source: ProjectFile, node: ast.AST) -> bool:
    """A wrapper that passes its own parameter on leaves the choice to its callers."""
    flag = argument(node, "shell") if isinstance(node, ast.Call) else None
    return not (flag and _is_parameter(source, flag))


def _splices_a_value(source: ProjectFile, node: ast.AST) -> bool:
    """The name of a table and a row of placeholders cannot be parameters, and are seldom input."""
    if isinstance(node, ast.Call) and node.args:
        node = definition(source, node.args[0])
    if (
        not isinstance(node, ast.expr)
        or not (query := template(source, whole_string(source, node))).holes
    ):
        return True
    before = ""
    for token in sql.TOKEN.finditer(query.text):
        for hole in query.holes_in(*token.span()):
            is_value = token[0].startswith("'") or before in sql.COMPARES | {"limit", "offset"}
            is_quoted = token[0].startswith('"') and before in ("(", ",")
            is_passed_in = token[0] == HOLE and _is_parameter(source, hole.node)
            if is_value or is_quoted or (is_passed_in and before in {*_OPENS_A_CLAUSE, "(", ","}):
                return True
        before = token[0].lower()
    return any(token["unknown"] or token["comment"] for token in sql.TOKEN.finditer(query.text))


def _marks_text_safe(source: ProjectFile, node: ast.AST) -> bool:
    """Whether some part was neither rendered, escaped nor translated, as far as names tell."""
    if not (isinstance(node, ast.Call) and node.args):
        return True
    holes = template(source, definition(source, node.args[0])).holes
    return not all(any(map(_gives_markup, ingredients(source, each.node))) for each in holes)


def _gives_markup(node: ast.AST) -> bool:
    is_translated = isinstance(node, ast.Call) and _TRANSLATES.fullmatch(last_name(node.func))
    return bool(is_translated) or is_named_as_markup(node)


def _may_render_html(source: ProjectFile, _: ast.AST) -> bool:
    """Escaping would only damage a prompt, a program or a file of settings."""
    loads = {"get_template", "select_template", "from_string"}
    shows_templates = any(each.attr in loads for each in source.every(ast.Attribute))
    return not shows_templates or bool(re.search(r"(?i)html?\b|xml\b|</\w+>", source.text))


def _is_parameter(source: ProjectFile, node: ast.expr) -> bool:
    return isinstance(node, ast.Name) and isinstance(reaching(source, node), ast.arg)


_Test = Callable[[ProjectFile, ast.AST], bool]
_LOW_BUT_TELLING: dict[str, _Test] = {
    **dict.fromkeys(("B105", "B106", "B107"), _is_secret),
    "B311": _guards_access,
    "WF121": _holds_a_login,
}
"""The findings of low severity that are worth acting on where their test holds."""
_MATTERS: dict[str, _Test] = {
    **_LOW_BUT_TELLING,
    **dict.fromkeys(("B102", "B307"), _runs_text),
    "B104": _is_fixed_address,
    "B108": _is_predictable_path,
    **dict.fromkeys(("B303", "B324"), _protects),
    **dict.fromkeys(("B602", "B604"), _asks_for_a_shell),
    "B608": _splices_a_value,
    **dict.fromkeys(("B308", "B703", "B704"), _marks_text_safe),
    "B701": _may_render_html,
}
