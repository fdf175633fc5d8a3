from threading import Event
from types import SimpleNamespace

import pytest

from marked import split
from scripted import Script
from wellform.app import engine
from wellform.core.candidates import Candidate
from wellform.core.protocols import Request
from wellform.engine.merging import merged
from wellform.settings import Settings

REQUEST = Request("# sort the rows\nrows = ", "", None, 4, 96, 768, Event())


def order(written, translated, likelihoods):
    model = SimpleNamespace(
        generate=lambda request: list(map(Candidate, written)),
        log_likelihoods=lambda request, texts: [likelihoods[text] for text in texts],
    )
    return [each.text for each in merged(model, REQUEST, list(map(Candidate, translated)))]


def test_agreement_settles_a_close_call():
    likelihoods = {"a": -9, "max(a)": -2, "sorted(a)": -3}
    merged_order = order(["a", "max(a)", "sorted(a)", ""], ["sorted(a)"], likelihoods)
    assert merged_order == ["a", "sorted(a)", "max(a)"]


def test_the_tree_model_answers_where_the_language_model_does_not():
    assert order([""], ["sorted(a)"], {"sorted(a)": -3}) == ["sorted(a)"]


def test_a_translation_that_the_language_model_finds_absurd_comes_last():
    likelihoods = {"a": -1, "max(a)": -2, "a.max(a)": -15}
    assert order(["a", "max(a)"], ["a.max(a)"], likelihoods)[-1] == "a.max(a)"


def test_likelihoods_do_not_depend_on_their_company(small_model):
    texts = ["sorted(rows)", "sorted(rows, key=len)", "sorted(rows", "class sorted rows"]
    together = small_model.log_likelihoods(REQUEST, texts)
    apart = [small_model.log_likelihoods(REQUEST, [text])[0] for text in texts]
    assert together == pytest.approx(apart, abs=0.5)
    assert together[0] > max(together[2:]) + 3


def test_a_model_that_would_go_on_commenting_still_answers_before_the_tree_model():
    model = Script(["# and so on" * 40, "size = len(rows)"])
    tree = SimpleNamespace(translate=lambda intent, stop: [Candidate("max(rows)")])
    model.log_likelihoods = lambda request, texts: [-1.0] * len(texts)
    wired = engine(Settings(candidates=1), lambda: model, lambda: tree)
    [best] = wired.complete(*split("rows = []\n# get the length of rows\n|\n"), Event())
    assert best.edit.text == "size = len(rows)"
