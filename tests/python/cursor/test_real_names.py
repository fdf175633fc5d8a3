"""Only attributes, imports and keywords that exist are written, and calls should fit."""

import textwrap
from threading import Event

import pytest

from flows import write
from scripted import Script
from wellform.app import engine
from wellform.core.text import Snapshot
from wellform.python.language import Python
from wellform.settings import Settings

PACKAGES = ".venv/lib/python3.11/site-packages"
FILES = {
    "shop/__init__.py": "from .cart import Cart\nfrom .prices import *\n",
    "shop/prices.py": "RATE = 2\ndef convert(amount): ...\n",
    "shop/broken.py": "def half(x:\n",
    "shop/lazy.py": "def __getattr__(name): ...\n",
    "shop/cart.py": """
        import enum
        from dataclasses import dataclass
        from elsewhere import Model
        @dataclass
        class Line:
            quantity: int
        class Base:
            def clear(self): ...
            async def add(self, item, /, count=1, *, gift): ...
            @classmethod
            def empty_for(cls, user): ...
            @staticmethod
            def note(text, **extra): ...
        class Cart(Base):
            def __init__(self, first: Line):
                self.first = first
                self.lines = []
            @property
            def last(self) -> "Line": ...
        class Size(enum.Enum):
            SMALL = "s"
        class Row(Model): ...
        class Bag:
            def __init__(self, name):
                setattr(self, name, 1)
        def load() -> Cart | None: ...
    """,
    f"{PACKAGES}/plain/__init__.py": "from .core import Client\n",
    f"{PACKAGES}/plain/core.py": "class Client:\n    def send(self): ...\n",
    f"{PACKAGES}/native/__init__.py": "globals().update(made_in_c())\n",
    f"{PACKAGES}/native/__init__.pyi": "def quick() -> None: ...\n",
}
START = "import os, shop, plain, native\nfrom shop import broken, lazy\nfrom shop.cart import *\n"


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    write(folder := tmp_path_factory.mktemp("shop"), FILES)
    return folder / "main.py"


def place(path, marked):
    text = START + textwrap.dedent(marked) + "\n"
    return Snapshot(text.replace("|", ""), path), text.index("|")


def allows(path, marked, text):
    return not Python().cursor_site(*place(path, marked)).names.are_invented(text, is_whole=True)


@pytest.mark.parametrize(
    ("marked", "real"),
    [
        ("shop.|", "Cart"),
        ("shop.|", "convert"),
        ("shop.|", "prices.RATE"),
        ("os.path.|", "join"),
        ("Size.|", "SMALL"),
        ("# see os.py\nos.|", "startfile"),
        ("class A:\n    def f(self, /):\n        self.v = 1\na = A()\na.|", "v"),
        ("q = 1\n(q" + "\n .f(1)" * 300 + ")\nos.|", "getcwd"),
        ("plain.Client.|", "send"),
        ("native.|", "quick"),
        ("from shop.prices import |", "RATE"),
        ("from shop import (Cart,\n    |)", "prices"),
        ("cart = shop.Cart(1)\ncart.|", "clear"),
        ("def f(cart: Cart):\n    return cart.|", "first.quantity"),
        ("def f(cart: Cart):\n    return cart.last.|", "quantity"),
        ("def f():\n    cart = load()\n    print(cart.lines.|)", "append"),
        ("def f():\n    cart = load()\n    if cart.|\n        pass", "lines"),
        ("class Big(Cart):\n    def f(self):\n        self.|", "clear"),
        ("def f(cart: 'shop.Cart'):\n    return cart.|", "empty_for"),
        ("class A:\n    def f(self):\n        self.|\n    def g(self):\n        self.n = 1", "n"),
    ],
)
def test_a_known_owner_has_only_its_own_names(path, marked, real):
    assert allows(path, marked, real)
    assert not allows(path, marked, f"{real}_made_up")


@pytest.mark.parametrize(
    "marked",
    [
        "lazy.|",
        "Row.|",
        "Bag.|",
        "Size.SMALL.|",
        "unknown.|",
        "load().os.|",
        "text = 'os.|'",
        "def f(os):\n    os.|",
        "def f(cart: Cart):\n    cart = other()\n    cart.|",
        "def f(cart: Base):\n    if isinstance(cart, Special):\n        cart.|",
        "def f(cart: Cart):\n    return [1 for cart in others if cart.|]",
        "def f(cart: Cart):\n    cart.extra()\n    cart.|",
        "class LogMixin:\n    def f(self):\n        self.|",
        "class A:\n    def __init__(self):\n        self.|",
        "class A:\n    def f(self):\n        self.| = 1",
        "shop.zz|",
        "broken.|",
        "def f(p: str, files):\n    return [p.| for p in files]",
        "if hasattr(os, 'new'):\n    os.|",
        "class A:\n    def f(self, /, other):\n        other.|",
        "class A:\n    def f(self, ks):\n        [setattr(self, k, 1) for k in ks]\nA().x\nA.|",
        "class A:\n    def __init__(self):\n        self.x, self.|",
    ],
)
def test_the_model_is_free_where_that_is_not_sure(path, marked):
    assert not Python().cursor_site(*place(path, marked)).names.are_invented("new", is_whole=False)


