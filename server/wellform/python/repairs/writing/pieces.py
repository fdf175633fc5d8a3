"""Writing one piece of a string that is put together over several statements."""

import ast
from collections.abc import Sequence

from wellform.core.text import Edit
from wellform.embedded.text import HOLE
from wellform.python.repairs.writing.literals import Splice, literal
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.assembly import Piece
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.reaching import holder, uses
from wellform.python.semantics.source import UnsureError
from wellform.python.semantics.string_templates import Template


def rewrite_piece(
    rewrite: Rewrite, source: ProjectFile, piece: Piece, text: Template, splices: Sequence[Splice]
) -> None:
    node, form = piece.node, piece.form
    if _is_shared(source, node):
        raise UnsureError
    name = holder(source, form) if form else None
    is_private = form and len(uses(source, form) or ()) == 1 and not _is_shared(source, form)
    if form and name and is_private and not splices:
        rewrite.replace(form, literal(source, text, form)).replace(node, name.id)
        return
    if form and is_private:
        rewrite.delete(source.statement(form))
    is_appended = any(update.start for update in piece.holders if update.value is node)
    if is_appended and isinstance(node, ast.BinOp) and text.text != HOLE:
        rest = literal(source, text.edited([Edit(0, 1, "")], ()), node, splices[1:])
        rewrite.replace(node, f"{splices[0].code} + {rest}")
    else:
        rewrite.replace(node, literal(source, text, node, splices))


def _is_shared(source: ProjectFile, value: ast.expr) -> bool:
    """Whether it is a global that another file may use too."""
    name = holder(source, value)
    is_global = name and source.scopes.scope(name) is source.module
    return bool(name and is_global and source.is_used_elsewhere(name.id))
