import ast

import pytest
from test_transitions import build

from wellform.transitions.actions import Close, Generate, Predict
from wellform.transitions.grammar import SIGNATURES
from wellform.transitions.positions import Permit, permits_within
from wellform.transitions.substitution import Sentence
from wellform.transitions.token_notation import TokenNotation
from wellform.transitions.tree_notation import TreeNotation

TREES = TreeNotation(SIGNATURES)


def written(symbols, intent="", permits=Permit.MODULE, notation=TREES):
    """The code that `symbols` spell, or the first of them that the mask refuses."""
    draft = notation.draft(Sentence.of(intent), permits)
    for symbol in symbols:
        if not (draft := draft.after(symbol)):
            return f"refused {symbol}"
    assert draft.place is None
    return draft.code


def symbols_of(intent, code, notation=TREES):
    return [step.symbol for step in notation.steps(Sentence.of(intent).abstracted(ast.parse(code)))]


@pytest.mark.parametrize(
    ("intent", "words"),
    [
        (
            "put `[a, b]` and `x` into `done`, after `x`",
            "put lst_0 and var_0 into var_1 , after var_0",
        ),
        ("""don't split "it's" on 'a b'""", "don ' t split var_0 on var_1"),
        ("add `y` to var_0", "add var_0 to var_1"),
        ("an odd ` and 1.5", "an odd ` and 1.5"),
    ],
)
def test_quotations_become_placeholders(intent, words):
    assert Sentence.of(intent).words == tuple(words.split())


@pytest.mark.parametrize("notation", [TREES, TokenNotation()])
@pytest.mark.parametrize(
    ("intent", "code", "hidden"),
    [
        ("make `done` from `[a, b]`", "done = [(el, 1) for el in [a, b]]", "done a b"),
        ("double `a + b`", "(a + b) * 2", "a b"),
        ("set `self.size` to 'size'", "self.size = 'size'", "self size 'size'"),
        (r"strip '\n' from `s`", r"s.strip('\n')", r"s '\n'"),
        (r"find '\bx\d' in `s`", r"re.findall('\\bx\\d', s)", r"'\\bx\\d'"),
        ("column `a` of `df` with `axis` '1'", "df['a'].sum(axis=1)", "df 'a' axis 1"),
        ("import `os.path` as `p`", "import os.path as p", "os.path os p"),
        ("decode b'ab'", "b'ab'.decode()", "b'ab'"),
        ("merge `d`", "for x in d:\n    y = {**d, 1: lambda *, k: None}", "d"),
    ],
)
def test_what_was_quoted_is_put_back(notation, intent, code, hidden):
    symbols = symbols_of(intent, code, notation)
    assert not set(hidden.split()) & set(symbols)
    assert written(symbols, intent, notation=notation) == code


def test_restoring_is_not_text_replacement():
    symbols = symbols_of("call `f` on 'x'", "f('x', 'var_1 is text', var_10)")
    assert written(symbols, """call `a or b` on "it's" """) == (
        """(a or b)("it's", 'var_1 is text', var_10)"""
    )


@pytest.mark.parametrize(
    ("symbols", "intent"),
    [
        ("<Assign> 1", ""),
        ("<Assign> <Call>", ""),
        ("<Assign> var_0", "set `f(x)`"),
        ("<Assign> <Tuple> <Starred> a <Starred>", ""),
        ("<Expr> class", ""),
        ("<Expr> var_0", "say 'hello world'"),
        ("<Expr> var_0", "say `(yield)`"),
        ("<Expr> <Attribute> a var_0", "get `not a name`"),
        ("<Expr> <Starred>", ""),
        ("<If> x <close>", ""),
        ("<close>", ""),
        ("<Return>", ""),
        ("<While> x <Expr> <Lambda> <arguments> <close> <arg> a <close> <arg> var_0", "`a`"),
        ("<Expr> <Dict> 1 <close> <close>", ""),
        ("<Expr> <Compare> a <Lt> <close> b c", ""),
    ],
)
def test_the_mask_refuses_the_last_symbol(symbols, intent):
    *start, last = symbols.split()
    draft = TREES.draft(Sentence.of(intent), Permit.MODULE)
    for symbol in start:
        draft = draft.after(symbol)
    assert draft.after(last) is None


def test_blocks_grant_statements():
    assert written(["<Break>", "<close>"], permits=permits_within(["def", "for", "if"])) == "break"
    assert written(["<Break>"], permits=permits_within(["for", "def"])) == "refused <Break>"


@pytest.mark.parametrize("code", ["match x:\n case 1: pass", "x = [" + "1, " * 300 + "]"])
def test_what_the_mask_cannot_write_has_no_steps(code):
    assert TREES.steps(ast.parse(code)) is None


def test_another_pythons_grammar_loses_only_the_rules_that_differ():
    other = [s.replace("expr? msg", "expr? msg, expr? hint") for s in SIGNATURES]
    other = [
        s.replace("string? type_comment", "string? type_comment, type_param* type_params")
        for s in other
    ]
    notation = TreeNotation([*other, "stmt = Goto(identifier label)"])
    fitting = notation.fitting(["<Assign>", "<Assert>", "<Goto>"])
    assert fitting[notation.places.index("Module.body")] == [True, False, False]


@pytest.mark.parametrize("actions", [[Predict("Name")], [Generate(1)], [Close()], [Close()] * 3])
def test_a_bad_derivation_is_an_error(actions):
    with pytest.raises(ValueError, match=r"does not allow|ends before"):
        build(actions)