def test_a_cycle_of_bases_is_not_known(path):
    assert allows(path, "class A(B): ...\nclass B(A): ...\nA.|", "anything")


def test_the_decoder_passes_over_a_name_that_does_not_exist(path):
    wired = engine(Settings(), lambda: Script(["erase()", "clean()", "clear()"]))
    found = wired.complete(*place(path, "def f(cart: Cart):\n    cart.|"), Event())
    assert [each.edit.text for each in found] == ["clear()"]


def test_a_real_model_writes_real_members(path, small_model):
    wired = engine(Settings(), lambda: small_model)
    found = wired.complete(*place(path, "def total(cart: Cart):\n    return cart.|"), Event())
    members = ("first", "lines", "last", "clear", "add", "empty_for", "note", "__")
    assert found and all(each.edit.text.startswith(members) for each in found)


def test_a_suggestion_may_use_what_it_has_just_assigned(path):
    marked = "class A:\n    def __init__(self):\n        |"
    assert allows(path, marked, "self.x = 1\n        self.y = self.x + 1")
    assert not allows(path, marked, "self.x = 1\n        self.y = self.z + 1")


@pytest.mark.parametrize(
    ("marked", "real"),
    [
        ("shop.convert(|)", "amount"),
        ("Cart(|)", "first"),
        ("Line(|)", "quantity"),
        ("class Big(Cart): ...\nBig(|)", "first"),
        ("Cart.empty_for(|)", "user"),
        ("def f(cart: Cart):\n    cart.add(dict(a=1), '(', [2],\n        |)", "gift"),
        ("class Big(Cart):\n    def f(self):\n        print(self.add(1, |))", "count"),
    ],
)
def test_a_known_callee_takes_only_its_own_keywords(path, marked, real):
    assert allows(path, marked, f"{real}=1")
    assert allows(path, marked, "made_up==1") and allows(path, marked, "dict(made_up=1)")
    assert not allows(path, marked, "made_up=")


@pytest.mark.parametrize(
    "marked",
    [
        "Cart.note(|)",
        "Row(|)",
        "os.listdir(|)",
        "load().convert(|)",
        "def load(|): ...",
        "load(lambda a, |: 1)",
        "[load(|) for load in loaders]",
        "@command\ndef run(): ...\nrun(|)",
        "class A:\n    def __init__(self): ...\n    def f(cls):\n        cls(|)",
        "def f(b: Base):\n    if isinstance(b, Special):\n        b.clear(|)",
        "class A(Base):\n    def clear(self, x): ...\nclass B(Cart, A): ...\nb = B()\nb.clear(|)",
    ],
)
def test_any_keyword_is_allowed_where_the_signature_is_not_sure(path, marked):
    assert allows(path, marked, "anything=1")


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        ("cart.add(1)", "`cart.add`: missing a required"),
        ("cart.clear(1)", "`cart.clear`: too many positional arguments"),
        ("print(shop.convert(1, amount=1))", "`shop.convert`: multiple values"),
        ("Cart()", "`Cart`: missing a required"),
        ("cart.add(1, gift=2)", ""),
        ("cart.add(*cart.lines)", ""),
        ("Cart.clear(cart)", ""),
        ("print([load(1) for load in cart.lines])", ""),
    ],
)
def test_a_call_is_held_to_its_signature(path, call, complaint):
    wired = engine(Settings(), lambda: Script([call]))
    [found] = wired.complete(*place(path, "def f(cart: Cart):\n    |"), Event())
    said = [each.message for each in found.findings if each.code == "call-arguments"]
    assert [each[: len(complaint)] for each in said] == ([complaint] if complaint else [])


def test_a_call_that_fits_is_ranked_first(path):
    wired = engine(Settings(), lambda: Script(["convert()", "convert(1)"]))
    found = wired.complete(*place(path, "total = shop.|"), Event())
    assert [each.edit.text for each in found] == ["convert(1)", "convert()"]
