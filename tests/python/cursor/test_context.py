"""What the model is given to read."""

import itertools
from threading import Event

import pytest

from marked import engine_with, split
from scripted import Script
from wellform.core.text import Snapshot
from wellform.engine.writer import context_size

SHOP = """\
raise SystemExit("never run")
class Order:
    total: int
    _secret = 1
    def pay(self, card, *, now): ...
    @property
    def is_paid(self): ...
def price(item, count): ...
def unused(): ...
"""


def prompt(marked, path=None, **settings):
    (snapshot, offset), model = split(marked), Script(["1"])
    engine = engine_with(model, **settings)
    size = context_size(engine.settings)
    site = engine.language.cursor_site(Snapshot(snapshot.text, path), offset, size)
    engine.stages(site, Event()).writer.continuations(1, insist=True)
    return model.requests[0].prefix


@pytest.fixture
def main(tmp_path):
    (tmp_path / "pyproject.toml").touch()
    (tmp_path / "app").mkdir()
    (tmp_path / "app/shop.py").write_text(SHOP)
    return tmp_path / "app/main.py"


@pytest.mark.parametrize("module", ["app.shop", ".shop", "shop"])
def test_the_signatures_of_what_is_imported_from_the_project(main, module):
    code = f"from {module} import (\n    Order,\n    price as cost,\n)\nfrom os import sep\nx = "
    assert set(prompt(f"{code}|", main).removesuffix(code).splitlines()) == {
        "# class Order: total, pay(card, now=), is_paid",
        "# price(item, count)",
    }


def test_signatures_follow_reexports(main):
    main.with_name("__init__.py").write_text("from .shop import *\ncost = price\n")
    code = "from app import Order, cost\nx = "
    assert set(prompt(f"{code}|", main).removesuffix(code).splitlines()) == {
        "# class Order: total, pay(card, now=), is_paid",
        "# price(item, count)",
    }


def test_signatures_follow_bases_and_annotations(main):
    main.with_name("gifts.py").write_text(
        "from . import shop\n"
        "class Gift(shop.Order):\n    def pay(self, voucher): ...\n"
        "latest: 'Gift | None' = find()\n"
        "unknown = find()\n"
    )
    code = "from .gifts import Gift, latest, unknown\nx = "
    assert set(prompt(f"{code}|", main).removesuffix(code).splitlines()) == {
        "# class Gift: pay(voucher), total, is_paid",
        "# latest is a Gift: pay(voucher), total, is_paid",
    }


def test_an_excluded_file_never_enters_a_prompt(main):
    assert "item" not in prompt("from shop import price\nx = |", main, exclude=["shop.py"])


@pytest.mark.parametrize("content", [b"def price(:", b"\xff\xfe\0", b"def price(\0): ..."])
def test_a_module_that_cannot_be_read_is_left_out(main, content):
    main.with_name("shop.py").write_bytes(content)
    assert prompt("from shop import price\nx = |", main) == "from shop import price\nx = "


def test_the_prompt_mostly_just_grows_while_a_long_file_is_typed(main):
    lines = [f"def f{n}():\n    return {('price', 'Order')[n % 2]}({n})\n" for n in range(400)]
    texts = ["from shop import Order, price\n" + "".join(lines[:n]) for n in range(300, 400, 2)]
    engine = engine_with(model := Script(["1"]))
    for text in texts:
        engine.complete(Snapshot(f"{text}x = ", main), len(text) + len("x = "), Event())
    prompts = [each.prefix.removesuffix("x = ") for each in model.requests]
    assert len(prompts) == len(texts)
    assert sum(not b.startswith(a) for a, b in itertools.pairwise(prompts)) <= 6
    assert all("import Order" in each and len(each) < 2304 for each in prompts)
