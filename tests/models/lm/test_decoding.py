"""The decoding loop: healing, the cache, and stopping."""

from dataclasses import replace
from threading import Event

import numpy as np
import pytest

from marked import completed, request, suggestions
from scripted import FakeRuntime, Script, byte_tokenizer
from wellform.core.errors import StoppedError
from wellform.models.lm.generator import LanguageModel
from wellform.models.lm.prompt import Prompt
from wellform.models.lm.vocabulary import Vocabulary

FILE = "import os\n\n\ndef home():\n    return os.path.expanduser('~')\n\n\n"


def ones():
    """A model that writes `1` and stops."""
    vocabulary = Vocabulary(byte_tokenizer())
    [one] = vocabulary.encode("1")

    def predict(row):
        return np.eye(vocabulary.size)[vocabulary.separator if row[-1] == one else one] * 9

    return LanguageModel(FakeRuntime(predict), vocabulary)


def test_the_last_word_is_written_again_as_the_model_knows_it(small_model):
    vocabulary = small_model.vocabulary
    prompt = Prompt.of(vocabulary, "x = os.pa", "", 99)
    assert vocabulary.decode(prompt.taken_back) == "pa"
    assert vocabulary.token("path") in prompt.choices([])
    assert prompt.text_of(vocabulary.encode("path")) == "th"


def test_a_marker_in_the_users_file_is_text(small_model):
    assert small_model.vocabulary.stops.isdisjoint(small_model.vocabulary.encode("'<|endoftext|>'"))


def test_typing_on_reads_only_what_is_new_and_candidates_share_the_prompt():
    model = ones()
    model.generate(request(FILE + "x = |", count=4))
    assert model.runtime.tokens_read < len(FILE) + 20
    model.runtime.tokens_read = 0
    assert model.generate(request(FILE + "x = 2 + |"))[0].text == "1"
    assert model.runtime.tokens_read < 10


def test_a_stopped_request_keeps_what_it_has_read():
    model, stopped = ones(), request(FILE * 4 + "x = |")
    forward = model.runtime.forward

    def stop_halfway(tokens, start, last):
        if start > 2 * len(FILE):
            stopped.stop.set()
        return forward(tokens, start, last)

    model.runtime.forward = stop_halfway
    with pytest.raises(StoppedError):
        model.generate(stopped)
    model.runtime.forward, model.runtime.tokens_read = forward, 0
    assert model.generate(replace(stopped, stop=Event()))[0].text == "1"
    assert model.runtime.tokens_read < 2.5 * len(FILE)


def test_a_file_with_tabs_gets_what_one_with_spaces_does(small_model):
    marked = "class A:\n    def __init__(self, x, y):\n        self.x = x\n        |\n"
    assert completed(marked, small_model)[0].endswith("        self.y = y\n")
    block = marked.replace("|", "self.y = y\n\n    def is_positive(self):|")
    for text in (marked, block):
        spaced = completed(text, small_model, max_tokens=24)
        tabbed = completed(text.replace("    ", "\t"), small_model, max_tokens=24)
        assert tabbed[0] == spaced[0].replace("    ", "\t")


def test_the_cache_never_changes_a_result(small_model):
    def texts(marked):
        return [each.edit.text for each in suggestions(marked, small_model, max_tokens=12)]

    texts("import sys\nprint(|)\n")
    cold = texts(FILE + "cwd = os.|\n")
    texts(FILE + "def exists(path):\n    |\n")
    assert texts(FILE + "cwd = os.|\n") == cold
    assert cold[0] == "getcwd()"


def test_writing_stops_as_soon_as_the_model_is_unsure():
    vocabulary = Vocabulary(byte_tokenizer())
    model = LanguageModel(FakeRuntime(lambda _: np.zeros(vocabulary.size)), vocabulary)
    assert model.generate(replace(request("x = |"), confidence=0.3)) == []
    assert model.runtime.passes <= 2


def test_an_unsure_block_keeps_the_statements_that_were_sure():
    says = [f"a = 1\n    return {n}" for n in range(4)]
    wanted = replace(request("def f():\n    |"), confidence=0.9)
    assert [each.text for each in Script(says).generate(wanted)] == ["a = 1"]


def test_a_model_that_goes_round_in_circles_is_stopped():
    body = "a = 1" + "\n    print(a)" * 9
    assert completed("def f():\n    |", Script([body])) == ["def f():\n    a = 1\n    print(a)"]
    lists = [f"[{'0, ' * count}]" for count in (30, 4)]
    assert completed("x = |", Script(lists)) == [f"x = {lists[1]}"]


def test_the_code_below_chooses_among_the_candidates(small_model):
    marked = "def total(numbers):\n    {} = 0\n    for number in numbers:\n        {} += number\n"
    for name in ("total", "result"):
        assert completed(marked.format("|", name).replace("| = 0", "|"), small_model, candidates=8)[
            0
        ] == marked.format(name, name)


def test_the_code_below_is_read_only_while_the_race_is_open():
    vocabulary = Vocabulary(byte_tokenizer())
    below, digits = "\n    y = x + x + x + x + x + x + x + x + x + x", vocabulary.encode("12")

    def race(surprise):
        """The model prefers `1`, after which it is surprised by the `y` below."""

        def predict(row):
            logits, text = np.zeros(vocabulary.size), vocabulary.decode(row)
            if text.endswith("x = "):
                logits[digits] = 21, 20
            elif row[-1] in digits:
                logits[vocabulary.separator] = 20
            elif text.endswith("1\n    "):
                logits[vocabulary.encode("y")] = -surprise
            return logits

        model = LanguageModel(FakeRuntime(predict), vocabulary)
        found = model.generate(replace(request("if a:\n    x = |", count=2), suffix=below))
        return [(each.text, round(each.log_odds)) for each in found], model.runtime.tokens_read

    (none, _), (close, long), (clear, short) = map(race, (0, 3, 9))
    assert none == [("1", 0), ("2", -1)]
    assert close == [("2", 0), ("1", -2)]
    assert clear == [("2", 0), ("1", -8)]
    assert long - short > len(below)


@pytest.mark.parametrize(
    ("below", "is_read"),
    [
        ("\n    return x\n", True),
        ("\n\n    return x\n", True),
        ("\nelse:\n    pass\n", True),
        ("\n\ndef other():\n    pass\n", False),
        ("\n\n\n    y = 2\n", False),
    ],
)
def test_no_pass_is_spent_on_another_definition_below(below, is_read):
    vocabulary = Vocabulary(byte_tokenizer())
    digits = vocabulary.encode("12")

    def predict(row):
        return np.eye(vocabulary.size)[[vocabulary.separator] if row[-1] in digits else digits].sum(
            0
        )

    def passes(suffix):
        model = LanguageModel(FakeRuntime(lambda row: 9 * predict(row)), vocabulary)
        model.generate(replace(request("if a:\n    x = |", count=2), suffix=suffix))
        return model.runtime.passes

    assert (passes(below) > passes("")) == is_read
