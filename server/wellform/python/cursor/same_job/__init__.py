"""Show that a model's repair of a weakness still does the program's job.

A model can silence an analyzer by dropping the work, and types alone do not tell `eval` from
`re.findall`. So the two syntax trees are compared, and each difference must be explained by one of
the `_EXPLANATIONS`. What none explains is not offered, even if it may be right.
"""

import ast
import sys
from collections import Counter
from collections.abc import Sequence

from wellform.core.findings import Finding
from wellform.python.cursor.same_job import calls, commands, queries, temporary_files, texts, values
from wellform.python.cursor.same_job.comparison import Comparison
from wellform.python.semantics.origins import bound, imported, imported_modules
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.reaching import uses
from wellform.python.semantics.source import Source
from wellform.python.syntax.lexer import LEXEME

_COMES_WITH = {"flask": ("jinja2", "markupsafe", "werkzeug"), "jinja2": ("markupsafe",)}


def _same_at_its_sink(both: Comparison, old: ast.AST, new: ast.AST) -> bool:
    """A command or a query in a variable is judged by the one call that runs it."""
    if not (isinstance(old, ast.Assign) and isinstance(new, ast.Assign)):
        return False
    match uses(both.old, old.value), uses(both.new, new.value):
        case [ast.Name() as was], [ast.Name() as now] if both.same(old.targets, new.targets):
            sinks = both.old.parent(was), both.new.parent(now)
            for sink, use in zip(sinks, (was, now), strict=True):
                if not (isinstance(sink, ast.Call) and sink.args[:1] == [use]):
                    return False
            return commands.same_command(both, *sinks) or queries.same_query(both, *sinks)
    return False


_EXPLANATIONS = (
    texts.same_text,
    texts.escaped,
    texts.same_page,
    values.substituted,
    values.from_environment,
    calls.same_call,
    commands.same_command,
    queries.same_query,
    temporary_files.same_file,
    _same_at_its_sink,
)


def does_the_same_job(
    old: ProjectFile, new: ProjectFile, findings: Sequence[Finding], *, is_guess: bool
) -> bool:
    """`is_guess` says that a model wrote the old code too, so no data depends on its choices."""
    weaknesses = frozenset(number for each in findings for number in each.cwe)
    both = Comparison(old, new, weaknesses, is_guess, _EXPLANATIONS)
    try:
        return (
            (_comments(new) <= _comments(old) if is_guess else _comments(new) == _comments(old))
            and _adds_only_harmless_imports(old, new)
            and values.environment_reads(new) - values.environment_reads(old) <= len(findings)
            and both.same(old.module, new.module)
        )
    except RecursionError:
        return False


def _adds_only_harmless_imports(old: Source, new: Source) -> bool:
    """Each new one is of a package that is there, and gives no name another meaning."""
    present = imported_modules(old)
    present |= {other for each in present for other in _COMES_WITH.get(each, ())}
    known = {(_name(alias), bound(old, alias)) for alias in old.every(ast.alias)}
    for alias in new.every(ast.alias):
        package, name = imported(new, alias).partition(".")[0], _name(alias)
        if (name, bound(new, alias)) not in known:
            is_taken = any(isinstance(each, ast.alias) for each in old.scopes.bindings(name))
            is_taken |= old.scopes.is_used(name, old.module) or name == "*"
            if is_taken or not (package in present or package in sys.stdlib_module_names):
                return False
    return True


def _comments(source: Source) -> Counter[str]:
    return Counter(filter(None, (each["comment"] for each in LEXEME.finditer(source.text))))


def _name(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]
