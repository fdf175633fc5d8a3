"""The `RepairRule` record, and the decorator that makes one from a function."""

import ast
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

from wellform.core.fixes import Fix
from wellform.python.semantics.project_file import ProjectFile

_Node = TypeVar("_Node", bound=ast.AST)


@dataclass(frozen=True)
class RepairRule:
    codes: tuple[str, ...]
    on: type[ast.AST]
    """The kind of node that is flagged with these codes."""
    propose: Callable[[ProjectFile, Any], Iterator[Fix]]
    """Yields its fixes, best first. It declines by yielding none."""
    takes_culprits: bool = False
    """It gets the expressions that bring untrusted data in, instead of the flagged node."""


def rule(
    *codes: str, on: type[_Node]
) -> Callable[[Callable[[ProjectFile, _Node], Iterator[Fix]]], RepairRule]:
    return lambda propose: RepairRule(codes, on, propose)


def rule_on_culprits(
    *codes: str,
) -> Callable[[Callable[[ProjectFile, list[ast.expr]], Iterator[Fix]]], RepairRule]:
    return lambda propose: RepairRule(codes, ast.expr, propose, takes_culprits=True)
