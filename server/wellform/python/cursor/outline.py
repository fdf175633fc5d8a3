"""Top-level code cut down to its imports, its calls and the names that it defines."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from wellform.python.facts import Facts
from wellform.python.semantics.scopes import Function, Scopes
from wellform.python.syntax.grammar import compiles, parse, statements
from wellform.python.syntax.lexer import comments
from wellform.python.syntax.sections import sections

_LONG_QUOTE = re.compile(r"""\"{3}|'{3}""")
_SETS_ANYTHING = re.compile(r"setattr\(|globals\(\)")
_IMPORTS_OR_UNBINDS = ast.Import | ast.ImportFrom | ast.Delete | ast.ExceptHandler
_UNKNOWN = "[][0]"
"""A value from which nothing can be inferred."""
_MADE_AT_RUN_TIME = "globals()[0]"
"""Another such value, which also tells the attribute check that any attribute may exist."""


@dataclass(frozen=True)
class _Summary:
    targets: frozenset[str]
    line_ends: int
    sets_anything: bool = False


def outline(text: str, facts: Facts) -> str:
    """Outline `text`, keeping line numbers. A part that does not compile alone stays as it is."""
    pieces = (piece for part in sections(text) for piece in facts.lasting(_pieces, part))
    runs = groupby(pieces, key=lambda piece: isinstance(piece, str))
    return "".join(_written(list(run)) for _, run in runs)


def _written(run: list[str | _Summary]) -> str:
    """Write `run` out as code. Consecutive summaries share one assignment."""
    summaries = [piece for piece in run if isinstance(piece, _Summary)]
    targets = sorted(target for each in summaries for target in each.targets)
    value = _MADE_AT_RUN_TIME if any(each.sets_anything for each in summaries) else _UNKNOWN
    kept = "".join(piece for piece in run if isinstance(piece, str))
    assignment = " = ".join([*targets, value]) if targets else ""
    return kept + assignment + "\n" * sum(each.line_ends for each in summaries)


def _pieces(part: str) -> tuple[str | _Summary, ...]:
    may_end_a_string = any(_LONG_QUOTE.search(comment[0]) for comment in comments(part))
    if may_end_a_string or not compiles(part):
        return (part,)
    return tuple(_summarized(re.split(r"(?<=\n)", part), parse(part).body))


def _summarized(lines: list[str], body: list[ast.stmt]) -> Iterator[str | _Summary]:
    done = 0
    for node, following in zip(body, [*body[1:], None], strict=False):
        end = node.end_lineno or node.lineno
        if following and following.lineno == end:  # they share a line, so they go together
            continue
        code = "".join(lines[done:end])
        yield code if node.col_offset or _is_kept(node) else _summary(node, code)
        done = end
    yield _Summary(frozenset(), "".join(lines[done:]).count("\n"))


def _is_kept(node: ast.stmt) -> bool:
    if isinstance(node, Function | ast.ClassDef):
        return False
    imports_or_unbinds = any(isinstance(each, _IMPORTS_OR_UNBINDS) for each in statements(node))
    # Such as `db = sqlite3.connect(path)`, which tells a rule the driver.
    return imports_or_unbinds or isinstance(getattr(node, "value", None), ast.Call)


def _summary(node: ast.stmt, code: str) -> _Summary:
    """Collect the names that `node` binds, and the attributes it sets from outside their class."""
    attributes = {
        f"{_UNKNOWN}.{each.attr}"
        for each in ast.walk(node)
        if isinstance(each, ast.Attribute)
        and isinstance(each.ctx, ast.Store)
        and getattr(each.value, "id", "") != "self"
    }
    targets = frozenset(Scopes(ast.Module([node], [])).globals() | attributes)
    return _Summary(targets, code.count("\n"), bool(_SETS_ANYTHING.search(code)))
