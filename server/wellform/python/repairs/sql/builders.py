"""A function that returns a query. It gives the values with it, and each caller passes them on."""

import ast

from wellform.core.text import Edit
from wellform.python.repairs.sql.passing import give
from wellform.python.repairs.writing.rewrite import Rewrite
from wellform.python.semantics.assembly import is_only_shown
from wellform.python.semantics.libraries.runners import Runner, runner
from wellform.python.semantics.own_functions import OwnCall, calls_of
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.reaching import holder, uses
from wellform.python.semantics.source import UnsureError


class Builder:
    def __init__(self, source: ProjectFile, query: ast.expr) -> None:
        """Raises `UnsureError` unless `query` is all that is returned, and every caller runs it."""
        self._source, self._query, function = source, query, source.function(query)
        assert function
        returns = [node for node in ast.walk(function) if isinstance(node, ast.Return)]
        self._function, self._calls = function, {c: _runner(c) for c in calls_of(source, function)}
        runners = list(self._calls.values())
        kinds = {(each.driver, each.is_formatted) for each in runners}
        is_plain = not any(e.given or e.is_text or e.is_spread for e in runners)
        if len(returns) > 1 or len(kinds) != 1 or not is_plain:
            raise UnsureError
        self.runner = runners[0]

    def returns(self, rewrite: Rewrite, values: str) -> None:
        rewrite.around(self._query, "", f", {values}")
        if hint := self._function.returns:
            rewrite.replace(hint, "tuple")
        for called, each in self._calls.items():
            source, call = called.source, called.call
            there, name = rewrite.at(source, call), holder(source, call)
            if name and isinstance(source.parent(name), ast.Assign):
                params = there.fresh_name("params")
                give(there.around(name, "", f", {params}"), each, params)
            elif each.call.args == [call] and each.index == 1 and not (each.wrapper or each.bare):
                there.edit(Edit(source.start(call), source.start(call), "*"))
            else:
                raise UnsureError


def _runner(called: OwnCall) -> Runner:
    places = uses(called.source, called.call) or []
    running = [each for each in places if not is_only_shown(called.source, each)]
    if len(running) != 1:
        raise UnsureError
    return runner(called.source, running[0])
