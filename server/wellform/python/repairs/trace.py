"""The places of a finding as nodes, each in its own file."""

import ast
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from wellform.core.findings import Finding, Step
from wellform.python.semantics.project_file import ProjectFile
from wellform.python.semantics.source import UnsureError

_Node = TypeVar("_Node", bound=ast.AST)


class Place(NamedTuple, Generic[_Node]):
    source: ProjectFile
    node: _Node


@dataclass(frozen=True)
class Trace:
    """What cannot be found raises `UnsureError`, so that the rule declines."""

    source: ProjectFile
    """The finding's own file."""
    finding: Finding

    def flagged(self, kind: type[_Node]) -> Place[_Node]:
        """What is underlined. For a sink in another file, that is the call which leads there."""
        assert self.finding.span
        return self._place(Step(None, self.finding.span, ""), kind)

    def sinks(self, kind: type[_Node]) -> list[Place[_Node]]:
        """Where the flows end. Without a flow, that is what is flagged."""
        ends = [self._place(step, kind) for step in self.finding.sinks]
        return ends or [self.flagged(kind)]

    def culprits(self) -> list[Place[ast.expr]]:
        """For each flow, the expression by which its data first goes into a string."""
        return [self._place(step, ast.expr) for step in self.finding.culprits]

    def steps(self) -> list[Place[ast.AST]]:
        """One of the flows, from its source to its sink, less the steps that are no nodes."""
        found = ((self.source.file(step.path), step.span) for step in self.finding.trace)
        nodes = ((source, source.flagged(span, ast.AST)) for source, span in found)
        return [Place(source, node) for source, node in nodes if node]

    def _place(self, step: Step, kind: type[_Node]) -> Place[_Node]:
        source = self.source.file(step.path)
        if (node := source.flagged(step.span, kind)) is None:
            raise UnsureError
        return Place(source, node)
