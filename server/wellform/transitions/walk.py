"""A derivation under the mask. Every walk ends, within its budget, in code that compiles."""

import ast
from dataclasses import dataclass

from wellform.transitions.actions import Action
from wellform.transitions.grammar import GRAMMAR
from wellform.transitions.lengths import IMPLIED, actions_needed
from wellform.transitions.mask import allows, implied
from wellform.transitions.positions import Permit
from wellform.transitions.stack import DottedRule, transition

BUDGET = 256

_START = DottedRule(GRAMMAR["Module"])


@dataclass(frozen=True)
class Walk:
    permits: Permit = Permit.MODULE
    budget: int = BUDGET
    """How many more actions it may take."""
    state: DottedRule | ast.AST = _START

    def after(self, action: Action) -> "Walk | None":
        """Take `action`. Return None if the mask or the budget rules it out."""
        state = self.state
        if isinstance(state, ast.AST) or not allows(state, action, self.permits):
            return None
        state = transition(state, action)
        while isinstance(state, DottedRule) and state.field.name in IMPLIED:
            state = transition(state, implied(state))
        if isinstance(state, DottedRule) and actions_needed(state) >= self.budget:
            return None
        return Walk(self.permits, self.budget - 1, state)
