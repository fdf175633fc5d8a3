"""Names that do not exist lower a suggestion's score, and keep it from being shown unasked."""

from threading import Event

import pytest

from marked import engine_with, split, suggestions
from scripted import Script
from wellform.core.text import Snapshot
from wellform.engine.pipeline import Silence

POINT = "class Point:\n    def __init__(self):\n        self.x = 0\n\n"
PADDING = "".join(f"    def far_{n}(self):\n        return {n}\n\n" for n in range(300))


def invented(marked, says, path=None):
    snapshot, offset = split(marked)
    engine = engine_with(Script([says]), repair_threshold=0)
    [only] = engine.complete(Snapshot(snapshot.text, path), offset, Event())
    return [finding.message for finding in only.findings if finding.invented]


@pytest.mark.parametrize(
    ("marked", "says", "message"),
    [
        ("print(|)\n", "nowhere)", "Undefined name `nowhere`"),
        ("import json\nx = |\n", "json.parse('1')", "`json` has no attribute `parse`"),
        ("import json\nx = json.pa|\n", "rse('1')", "`json` has no attribute `parse`"),
        ("import json  # .parse\n|\n", "json.parse(json.parse)", "`json` has no attribute `parse`"),
        ("import enum\nclass A(enum.|):\n    B = 1\n", "Text", "`enum` has no attribute `Text`"),
        (
            "from typing import Dict\ndef f(d: Dict[str, int]):\n    |\n",
            "d.has_key('a')",
            "`dict` has no attribute `has_key`",
        ),
        ("names = ['é']\n|\n", "names.push('é')", "`list` has no attribute `push`"),
        ("import os\nx = |\n", "os.getcwd().upper().size", "`str` has no attribute `size`"),
        ("import re\nx = |\n", "re.match('a', 'b').text", "`Match` has no attribute `text`"),
        ("from pathlib import Path\nx = |\n", "Path().read()", "`Path` has no attribute `read`"),
        (f"{POINT}    def f(self):\n        |\n", "return self.y", "`Point` has no attribute `y`"),
    ],
)
def test_what_is_known_not_to_exist(marked, says, message):
    assert invented(marked, says) == [message]


@pytest.mark.parametrize(
    ("marked", "says"),
    [
        ("import itertools\nx = |\n", "itertools.pairwise('ab')"),
        ("import os\nx = |\n", "os.path.join('os.nothing')  # os.nothing_else"),
        ("import not_installed\nx = |\n", "not_installed.anything"),
        ("class List:\n    title = ''\ndef f(todo: List):\n    |\n", "todo.title"),
        ("import enum\nclass A(enum.|):\n    B = 1\n", "Enum"),
        ("import sys\nx = |\n", "sys._MEIPASS"),
        ("class AuthMixin:\n    def f(self):\n        |\n", "return self.request"),
        ("import numpy\nx = |\n", "numpy.of_another_version"),
        ("def f(thing=None):\n    |\n", "return thing.anything"),
        ("import argparse\nx = |\n", "argparse.ArgumentParser().parse_args().anything"),
        ("from web import Base\nclass A(Base):\n    def f(self):\n        |\n", "return self.any"),
        ("class A:\n    def __getattr__(self, name): ...\nx = |\n", "A().anything"),
        (f"{POINT}    def f(self):\n        |\n", "self.y = 1"),
        (f"{POINT}{PADDING}    def f(self):\n        |\n", "return self.x.anything"),
        ("async def f() -> str: ...\nx = |\n", "f().close()"),
        ("def f():\n    yield ''\nx = |\n", "f().close()"),
        (f"{POINT}    def up(self): return self\nclass B(Point): z = 1\nx = |\n", "B().up().z"),
        ("def f(x: str):\n    if isinstance(x, Lazy):\n        |\n", "x.evaluate()"),
        ("import json\nx = json.typed_by_the_user(|)\n", "1)"),
    ],
)
def test_what_may_exist(marked, says):
    assert invented(marked, says) == []


def test_the_projects_modules_are_read_and_never_run(tmp_path):
    (tmp_path / "shop.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\ndef price(): ...\n")
    marked, path = "import shop\nx = |\n", tmp_path / "main.py"
    assert invented(marked, "shop.price()", path) == []
    assert invented(marked, "shop.cost()", path) == ["`shop` has no attribute `cost`"]
    assert not (tmp_path / "ran").exists()


def test_a_real_name_comes_first_and_an_invented_one_never_unasked():
    marked, says = "import json\nx = |\n", ["json.parse('1')", "json.loads('1')"]
    assert suggestions(marked, Script(says))[0].edit.text == says[1]
    assert (
        engine_with(Script(says[:1])).complete_automatic(*split(marked), Event()) is Silence.FLAGGED
    )


@pytest.mark.parametrize(
    ("below", "first"),
    [("count += 1", "count = 0"), ("count(1)", "a = 1"), ("os.getcwd()", "a = 1"), ("1", "a = 1")],
)
def test_a_variable_that_the_code_below_lacks_is_defined_first(below, first):
    model = Script(["a = 1", "os = 1", "count = 0"])
    [best] = suggestions(f"def f():\n    |\n    {below}\n", model, candidates=1)
    assert best.edit.text == first
