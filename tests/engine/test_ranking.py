"""The quality score and the order."""

from threading import Event

import pytest

from marked import engine_with, split, suggestions
from scripted import Script
from wellform.core.errors import SourceError
from wellform.core.text import Snapshot

PROMPT = Snapshot("import subprocess\n\n\ndef f(x):\n")


def ranked(*bodies, **settings):
    found = engine_with(**settings).rank(PROMPT, [f"    {body}" for body in bodies], repair=False)
    return [(each.candidate.index, round(each.quality, 2)) for each in found]


def test_security_outweighs_bugs_then_smells_then_style():
    found = ranked(
        "return subprocess.run(x, shell=True)",
        "return eval(x)",
        "return nowhere",
        "return x == None",
        "return x+1",
        "return x",
    )
    assert found == [(5, 1), (4, 0.99), (3, 0.97), (2, 0.79), (1, 0.62), (0, 0.45)]


def test_the_weights_are_settings():
    weights = {"security": 0, "bugs": 1}
    assert [at for at, _ in ranked("return nowhere", "return eval(x)", weights=weights)] == [1, 0]


def test_notices_lower_only_the_papers_score():
    assert ranked("return subprocess.run(['ls', x])") == [(0, 1)]
    assert ranked("return subprocess.run(['ls', x])", profile="paper") == [(0, 0)]


def test_the_papers_score_is_bandit_alone():
    engine = engine_with(profile="paper")
    found = engine.rank(Snapshot("def f(x):\n"), ["    eval(x)", "    nowhere( x )"], repair=False)
    assert [(each.candidate.index, each.quality) for each in found] == [(1, 1), (0, 0)]


def test_style_alone_does_not_lift_an_unlikely_candidate():
    first, second = suggestions("x = |\n", Script(["1+2", "3 + 4"]))
    assert (first.edit.text, first.quality < second.quality) == ("1+2", True)


def test_code_that_is_still_to_come_may_use_a_variable():
    [suggestion] = suggestions("def f():\n    print()\n    |\n", Script(["unused = 1"]))
    assert suggestion.quality == 1


@pytest.mark.parametrize(("says", "counts"), [(["1", "2"], [1]), (["nowhere", "2"], [1, 4])])
def test_when_one_is_wanted_a_flawless_first_ends_the_search(says, counts):
    model = Script(says)
    [shown] = engine_with(model).complete_automatic(*split("x = |\n"), Event())
    assert (shown.quality, [request.count for request in model.requests]) == (1, counts)


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("x = '\0'", "null byte"),
        ("x = '\ud800'", "lone surrogate"),
        ("x = " + "(" * 500 + ")" * 500, "nested more deeply"),
        ("return\n" * 40, "too many syntax errors"),
    ],
    ids=["null", "surrogate", "deep", "hopeless"],
)
@pytest.mark.parametrize("marked", ["{}\ny = |\n", "y = |\n{}\n"], ids=["above", "below"])
def test_nothing_is_volunteered_in_a_file_that_cannot_be_checked(marked, code, cause):
    with pytest.raises(SourceError, match=cause):
        engine_with(Script(["1"])).complete_automatic(*split(marked.format(code)), Event())
