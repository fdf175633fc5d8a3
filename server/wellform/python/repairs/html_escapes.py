"""The call that escapes a value for HTML, from the library that its file uses."""

import ast

from wellform.python.repairs.insertions import Insertion
from wellform.python.repairs.writing.guards import WERKZEUG, Framework, framework
from wellform.python.repairs.writing.literals import Splice, as_text, builtin
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.origins import imported_modules
from wellform.python.semantics.source import UnsureError
from wellform.python.semantics.texts import is_str

MARKUP = r"</?[a-zA-Z!]"
"""A pattern that finds a tag."""


def escaped(rewrite: Rewrite, each: Insertion, *, as_str: bool) -> str:
    """`as_str` rules out MarkupSafe's `Markup`, which would escape whatever is added to it."""
    source, node = each.value
    code, used = source.code(node), framework(source)
    if each.hole.conversion in ("repr", "int"):
        raise UnsureError
    if used is Framework.DJANGO:
        return f"{rewrite.name('django.utils.html', 'escape', prefer_from=True)}({code})"
    # With a variable called `html`, two libraries' functions would both have to be `escape`.
    is_html_taken = not all(isinstance(b, ast.alias) for b in source.scopes.bindings("html"))
    has_markupsafe = used in WERKZEUG or "markupsafe" in source.once(imported_modules)
    if has_markupsafe and (is_html_taken or not as_str):
        markup = f"{rewrite.name('markupsafe', 'escape', prefer_from=True)}({code})"
        return f"{builtin(source, 'str', node)}({markup})" if as_str else markup
    is_operand = each.hole.conversion == "none" and isinstance(source.parent(node), ast.BinOp)
    is_ready = is_operand or is_str(*each.value)
    return f"{rewrite.name('html', 'escape')}({as_text(source, Splice(code, is_ready), node)})"
