"""Taking values out of a string, to pass them by name to the call that reads it."""

import ast
from collections.abc import Iterable

from wellform.python.repairs.carriers import Carriers
from wellform.python.repairs.insertions import Insertion
from wellform.python.repairs.trace import Place
from wellform.python.semantics.calls import name_for, unpacks
from wellform.python.semantics.effects import can_move
from wellform.python.semantics.reaching import (
    always_before,
    is_only_reported,
    reaching,
    reaching_at,
)
from wellform.python.semantics.scopes import first_free
from wellform.python.semantics.source import UnsureError

_LOOPS = ast.For | ast.AsyncFor | ast.While | ast.ListComp | ast.GeneratorExp


class Variables:
    def __init__(self, carriers: Carriers, call: Place[ast.Call], taken: Iterable[str]) -> None:
        """`call` is to get them, and `taken` are the names that it has another use for."""
        self._carriers, self._call = carriers, call
        self._taken = {*taken, *(each.arg for each in call.node.keywords)}
        self.codes: dict[str, str] = {}
        """The code for each variable's value, by its name."""

    def add(self, insertion: Insertion, code: str) -> str:
        """Name a variable for the value. Raises `UnsureError` if the call cannot compute that."""
        if not self._can_pass(insertion):
            raise UnsureError
        node = insertion.hole.node
        for each in self._call.node.keywords:
            if each.arg and self._call.source.code(each.value) == code:
                return each.arg
        known = (name for name, old in self.codes.items() if old == code)
        name = next(known, None) or first_free(name_for(node) or "value", self._is_taken)
        self.codes[name] = code
        return name

    def keywords(self) -> list[str]:
        return [f"{name}={code}" for name, code in self.codes.items()]

    def _is_taken(self, name: str) -> bool:
        return name in self._taken or name in self.codes

    def _can_pass(self, insertion: Insertion) -> bool:
        (source, call), node = self._call, insertion.hole.node
        if insertion.source is not source or source.function(node) is not source.function(call):
            return False
        loops = {each for each in source.ancestors(node) if isinstance(each, _LOOPS)}
        if insertion.hole.conversion in ("repr", "int") or not loops <= {*source.ancestors(call)}:
            return False
        if unpacks(call) or self._has_other_uses(insertion):
            return False
        if isinstance(node, ast.Name) and (binding := reaching(source, node)):
            is_always_set = isinstance(binding, ast.arg) or always_before(source, binding, call)
            return is_always_set and reaching_at(source, node.id, call) is binding
        return can_move(source, node, call)

    def _has_other_uses(self, insertion: Insertion) -> bool:
        """Whether other code takes the same string, and would now find a marker in it."""
        source, call = self._call
        on_the_way = {node for _, node in self._carriers.slice(Place(source, call))}
        statement = source.statement(insertion.hole.node)
        targets = getattr(statement, "targets", None) or [getattr(statement, "target", None)]
        if statement is source.statement(call) or not isinstance(name := targets[0], ast.Name):
            return False
        reads = source.scopes.variable(name.id, name).reads
        later = (each for each in reads if source.start(each) > source.end(statement))
        return any(
            each not in on_the_way
            and not is_only_reported(source, each)
            and reaching(source, each) in (name, None)
            for each in later
        )
