"""`⟦old→new⟧` is the user's edit, and `⟨old→new⟩` one that must be offered. No other may be."""

import pytest

from editing import marked

RENAMES = {
    "a local variable": """def f(items):
    ⟦n→total⟧ = 0
    for item in items:
        ⟨n→total⟩ += item.n + ⟨n→total⟩  # n
    squares = [n * n for n in items]
    def inner(n):
        return n
    def closure():
        nonlocal ⟨n→total⟩
        ⟨n→total⟩ = 1
    return f"n={⟨n→total⟩:n}\\n", dict(n=⟨n→total⟩), squares, inner, closure

def g(n):
    return n
""",
    "a local variable, from a use": """def f():
    ⟨old→fresh⟩ = 1
    print(⟦old→fresh⟧)
    return ⟨old→fresh⟩
""",
    "a parameter, with its keywords": """def f(⟦size→length⟧=1):
    return ⟨size→length⟩

def g(size):
    return f(⟨size→length⟩=size), g(size=size)
""",
    "a global": """⟦LIMIT→MOST⟧ = 3

class A(dict, size=⟨LIMIT→MOST⟩):
    LIMIT = 4
    other = LIMIT

    def f(self, n=LIMIT):
        global ⟨LIMIT→MOST⟩
        return ⟨LIMIT→MOST⟩, self.LIMIT
""",
    "an attribute": """class A:
    def __init__(self):
        self.⟦count→seen⟧ = 0

class B(A):
    def f(self, names: list):
        self.⟨count→seen⟩ += names.count("a")

class Other:
    def __init__(self):
        self.count = 0

def g(a: A, other: Other, unknown):
    return a.⟨count→seen⟩, other.count, unknown.count, B().⟨count→seen⟩
""",
    "a method, with its overrides": """class A:
    def ⟦run→start⟧(self): ...

class B(A):
    def ⟨run→start⟩(self):
        super().⟨run→start⟩()

class C:
    def run(self): ...

B().⟨run→start⟩()
C().run()
""",
    "a field of a dataclass": """from dataclasses import dataclass

@dataclass
class Point:
    ⟦x→left⟧: int

print(Point(⟨x→left⟩=1).⟨x→left⟩, dict(x=1))
""",
    "an imported name": """from json import loads as ⟦read→parse⟧

print(⟨read→parse⟩("1"))
""",
    "a name that would be captured": """def f(⟦a→b⟧):
    def inner(b):
        return a + b
    return a, inner
""",
}


@pytest.mark.parametrize("text", RENAMES.values(), ids=RENAMES)
def test_a_rename_goes_by_scope(tmp_path, text):
    got, expected = marked(tmp_path, {"a.py": text})
    assert got == expected


def test_a_rename_reaches_the_files_that_import_it(tmp_path):
    files = {
        "shop/prices.py": "def ⟦total→gross⟧(x):\n    return x and ⟨total→gross⟩(x - 1)\n",
        "shop/__init__.py": "from .prices import ⟨total→gross⟩\n",
        "a.py": "from shop import ⟨total→gross⟩\n\nprint(⟨total→gross⟩(1))\n",
        "b.py": "from shop import prices\n\ntotal = prices.⟨total→gross⟩(1)\nprint(total)\n",
        "c.py": "from shop.prices import ⟨total→gross⟩ as t\n\nprint(t(1))\n",
        "d.py": "def total(): ...\n\ntotal()\n",
    }
    got, expected = marked(tmp_path, files)
    assert got == expected


SIGNATURES = {
    "a parameter goes": """def f(a⟦, b→⟧, c=0):
    return a + c

f(1⟨, 2→⟩)
f(1⟨, 2→⟩, 3)
f(1, ⟨b=2, →⟩c=3)
f(*[1, 2])
""",
    "parameters change places": """class A:
    def f(self, ⟦a, b→b, a⟧):
        return a, b

class Other:
    def f(self, a, b): ...

A().f(⟨1, 2→2, 1⟩)
A().f(a=1, b=2)
Other().f(1, 2)
""",
    "a new parameter gets the variable of its name": """def f(a⟦→, user⟧):
    return a

def g(user):
    return f(
        1⟨→,
        user⟩,
    )

def h():
    return f(1)
""",
    "a parameter becomes a keyword": """class A:
    def __init__(self, a, ⟦→*, ⟧b=0): ...

A(1, ⟨→b=⟩2)
A(1)
""",
    "an optional one needs nothing": "def f(a⟦→, b=0⟧): ...\n\ndef g(b):\n    f(1)\n",
}


@pytest.mark.parametrize("text", SIGNATURES.values(), ids=SIGNATURES)
def test_calls_follow_a_signature(tmp_path, text):
    got, expected = marked(tmp_path, {"a.py": text})
    assert got == expected


def test_calls_in_other_files_follow_a_signature(tmp_path):
    files = {
        "a.py": "def send(text⟦, retries→⟧): ...\n",
        "b.py": "import a\n\na.send('x'⟨, 3→⟩)\n",
        "c.py": "def send(text, retries): ...\n\nsend('x', 3)\n",
    }
    got, expected = marked(tmp_path, files)
    assert got == expected


IMPORTS = {
    "a standard module": "⟨→import json\n⟩import os\n\nprint(os.sep)\n⟦→print(json.dumps(1))\n⟧",
    "as another file has it": "import os\n⟨→\nimport numpy as np\n⟩\nx = ⟦os.sep→np.zeros(1)⟧\n",
    "the project's own": '"""Doc."""\n⟨→\nfrom shop.prices import Price\n⟩\nx = ⟦1→Price()⟧\n',
    "one more name": "from typing import Any⟨→, Literal⟩\n\nx: ⟦Any→Literal[1]⟧ = 1\ny: Any\n",
    "none for a variable": "def f(json):\n    return ⟦1→json.dumps(1)⟧\n",
    "none in a string": "x = ⟦1→'json.dumps(1)'⟧\n",
}


@pytest.mark.parametrize("text", IMPORTS.values(), ids=IMPORTS)
def test_an_import_that_is_now_needed(tmp_path, text):
    files = {"a.py": text, "b.py": "import numpy as np\n", "shop/prices.py": "class Price: ...\n"}
    got, expected = marked(tmp_path, files)
    assert got == expected
