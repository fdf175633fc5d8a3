"""What may be written at a cursor, and where the writing ends."""

import random
from dataclasses import replace
from itertools import islice
from threading import Event

import numpy as np
import pytest

from marked import completed, engine_with, site
from scripted import FakeRuntime, Script
from wellform.core.protocols import Done, Verdict
from wellform.core.text import apply_edits
from wellform.evaluation.cursors import library_files, sample
from wellform.models.lm.generator import LanguageModel
from wellform.python.language import Python
from wellform.python.syntax.grammar import syntax_error


@pytest.mark.parametrize(
    ("marked", "says", "result"),
    [
        ("x = |\n", "1\ny = 2", "x = 1\n"),
        ("x = |\n", "[\n    1,\n]\ny = 2", "x = [\n    1,\n]\n"),
        ("f = abs\nf(|, 2)\n", "1, 2)", "f = abs\nf(1, 2)\n"),
        ("if |:\n    pass\n", "1 > 2:\n    x = 1", "if 1 > 2:\n    pass\n"),
        ("if len(|)\n", "[]):\n    pass", "if len([]):\n"),
        ("for |\n", "a in []:\n    print(a)", "for a in []:\n"),
        ("def f():|\n", "\n    a = 1\n    return a\nx = 1", "def f():\n    a = 1\n    return a\n"),
        (
            'class A:\n    def f(self):\n        """Doc."""\n        |\n',
            "return 1\n\n    def g(self): pass",
            'class A:\n    def f(self):\n        """Doc."""\n        return 1\n',
        ),
    ],
)
def test_a_statement_is_finished_and_a_block_is_written(marked, says, result):
    assert completed(marked, Script([says])) == [result]


@pytest.mark.parametrize(
    ("marked", "first_choice", "second_choice"),
    [
        ("x = |\n", "= 1", "2"),
        ("x = |\n", "(1]", "(1)"),
        ("x = |\n", "1 +", "1"),
        ("|\n", "return 1", "print(1)"),
        ("def f():\n    x = 1\n    |\n", "break", "return x"),
        ("print(|)\n", "1  # one", "2"),
        ("def f():\n    x = 1\n    |\n", "# the rest\n\nclass B:", "return x"),
    ],
)
def test_a_token_that_cannot_fit_gives_way_to_the_next(marked, first_choice, second_choice):
    found = completed(marked, Script([first_choice, second_choice]))
    assert marked.replace("|", second_choice) in found
    assert not any(map(syntax_error, found))


def test_out_of_budget_it_goes_back_to_the_last_whole_statement():
    says = "a = 1\n    if a:\n        return [" + "a, " * 40 + "]"
    assert completed("def f():\n    |\n", Script([says]), max_tokens=12) == [
        "def f():\n    a = 1\n"
    ]


def test_with_nothing_that_fits_there_is_no_fallback_to_free_decoding():
    assert completed("x = |\n", Script(["This is prose, not code."])) == []


def test_above_an_indented_body_only_a_header_is_begun():
    constraint = site("|\n    print(1)\n").constraint(insist=True)
    assert [constraint.judge(text) for text in ("i", "if x", "pr")] == [
        Verdict.OPEN,
        Verdict.OPEN,
        Verdict.DEAD,
    ]


def test_an_automatic_request_may_find_the_statement_finished():
    assert site("x = 1|\n").constraint(insist=False).judge("\n") == Done("")
    assert site("x = 1|\n").constraint(insist=True).judge("\n") is Verdict.OPEN


def test_every_token_prefix_of_library_code_is_accepted(small_model):
    """The real continuation is never refused, and what is taken of it restores the file."""
    vocabulary = small_model.vocabulary
    for cursor in islice(sample(library_files(), seed=2), 250):
        after = len(cursor.original) - len(cursor.snapshot.text) + cursor.offset
        end = cursor.original.index("\n", after)
        text = cursor.original[: cursor.offset] + cursor.original[end:]
        place = Python().cursor_site(replace(cursor.snapshot, text=text), cursor.offset)
        constraint, truth = place.constraint(insist=True), cursor.original[cursor.offset :]
        tokens = vocabulary.encode(truth[:600])
        for count in range(1, len(tokens)):
            written = vocabulary.decode(tokens[:count])
            verdict = constraint.judge(written)
            assert verdict is not Verdict.DEAD, (place.around.typed, written)
            if isinstance(verdict, Done):
                assert truth.startswith(verdict.text)
                break


def test_a_model_with_random_logits_never_breaks_the_file(small_model):
    vocabulary, rng, noise = small_model.vocabulary, random.Random(3), np.random.default_rng(3)
    # Lifting the tokens that code is made of gets a babbler to the end of a statement.
    structure = [vocabulary.encode(piece)[0] for piece in [*"\n()[]{}:,.=#'\"\\ 1x", "\n   "]]

    def babble(_):
        logits = noise.standard_normal(vocabulary.size, np.float32)
        logits[rng.sample([*structure, vocabulary.separator], 8)] += 4.5
        return logits

    model = LanguageModel(FakeRuntime(babble), vocabulary)
    model.runtime.positions = 999
    engine = engine_with(model, max_tokens=16, context_tokens=32, repair_threshold=0)
    offered = 0
    for cursor in islice(sample(library_files()[:1] + library_files()[4:7], seed=3), 50):
        for suggestion in engine.complete(cursor.snapshot, cursor.offset, Event()):
            text = apply_edits(cursor.snapshot.text, suggestion.edits)
            error = syntax_error(text)
            # A suggestion may end on a header whose body is still to come.
            assert not error or "expected an indented block" in error.msg, suggestion.edit
            offered += 1
    assert offered > 20


def test_no_jump_is_written_above_code_that_it_would_cut_off():
    says = ["return a", "a += 1"]
    assert completed("def f(a):\n    |\n    print(a)\n", Script(says)) == [
        "def f(a):\n    a += 1\n    print(a)\n"
    ]
    assert len(completed("def f(a):\n    if a:\n        |\n    print(a)\n", Script(says))) == 2
    assert completed("def f(a):\n    return |\n    print(a)\n", Script(["a"]))


def test_an_empty_line_in_a_block_is_filled_rather_than_skipped():
    marked = "if True:\n    a = 1\n|\n    print(a)\n"
    assert completed(marked, Script(["\n    a = 2", "    a = 3"])) == [
        marked.replace("|", "    a = 3")
    ]
