"""Of the names that exist, the decoder writes those that make sense, and uses them as they are."""

from threading import Event

import pytest

from flows import write
from scripted import Script
from wellform.app import engine
from wellform.core.text import Snapshot
from wellform.python.language import Python
from wellform.settings import Settings

PENS = """
    class Clock:
        def __call__(self): ...
    class Pen:
        limit = -1.5
        def __init__(self, width: int):
            self.square_metres = 0
            self.keeper_id = ""
            self.is_open = False
            self.width = width
            self.on_full = None
            self.clock = Clock()
        @property
        def animals(self) -> list: ...
        def grow(self):
            self.square_metres += 1
"""
USER = "def f(pen: Pen):\n    "
SUBCLASS = "class Hutch(Pen):\n    def is_small(self):\n        "


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    write(folder := tmp_path_factory.mktemp("zoo"), {"pens.py": PENS, "pyproject.toml": ""})

    def place(marked):
        text = f"import math\nfrom pens import Pen\nfrom elsewhere import Model\n{marked}\n"
        return Snapshot(text.replace("|", ""), folder / "main.py"), text.index("|")

    return place


@pytest.mark.parametrize(
    ("marked", "barred", "allowed"),
    [
        (USER + "return pen.|", "square_metres()", "square_metres"),
        (USER + "return pen.square_metres|", "()", ".bit_length()"),
        (USER + "return |", "str(pen.keeper_id())", "str(pen.on_full())"),
        (USER + "return pen.|", "is_open()", "clock()"),
        (USER + "return pen.|", "animals()", "grow()"),
        (USER + "return pen.|", "width()", "width"),
        (USER + "return Pen.|", "limit()", "limit"),
        (USER + "pen.is_open()\n    return pen.|", "width()", "is_open()"),
        ("x = math.|", "pi()", "floor(1)"),
        ("count = 0\nx = |", "count()", "lambda count: count()"),
        ("fresh = Pen(1)\nx = fresh.|", "__dict__", "width"),
        ("fresh = Pen(1)\nx = fresh.|", "__class__.__name__", "width"),
        ("fresh = Pen(1)\nx = fresh._|", "_name__", "_dict__"),
        ("fresh = Pen(1)\nfresh.__dict__\nx = fresh.|", "__init__", "__dict__"),
        ("x = Pen.|", "__dict__", "__name__"),
        ("class A:\n    def __repr__(self):\n        return self.|", "__name__", "__class__"),
        (USER + "pen.|", "s = 0", "square_metres = 0"),
        (USER + "pen.| = 1", "s", "width"),
        (USER + "pen.s|", " = 0", "quare_metres = 0"),
        (SUBCLASS + "self.|", "w = 0", "width = 0"),
        (SUBCLASS + "return self.|", "is_small", "is_open"),
        (SUBCLASS + "return not self.|", "is_small()", "width"),
        (SUBCLASS + "if self.|", "is_small():", "width or self.is_small():"),
        (SUBCLASS + "later(self.|)", "is_small()", "is_small"),
        ("class A(Model):\n    def save(self):\n        self.|", "save()", "save_base()"),
        ("def area(pen):\n    return |", "area(pen)", "0 if pen else area(1)"),
    ],
)
def test_what_is_barred_beside_what_is_not(place, marked, barred, allowed):
    names = Python().cursor_site(*place(marked)).names
    assert names.are_invented(barred, is_whole=True)
    starts = (allowed[:end] for end in range(1, len(allowed) + 1))
    assert not any(names.are_invented(each, is_whole=each == allowed) for each in starts)


@pytest.mark.parametrize(
    ("marked", "text"),
    [
        (USER + "pen.note|", "s = 0"),
        (USER + "if callable(pen.is_open):\n        pen.|", "is_open()"),
        (SUBCLASS + "return self.is_s|", "mall()"),
        (SUBCLASS + "if self.width:\n            return self.|", "is_small()"),
        ("def count(n):\n    if not n:\n        return 0\n    return |", "count(n - 1)"),
        ("def dumps(x):\n    from json import dumps\n    return |", "dumps(x)"),
        ("class A:\n    def open(self):\n        return |", "open(self)"),
        ("class A:\n    @x.setter\n    def x(self, new):\n        old = self.|", "x"),
    ],
)
def test_what_the_code_or_the_user_calls_for_is_allowed(place, marked, text):
    assert not Python().cursor_site(*place(marked)).names.are_invented(text, is_whole=True)


def test_a_call_of_data_from_a_model_that_is_not_steered_is_ranked_last(place):
    wired = engine(Settings(), lambda: Script(["width()", "width"], raw=True))
    first, last = wired.complete(*place(USER + "return pen.|"), Event())
    assert (first.edit.text, last.findings[0].message) == (
        "width",
        "`pen.width`: it is not callable",
    )


def test_a_model_that_thinks_of_no_member_is_started_on_each(place):
    class Stubborn(Script):
        def generate(self, request):
            self.says = [f"{request.lead or 's'} = 1"]
            return super().generate(request)

    box = "class Box:\n    def __init__(self):\n        self.size = self.count = 0\nbox = Box()\n"
    found = engine(Settings(), Stubborn).complete(*place(box + "box.|"), Event())
    assert [each.edit.text for each in found] == ["count = 1", "size = 1"]
