"""Putting a check on a value before the code uses it, and refusing as its web framework does."""

import ast
from collections.abc import Callable, Sequence
from enum import StrEnum
from http import HTTPStatus

from wellform.python.repairs.writing.literals import builtin, quoted
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.origins import imported, imported_modules
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.reaching import holder
from wellform.python.semantics.scopes import Comprehension, Function, position
from wellform.python.semantics.source import UnsureError
from wellform.python.syntax.grammar import parses

LINE_LENGTH = 88
_RUNS_LATER = Comprehension | ast.Lambda | ast.ExceptHandler | ast.match_case


class Framework(StrEnum):
    """Each by the module that a file which uses it imports."""

    QUART = "quart"
    FLASK = "flask"
    DJANGO = "django"
    REST_FRAMEWORK = "rest_framework"
    FASTAPI = "fastapi"
    STARLETTE = "starlette"
    AIOHTTP = "aiohttp.web"
    TORNADO = "tornado.web"


WERKZEUG = (Framework.FLASK, Framework.QUART)


def framework(source: ProjectFile) -> Framework | None:
    found = next((each for each in Framework if each in source.once(imported_modules)), None)
    return Framework.DJANGO if found is Framework.REST_FRAMEWORK else found


def abort(rewrite: Rewrite, source: ProjectFile, at: ast.AST) -> str:
    """Spell Flask's or Quart's `abort`. That of Werkzeug or of an extension does as well."""
    bindings = source.scopes.variable("abort", at).bindings
    names = [imported(source, each) if isinstance(each, ast.alias) else "" for each in bindings]
    if names and all(each.startswith(("flask", "quart", "werkzeug")) for each in names):
        return "abort"
    return rewrite.name(framework(source) or Framework.FLASK, "abort", prefer_from=True)


class Guard:
    """The lines that check one value, each time that it is computed."""

    def __init__(self, rewrite: Rewrite, source: ProjectFile, value: ast.expr) -> None:
        self.rewrite = rewrite.at(source, value)
        self._source, self._value = source, value

    def unless(self, *tests: str, then: str, given: str = "") -> list[str]:
        """Run a statement if none of the tests holds. They are skipped if `given` is false."""
        unit, either = self._source.indent_unit, " or ".join(tests)
        start = f"if {given} and not " if given else "if not "
        head = [f"{start}({either}):" if tests[1:] else f"{start}{either}:"]
        if tests[1:] and not self.fits(head[0]):
            inside = [either] if self.fits(unit + either) else "\nor ".join(tests).split("\n")
            head = [f"{start}(", *(unit + each for each in inside), "):"]
        return [*head, unit + then]

    def fits(self, line: str) -> bool:
        return self._source.statement(self._value).col_offset + len(line) <= LINE_LENGTH

    def refusal(self, status: HTTPStatus, reason: str) -> str:
        """The statement that ends the request, or raises `ValueError` outside a web framework."""
        source, name = self._source, self.rewrite.name
        match used := framework(source):
            case Framework.FLASK | Framework.QUART:
                return f"{abort(self.rewrite, source, self._value)}({status.value})"
            case Framework.FASTAPI | Framework.STARLETTE:
                module = "fastapi" if used is Framework.FASTAPI else "starlette.exceptions"
                error = name(module, "HTTPException", prefer_from=True)
                return f"raise {error}(status_code={status.value})"
            case Framework.AIOHTTP:
                return f"raise {name(used, 'HTTP' + status.phrase.replace(' ', ''))}()"
            case Framework.TORNADO:
                return f"raise {name(used, 'HTTPError')}({status.value})"
            case Framework.DJANGO:
                error = name("django.core.exceptions", "SuspiciousOperation", prefer_from=True)
            case _:
                error = builtin(source, "ValueError", self._value)
        return f"raise {error}({quoted(source, reason)})"

    def place(
        self,
        stems: Sequence[str],
        lines: Callable[[str], Sequence[str]],
        *,
        needs: Sequence[ast.expr] = (),
    ) -> None:
        """Write `lines` about a variable that holds the value, which gets one if it has none.

        `needs` are other expressions that the lines repeat, and so must keep their meaning.
        """
        source, value = self._source, self._value
        statement, target = source.statement(value), holder(source, value)
        if target and target.id not in (name for each in needs for name in _names(each)):
            self.rewrite.below(statement, *lines(target.id))
            return
        if not _always_runs_first(source, value):
            raise UnsureError
        if isinstance(value, ast.Name) and _is_local(source, value):
            self.rewrite.above(statement, *lines(value.id))
            return
        stem = next((each for each in stems if not source.scopes.is_used(each, value)), stems[0])
        name, code = self.rewrite.fresh_name(stem), source.code(value)
        code = code if parses(f"_ = {code}") else f"({code})"
        self.rewrite.above(statement, f"{name} = {code}", *lines(name)).replace(value, name)


def _names(value: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(value) if isinstance(node, ast.Name)}


def _is_local(source: ProjectFile, name: ast.Name) -> bool:
    """Whether an assignment in its place would set the same variable."""
    return source.scopes.variable(name.id, name).scope is source.scopes.scope(name)


def _always_runs_first(source: ProjectFile, value: ast.expr) -> bool:
    """Whether `value` can be computed above its statement: once, and under no condition."""
    statement, inner = source.statement(value), value
    if isinstance(statement, ast.While | ast.ClassDef | Function):
        return False
    for outer in source.ancestors(value):
        if outer is statement:
            break
        is_optional = (isinstance(outer, ast.BoolOp) and outer.values[0] is not inner) or (
            isinstance(outer, ast.IfExp) and outer.test is not inner
        )
        if is_optional or isinstance(outer, _RUNS_LATER):
            return False
        inner = outer if isinstance(outer, ast.expr) else inner
    binders = (n for n in ast.walk(statement) if isinstance(n, ast.withitem | ast.NamedExpr))
    targets = (getattr(n, "optional_vars", None) or getattr(n, "target", None) for n in binders)
    bound = {name for n in targets if n and position(n) < position(value) for name in _names(n)}
    is_elif = source.text.startswith("elif", source.start(statement))
    return not is_elif and bound.isdisjoint(_names(value))
