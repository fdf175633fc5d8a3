"""Checks that `python -O` removes

Unsafe: the check now runs under `-O` too. It raises the same exception with the same message.

```diff
-assert user.is_admin, "not allowed"
+if not user.is_admin:
+    raise AssertionError("not allowed")
```

Declines for an assertion that shares its line, is under `if __debug__`, or is a constant.
"""

import ast
import re
from collections.abc import Iterator

from wellform.core.fixes import Fix, Safety
from wellform.core.text import Edit, line_end
from wellform.python.indentation import indent_unit
from wellform.python.lexer import ending
from wellform.python.repairs.reading.source import Source
from wellform.python.repairs.rule import rule
from wellform.python.repairs.writing.literals import builtin
from wellform.python.repairs.writing.rewrite import Rewrite

# Not `<` and the like: for sets and NaN, `not a < b` is not `a >= b`.
_OPPOSITES = {
    ast.Eq: "!=",
    ast.NotEq: "==",
    ast.Is: "is not",
    ast.IsNot: "is",
    ast.In: "not in",
    ast.NotIn: "in",
}
_LOOSER_THAN_NOT = ast.BoolOp | ast.IfExp | ast.Lambda | ast.NamedExpr


@rule("B101", on=ast.Assert)
def repair(source: Source, node: ast.Assert) -> Iterator[Fix]:
    guards = (outer.test for outer in source.ancestors(node) if isinstance(outer, ast.If))
    if isinstance(node.test, ast.Constant | ast.Tuple) or "__debug__" in map(ast.unparse, guards):
        return
    inner = source.indent(node) + (indent_unit(source.text) or "    ")
    error = builtin(source, "AssertionError", node)
    if node.msg:
        error += f"({source.code(node.msg)})"
    # A comment at the end of the line is about the condition.
    end = line_end(source.text, source.end(node))
    rewrite = Rewrite(source, node).replace(node, f"if {_negation(source, node.test)}:")
    rewrite.edit(Edit(end, end, f"\n{inner}raise {error}"))
    yield rewrite.fix("Raise `AssertionError` explicitly (runs under `-O` too)", Safety.UNSAFE)


def _negation(source: Source, test: ast.expr) -> str:
    code = source.code(test)
    match test:
        case ast.UnaryOp(ast.Not(), operand) if "\n" not in code:
            return source.code(operand)
        case ast.Compare(left, [operator], [right]) if type(operator) in _OPPOSITES:
            start = source.start(test)
            first, second = source.end(left) - start, source.start(right) - start
            if "#" not in code[first:second]:
                between = re.sub(
                    r"[a-z=!]+(?: +[a-z]+)?",
                    _OPPOSITES[type(operator)],
                    code[first:second],
                    count=1,
                )
                return _on_one_line(code[:first] + between + code[second:])
    return (
        f"not ({code})"
        if isinstance(test, _LOOSER_THAN_NOT | ast.Compare)
        else f"not {_on_one_line(code)}"
    )


def _on_one_line(code: str) -> str:
    """In parentheses, if it would not be one logical line without."""
    return f"({code})" if ending(code).line_start else code
