"""A model that cannot see the block below may ramble instead of writing its header."""

import pytest

from marked import site, suggestions
from scripted import Script


def offered(marked, indent):
    model = Script([f"{indent}# {'so on ' * 200}", f"{indent}if a:", "if a:"])
    return [each.edit.text for each in suggestions(marked, model, candidates=1)]


@pytest.mark.parametrize(
    ("marked", "indent"),
    [
        ("def f(a):\n    b = a\n    |\n        return 1\n", ""),
        ("def f(a):\n    b = a\n|\n        return 1\n", "    "),
        ("def f(a):\n  b = a\n|\n    return b\n", "  "),
    ],
)
def test_a_block_that_lacks_its_header_is_offered_one(marked, indent):
    assert offered(marked, indent) == [f"{indent}if a:"]


def test_a_block_that_has_one_is_not_cut_in_two():
    assert not site("a = 1\ndef f():\n    print(a)\n|\n    print(a)\n").header_openings()


@pytest.mark.parametrize("first_thought", ["    b = a", "    # TODO\n    pass"])
def test_a_model_whose_first_thought_is_dropped_is_asked_for_another(first_thought):
    model = Script([first_thought, "    a += 1"])
    [only] = suggestions("def f(a):\n    print(a)\n|\n    b = a\n", model, candidates=1)
    assert only.edit.text == "    a += 1"
