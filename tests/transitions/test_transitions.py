"""Needs the standard library only. Run it as a script for the long form, on any Python."""

import ast
import random
import sys
import sysconfig
import warnings
from pathlib import Path

from wellform.transitions.actions import Close, Generate, Predict, derive
from wellform.transitions.grammar import GRAMMAR
from wellform.transitions.positions import Permit
from wellform.transitions.stack import DottedRule, is_well_typed, transition
from wellform.transitions.walk import Walk

NAMES = ["a", "b", "é", "match", "_", "class", "None", "__debug__", "__future__", "a.b", "*", "ª"]
TEXTS = ["", "'", '"', "'''\"\"\"", "{", "}", "\\", "\n", "\0", "\ud800", "a b", ">8", "#", "!r"]
VALUES = [None, ..., True, 0, 1, -1, 114, 1.5, -0.0, 1e999, 2j, b"'\n"]
LEAVES = [Generate(value) for value in [*NAMES, *TEXTS, *VALUES]]
PLACES = {
    Permit.MODULE: "",
    Permit.FUNCTION: "def f():\n",
    Permit.COROUTINE: "async def f():\n",
    Permit.FUNCTION | Permit.BREAK: "def f():\n while x:\n",
}


def build(actions, constructor="Module"):
    """Replay a derivation with no mask, and return its tree."""
    state = DottedRule(GRAMMAR[constructor])
    for action in actions:
        if isinstance(state, ast.AST) or not is_well_typed(state.field, action):
            raise ValueError(f"the grammar does not allow {action} here")
        state = transition(state, action)
    if isinstance(state, DottedRule):
        raise ValueError(f"the derivation ends before {state.field.path}")
    return state


def library():
    root = Path(sysconfig.get_path("stdlib"))
    return sorted(path for path in root.rglob("*.py") if "site-packages" not in path.parts)


def round_trip(paths):
    """How many of the modules parse. Each of those must come back as it was."""
    count = 0
    for path in paths:
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(path.read_bytes())
        except (SyntaxError, ValueError):
            continue
        assert ast.dump(build(action for _, action in derive(tree))) == ast.dump(tree), path
        count += 1
    return count


def random_walk(seed):
    """Tries actions of the right type at random, with a taste of its own for each kind."""
    chance = random.Random(seed)
    permits, budget = chance.choice(list(PLACES)), chance.choice([2, 5, 12, 30, 80, 256])
    taste = {name: chance.random() ** 6 + 1e-6 for name in GRAMMAR}
    walk, eagerness = Walk(permits, budget), chance.random()
    for _ in range(budget):
        rules = [name for name, rule in GRAMMAR.items() if rule.type == walk.state.field.type]
        rules.sort(key=lambda name: chance.expovariate(taste[name]))
        actions = [*map(Predict, rules), *chance.sample(LEAVES, len(LEAVES))]
        actions.insert(0 if chance.random() < eagerness else len(actions), Close())
        actions += (Generate(f"fresh{number}") for number in range(budget // 3 + 1))
        walk = next(filter(None, map(walk.after, actions)), None)
        assert walk, f"seed {seed} met a dead end"
        if not isinstance(walk.state, DottedRule):
            return permits, walk.state
    raise AssertionError(f"seed {seed} outran its budget")


def compiled_walks(seeds):
    """The constructors that the walks used."""
    used = set()
    for seed in seeds:
        permits, tree = random_walk(seed)
        whole = ast.parse(PLACES[permits] + "  pass" * bool(PLACES[permits]))
        innermost = whole
        for _ in range(PLACES[permits].count("\n")):
            innermost = innermost.body[0]
        innermost.body = tree.body
        code = ast.unparse(ast.fix_missing_locations(whole))
        assert tree.body
        with warnings.catch_warnings(action="ignore"):
            compile(code, f"seed {seed}", "exec", dont_inherit=True)
        used |= {type(node).__name__ for node in ast.walk(tree)}
    return used


def test_the_papers_example():
    tree = ast.parse("[7 + 5, 4]", mode="eval").body
    actions = [action for field, action in derive(tree) if field.name not in ("kind", "ctx")]
    assert actions == [
        *(Predict("BinOp"), Predict("Constant"), Generate(7), Predict("Add")),
        *(Predict("Constant"), Generate(5), Predict("Constant"), Generate(4), Close()),
    ]


def test_library_modules_come_back_exactly():
    assert round_trip(random.Random(5).sample(library(), 25)) >= 20


def test_holes_and_deep_trees_come_back():
    holes = ast.parse("def f(*, a, b=None):\n    return {**a, None: u'x'}")
    assert ast.dump(build(action for _, action in derive(holes))) == ast.dump(holes)
    deep = ast.Constant(0)
    for _ in range(5000):
        deep = ast.UnaryOp(ast.USub(), deep)
    actions = [action for _, action in derive(deep)]
    assert [action for _, action in derive(build(actions, "UnaryOp"))] == actions


def test_any_walk_compiles_within_its_budget():
    used = compiled_walks(range(400))
    assert used >= {"Try", "Lambda", "FormattedValue", "Starred", "Await", "Break", "NamedExpr"}


if __name__ == "__main__":
    print(sys.version.split()[0], len(compiled_walks(range(int(sys.argv[1])))), "constructors")
    print(round_trip(library()), "modules")
