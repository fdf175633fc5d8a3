"""Two versions of a program, compared node by node."""

import ast
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from wellform.python.cursor.same_job.stubs import Stubs
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.source import UnsureError

Explanation = Callable[["Comparison", ast.AST, ast.AST], bool]
"""Whether the new node does the job of the old one. It may also decline with `UnsureError`."""


@dataclass(frozen=True)
class Comparison:
    old: ProjectFile
    new: ProjectFile
    weaknesses: frozenset[int]
    """The CWE numbers of what is being repaired."""
    is_guess: bool
    explanations: Sequence[Explanation]
    _explained: dict[tuple[ast.AST, ast.AST], bool] = field(default_factory=dict)

    @cached_property
    def old_stubs(self) -> Stubs:
        return Stubs(self.old)

    @cached_property
    def new_stubs(self) -> Stubs:
        return Stubs(self.new)

    def same(self, old: object, new: object) -> bool:
        """Compare two nodes, two lists of nodes, or two of their plain fields."""
        if isinstance(old, list) and isinstance(new, list):
            old, new = _without_imports(old), _without_imports(new)
            return len(old) == len(new) and all(map(self.same, old, new))
        if not (isinstance(old, ast.AST) and isinstance(new, ast.AST)):
            return type(old) is type(new) and old == new
        if type(old) is type(new) and all(
            self.same(getattr(old, name, None), getattr(new, name, None)) for name in old._fields
        ):
            return True
        if (old, new) not in self._explained:
            self._explained[old, new] = any(self._holds(e, old, new) for e in self.explanations)
        return self._explained[old, new]

    def _holds(self, explanation: Explanation, old: ast.AST, new: ast.AST) -> bool:
        try:
            return explanation(self, old, new)
        except UnsureError:
            return False


def _without_imports(nodes: list[object]) -> list[object]:
    return [each for each in nodes if not isinstance(each, ast.Import | ast.ImportFrom)]
