import pytest

from wellform.core.candidates import Candidate
from wellform.core.comment_requests import Intent
from wellform.core.text import Snapshot
from wellform.python.language import Python


def comment_at(marked):
    before, after = marked.split("|")
    return Python().cursor_site(Snapshot(before + after), len(before)).comment_request


@pytest.mark.parametrize(
    ("marked", "sentence"),
    [
        ("rows = []\n# sort rows by size\n|", "sort `rows` by size"),
        ("def f(rows):\n    # sort rows\n    # by size\n    |", "sort `rows` by size"),
        ("def f(rows): pass\ndef g():\n    x = 1\n    # sort rows\n    |", "sort rows"),
        ("def f(rows):\n    x = 1\n# sort rows\n|", "sort rows"),
        ("class C:\n  def f(self):\n    # clear self.rows.\n    |", "clear `self.rows`."),
        ("import time\n# get the current time\n|", "get the current time"),
        ("count = a = 0\n# count a copy of a\n|", "count a copy of `a`"),
        ("s = ''\n# split s on ' s ' if it's `s`\n|", "split `s` on ' s ' if it's `s`"),
        ("# TODO: open my_file as rawText\n|", "open `my_file` as `rawText`"),
        ("#!/usr/bin/python\n# say hello\n|", "say hello"),
        ("x = 1\n# double x\ny = |", "double `x`"),
    ],
)
def test_the_sentence_above(marked, sentence):
    assert comment_at(marked).intent.sentence == sentence


@pytest.mark.parametrize(
    "marked",
    [
        "# sort the rows\n\n|",
        "# sort the |rows\n",
        "x = 1  # sort the rows\n|",
        "# sort the rows\nx = 1\n|",
        "# sort the rows\n|x = 1",
        "x = '''\n# sort the rows\n|'''",
        "x = [\n    # the first row\n    |\n]",
        "# rows = sorted(rows)\n|",
        "# ---------\n|",
        "# type: ignore this\n|",
        "# one line\n# of a\n# long licence\n# at the top\n|",
    ],
)
def test_what_asks_for_nothing(marked):
    assert comment_at(marked) is None


def test_the_open_blocks_are_known():
    marked = "def f():\n  for x in y:\n    if x:\n      g()\n    # stop here\n    |"
    assert comment_at(marked).intent == Intent("stop here", ("def", "for"))


@pytest.mark.parametrize(
    ("typed", "code", "text"),
    [
        ("\t", "for x in y:\n    f(x)", "for x in y:\n\t    f(x)"),
        ("\treturn ", "print(len(y))", "len(y)"),
        ("\ttotal =", "n = sum(y)", " sum(y)"),
        ("\tsor", "sorted(y)", "ted(y)"),
        ("\tsor", "y.sort()", None),
        ("\treturn ", "del y", None),
    ],
)
def test_a_statement_is_fitted_to_what_is_typed(typed, code, text):
    fitted = comment_at(f"def f(y):\n\t# do it\n{typed}|").fitted(Candidate(code))
    assert (fitted and fitted.text) == text


@pytest.mark.parametrize(
    ("marked", "imports"),
    [
        ("# make a numpy array\n|", ("import numpy as np",)),
        ("import numpy as np\n# make a numpy array\n|", ()),
        ("# make an array\n|", ()),
    ],
)
def test_a_library_is_imported_only_if_it_is_asked_for(marked, imports):
    assert comment_at(marked).fitted(Candidate("np.zeros(3)")).imports == imports
