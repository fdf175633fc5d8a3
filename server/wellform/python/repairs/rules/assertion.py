"""Checks that `python -O` removes

Unsafe: the check now runs under `-O` too. It raises the same exception with the same message.

```diff
-assert user.is_admin, "not allowed"
+if not user.is_admin:
+    raise AssertionError("not allowed")
```

An assertion that only tells a type checker something (`isinstance` or `is not None`, with no
message) changes only if you pick the fix. Declines for one that shares its line, is under `if
__debug__`, or is a constant.
"""

import ast
import re
from collections.abc import Iterator

from wellform.core.fixes import Fix, Safety
from wellform.core.text import Edit, line_end
from wellform.python.repairs.rule import rule
from wellform.python.repairs.writing.literals import builtin
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.syntax.indentation import moved
from wellform.python.syntax.lexer import ending

# Not `<` and the like: for sets and NaN, `not a < b` is not `a >= b`.
_OPPOSITES = {
    ast.Eq: "!=",
    ast.NotEq: "==",
    ast.Is: "is not",
    ast.IsNot: "is",
    ast.In: "not in",
    ast.NotIn: "in",
}
_OPERATOR = re.compile(r"(#.*)|[=!]=|is\s+not|not\s+in|is|in")
_OPENING = re.compile(r" *\( *(?:#.*)?\n(?:\s*#.*\n)*\s*")
_CLOSING = re.compile(r"(?:\s*#.*\n)*\s*\)")
_LOOSER_THAN_NOT = ast.BoolOp | ast.IfExp | ast.Lambda | ast.NamedExpr


@rule("B101", on=ast.Assert)
def repair(source: ProjectFile, node: ast.Assert) -> Iterator[Fix]:
    guards = (outer.test for outer in source.ancestors(node) if isinstance(outer, ast.If))
    if isinstance(node.test, ast.Constant | ast.Tuple) or "__debug__" in map(ast.unparse, guards):
        return
    indent = source.indent(node)
    raising = f"{indent}raise {builtin(source, 'AssertionError', node)}{_arguments(source, node)}"
    # A comment at the end of the line is about the condition.
    end = line_end(source.text, source.end(node))
    rewrite = Rewrite(source, node).replace(node, f"if {_negation(source, node)}:")
    body_indent = indent + source.indent_unit
    rewrite.edit(Edit(end, end, "\n" + moved(raising, body_indent)))
    safety = Safety.MANUAL if _is_for_a_type_checker(node) else Safety.UNSAFE
    yield rewrite.fix("Raise `AssertionError` explicitly (runs under `-O` too)", safety)


def _is_for_a_type_checker(node: ast.Assert) -> bool:
    match node.test:
        case ast.Call(ast.Name("isinstance")) | ast.Compare(_, [ast.IsNot()], [ast.Constant(None)]):
            return node.msg is None
    return False


def _arguments(source: ProjectFile, node: ast.Assert) -> str:
    if node.msg is None:
        return ""
    opening = source.text[source.end(node.test) : source.start(node.msg)].rpartition(",")[2]
    return _laid_out(source, opening, node.msg, source.code(node.msg), needs_parentheses=True)


def _negation(source: ProjectFile, node: ast.Assert) -> str:
    opening = source.text[source.start(node) + len("assert") : source.start(node.test)]
    match test := node.test:
        case ast.UnaryOp(ast.Not()):
            code = source.code(test).removeprefix("not").lstrip(" ")
        case ast.Compare(left, [operator], [right]) if type(operator) in _OPPOSITES:
            before = source.text[source.start(test) : source.end(left)]
            between = source.text[source.end(left) : source.start(right)]
            after = source.text[source.start(right) : source.end(test)]
            opposite = _OPPOSITES[type(operator)]
            code = before + _OPERATOR.sub(lambda old: old[1] or opposite, between) + after
        case _:
            needs_parentheses = isinstance(test, _LOOSER_THAN_NOT | ast.Compare)
            return f"not {_laid_out(source, opening, test, source.code(test), needs_parentheses)}"
    return _laid_out(source, opening, test, code, needs_parentheses=False)


def _laid_out(
    source: ProjectFile, opening: str, part: ast.expr, code: str, needs_parentheses: bool
) -> str:
    """Lay out `code` like the `part` that it replaces: on lines of its own if that was."""
    closing = _CLOSING.match(source.text, source.end(part))
    if closing and _OPENING.fullmatch(opening):
        return opening.lstrip(" ") + code + closing[0]
    return f"({code})" if needs_parentheses or ending(code).line_start else code
