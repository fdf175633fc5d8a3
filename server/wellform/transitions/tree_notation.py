"""Code as actions under the mask.

Where an expression is due, a leaf stands for its `Name` or `Constant` as well, which saves the
decoder a step for each. A placeholder stands for the derivation of what was quoted, so that
is put back on the tree, and meets the mask like anything else.
"""

import ast
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from wellform.transitions.actions import Action, Close, Generate, Predict, derivation, derive
from wellform.transitions.grammar import GRAMMAR, PRIMITIVES, Constructor, Field
from wellform.transitions.lengths import IMPLIED
from wellform.transitions.mask import is_name
from wellform.transitions.notation import CLOSE, DecodingStep
from wellform.transitions.positions import Permit
from wellform.transitions.stack import DottedRule, is_well_typed
from wellform.transitions.substitution import Sentence, parse
from wellform.transitions.walk import Walk

_LEAVES = ("Name", "Constant")
_HOLE = "<hole>"


class TreeNotation:
    def __init__(self, signatures: Iterable[str]) -> None:
        """`signatures` is the grammar that a model was trained on, perhaps another Python's."""
        rules = [rule for rule in map(Constructor.parse, signatures) if rule.name not in _LEAVES]
        self._fields = {field.path: field for rule in rules for field in _chosen(rule)}
        self._shared = {
            f"<{rule.name}>"
            for rule in rules
            if rule.name in GRAMMAR and _chosen(rule) == _chosen(GRAMMAR[rule.name])
        }
        self.places = list(self._fields)
        self.reserved = [CLOSE, _HOLE, "0", "1", "-1", *(f"<{rule.name}>" for rule in rules)]

    def fitting(self, symbols: Sequence[str]) -> list[list[bool]]:
        kinds = [replace(field, name="", path="") for field in self._fields.values()]
        rows = {kind: [self._fits(kind, symbol) for symbol in symbols] for kind in set(kinds)}
        return [rows[kind] for kind in kinds]

    def steps(self, tree: ast.Module) -> list[DecodingStep] | None:
        steps: list[DecodingStep] = []
        walk = Walk(Permit.FRAGMENT)
        for field, action in _choices(derive(tree)):
            if not (further := walk.after(action)):
                return None
            walk = further
            is_leaf = field.path.partition(".")[0] in _LEAVES
            steps.append(
                DecodingStep(steps.pop().place if is_leaf else field.path, _symbol(field, action))
            )
        return steps

    def draft(self, sentence: Sentence, permits: Permit) -> "TreeDraft":
        return TreeDraft(sentence, Walk(permits))

    def _fits(self, field: Field, symbol: str) -> bool:
        if symbol == _HOLE:
            return field.starred and field.optional
        if symbol.startswith("<"):
            is_known = symbol == CLOSE or symbol in self._shared
            return is_known and is_well_typed(field, _structural(symbol))
        if field.type == "identifier":
            return _constant(symbol) is None
        return field.type == "expr" or (field.type == "int" and symbol.lstrip("-").isdecimal())


@dataclass(frozen=True)
class TreeDraft:
    sentence: Sentence
    walk: Walk

    @property
    def place(self) -> str | None:
        return self.walk.state.field.path if isinstance(self.walk.state, DottedRule) else None

    @property
    def code(self) -> str:
        assert isinstance(self.walk.state, ast.AST)
        return ast.unparse(ast.fix_missing_locations(self.walk.state))

    def after(self, symbol: str) -> "TreeDraft | None":
        assert isinstance(self.walk.state, DottedRule)
        walk: Walk | None = self.walk
        for action in (actions := self._actions(self.walk.state.field, symbol)):
            walk = walk and walk.after(action)
        return TreeDraft(self.sentence, walk) if walk and actions else None

    def _actions(self, field: Field, symbol: str) -> list[Action]:
        if symbol.startswith("<"):
            return [] if symbol[1:-1] in _LEAVES else [_structural(symbol)]
        quotations, constant = self.sentence.quotations, _constant(symbol)
        if field.type == "identifier":
            return [Generate(quotations[symbol].text if symbol in quotations else symbol)]
        if field.type in PRIMITIVES:
            return [Generate(-1 if symbol == "-1" else constant and constant.value)]
        leaf: ast.expr | None = constant
        if symbol in quotations:
            leaf = quotations[symbol].expression
        elif is_name(symbol):
            leaf = ast.Name(symbol, ast.Load())
        elif constant and isinstance(constant.value, str) and constant.value in quotations:
            leaf = ast.Constant(quotations[constant.value].text)
        return [action for _, action in _choices(derivation(field, leaf))] if leaf else []


def _chosen(rule: Constructor) -> list[Field]:
    return [field for field in rule.fields if field.name not in IMPLIED]


def _choices(actions: Iterable[tuple[Field, Action]]) -> list[tuple[Field, Action]]:
    # An implied field that is filled all the same, as with type parameters, fails the mask later.
    return [(field, action) for field, action in actions if field.name not in IMPLIED]


def _symbol(field: Field, action: Action) -> str:
    match action:
        case Predict(name):
            return f"<{name}>"
        case Generate(value) if field.type == "identifier":
            return str(value)
        case Generate(value) if field.type in PRIMITIVES:
            return ast.unparse(ast.Constant(value))  # type: ignore[arg-type]
        case Generate():
            return _HOLE
    return CLOSE


def _structural(symbol: str) -> Action:
    if symbol == CLOSE:
        return Close()
    return Generate(None) if symbol == _HOLE else Predict(symbol[1:-1])


@lru_cache(maxsize=1 << 14)
def _constant(symbol: str) -> ast.Constant | None:
    match parse(symbol):
        case ast.Module(body=[ast.Expr(ast.Constant() as constant)]):
            return constant
    return None
