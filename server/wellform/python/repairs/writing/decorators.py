"""Adding and removing whole lines of decorators."""

import ast
from collections.abc import Sequence

from wellform.core.text import Edit, indent_of, line_end, line_start
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.scopes import Function
from wellform.python.semantics.source import Source, UnsureError


def remove_decorator(rewrite: Rewrite, source: Source, decorator: ast.expr) -> str:
    """Return its text, with any comment after it."""
    text = source.text
    start, end = line_start(text, source.start(decorator)), line_end(text, source.end(decorator))
    is_decorator = decorator in getattr(source.parent(decorator), "decorator_list", ())
    if not is_decorator or text[start : source.start(decorator)].strip() != "@":
        raise UnsureError
    rewrite.edit(Edit(start, end + 1, ""))
    return text[start:end].lstrip()


def add_decorators(
    rewrite: Rewrite,
    source: Source,
    function: Function,
    under: ast.expr | None,
    lines: Sequence[str],
) -> None:
    """Put them under one of the function's decorators, or else above all."""
    marks: list[ast.AST] = [*function.decorator_list, function]
    following = marks[marks.index(under) + 1 if under else 0]
    start = line_start(source.text, source.start(following))
    indent = indent_of(source.text[start : source.start(following)])
    # After the indentation, which is where a suggestion starts.
    at = start + len(indent)
    rewrite.edit(Edit(at, at, "".join(f"{line}\n{indent}" for line in lines)))
