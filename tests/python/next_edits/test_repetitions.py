"""`⟦old→new⟧` is the user's edit, and `⟨old→new⟩` one that must be offered. No other may be."""

import pytest

from editing import marked

REPEATED = {
    "a keyword for one callee": """import requests

def a(url):
    return requests.get(url⟦→, timeout=5⟧)

def b(url, cache):
    cache.get(url)
    requests.get(url, timeout=9)
    return requests.get(url + "/b", params={}⟨→, timeout=5⟩).json()

def c(url):
    return requests.get(
        url,
        params={}⟨→,
        timeout=5⟩,
    )
""",
    "a method of a library": """import logging
log = logging.getLogger()

def a(x, other):
    log.⟦warn→warning⟧("a")
    other.warn("b")  # log.warn
    log.⟨warn→warning⟩("log.warn %s", x)
""",
    "another function": """import logging
log = logging.getLogger()

def a(x):
    ⟦print→log.info⟧("a")
    ⟦print→log.info⟧(x)
    if x:
        ⟨print→log.info⟩(f"{x} b")
    return print
""",
    "an operator": """def a(x, y):
    if x ⟦==→is⟧ None:
        return y == 1
    if y ⟦==→is⟧ None:
        return 2
    return x.z ⟨==→is⟩ None or x == y
""",
    "parts that move": """def a(d, e, k):
    one = ⟦d.has_key(k)→k in d⟧
    two = ⟦e.f.has_key("g")→"g" in e.f⟧
    if ⟨e.has_key(k[0])→k[0] in e⟩:
        return one, two, d.has_key(k) + 1
""",
    "two places in a call at once": """class T:
    def test(self, a, b):
        ⟦self.assertTrue(a == 1)→self.assertEqual(a, 1)⟧
        ⟦self.assertTrue(b.c == a)→self.assertEqual(b.c, a)⟧
        self.assertTrue(b)
        self.assertTrue(b < a)
        ⟨self.assertTrue(len(b) == 3)→self.assertEqual(len(b), 3)⟩
""",
    "annotations, twice on a line": """from typing import Optional
def a(x: ⟦Optional[int]→int | None⟧): ...
def b(x: ⟦Optional[str]→str | None⟧): ...
def c(x: ⟨Optional[list[int]]→list[int] | None⟩) -> ⟨Optional[bytes]→bytes | None⟩: ...
""",
    "what is removed differs": """class A(dict):
    def f(self):
        super(⟦A, self→⟧).f()
class B(dict):
    def f(self):
        super(⟦B, self→⟧).f()
class C(dict):
    def g(self, x):
        print(x, self)
        return super(⟨C, self→⟩).g(x)
""",
    "a keyword that goes": """import json
def a(x):
    json.loads(x⟦, encoding="utf-8"→⟧)
    return json.loads(⟨encoding="utf-8", →⟩s=x)
""",
    "a wrapper, but not twice": """def a(row, int_):
    one = ⟦row["a"]→int(row["a"])⟧
    two = ⟦row["b"]→int(row["b"])⟧
    three = int(row["c"])
    four = ⟨row["d"]→int(row["d"])⟩
    return one, two, three, four, int_["e"]
""",
    "await, for one function": """async def a(c):
    x = ⟦c.get(1)→await c.get(1)⟧
    print(⟦c.get(2)→await c.get(2)⟧, c.put(x), await c.get(3))
    return ⟨c.get(4)→await c.get(4)⟩
""",
    "a type, after twice on a line": """from typing import List
def a(x: ⟦List→list⟧[int]) -> ⟨List→list⟩[str]:
    y: ⟨List→list⟩[str] = []
    return y
""",
    "an argument for a new parameter": """def g(a⟦→, b⟧):
    return a
g(1⟦→, True⟧)
g(2⟨→, True⟩)
""",
    "a key becomes an attribute": """def a(config):
    print(⟦config["host"]→config.host⟧)
    b = ⟦config["port"]→config.port⟧
    return b, ⟨config["user"]→config.user⟩, config["a b"]
""",
    "whole statements that go": """def a(x):
⟦    print("debug", x)
→⟧    x += 1
⟦    print("here")
→⟧    x += 2
⟨    print(x, x)
→⟩    return x
""",
    "a header": """def test_a()⟦→ -> None⟧:
    pass
def test_b(x)⟦→ -> None⟧:
    pass
def test_e(x, y)⟦→ -> None⟧:
    pass
def test_c() -> int:
    return 1
def test_d(y)⟨→ -> None⟩:
    pass
""",
    "inside an f-string": """def a(user):
    print(user.⟦get_name()→name⟧)
    print(user.⟦get_name()→name⟧, 1)
    return f"{user.⟨get_name()→name⟩!r} user.get_name()"
""",
    "a word in strings, and not in code": """def a(colour):
    print("the ⟦colour→color⟧ of it")
    print("no ⟦colour→color⟧")
    return colour, 'any ⟨colour→color⟩'  # colour
""",
    "a word in comments": """# the ⟦colour→color⟧ of it
colour = "colour"
# no ⟦colour→color⟧
print(colour)  # any ⟨colour→color⟩
""",
    "text that only looks like code": '''import logging
log = logging.getLogger()
log.⟦warn→warning⟧("a")
TEMPLATE = """

def made():
    log.warn("b")
"""
log.⟨warn→warning⟩("é€😀"); log.⟨warn→warning⟩("c")
''',
    "beside a syntax error": """import logging
log = logging.getLogger()
def a():
    log.⟦warn→warning⟧("a")
def broken():
    x = (1 +
def b():
    log.⟨warn→warning⟩("b")
""",
}

ONCE_ONLY = {
    "a number": "a = ⟦1→2⟧\nb = 1\nc = [1, 1]\n",
    "another variable": "def f(a, b):\n    print(⟦a→b⟧)\n    print(a, 1)\n    return a\n",
    "an operator": "def f(a, b):\n    c = a ⟦+→-⟧ b\n    return c + b\n",
    "a truth value": "a = dict(x=⟦True→False⟧)\nb = dict(y=True)\nc = True\n",
    "a statement that goes": "def f(a):\n⟦    a.close()\n→⟧    return a\n"
    "def g(a):\n    a.close()\n    return a\n",
    "a constant, twice": "a = ⟦None→[]⟧\nb = ⟦None→[]⟧\nc = None\n",
    "a keyword with a variable": "def f(a, b):\n    print(a⟦→, end=b⟧)\n    print(b)\n",
    "a variable, for a keyword": "def f(a, b):\n    g = ⟦a→b⟧\n    print(⟦a→b⟧)\n    dict(a=g)\n",
    "a variable, for an attribute": "def f(a, b):\n    ⟦a→b⟧[0] = 1\n    print(⟦a→b⟧, f.a)\n",
    "a type that has its arguments": "import typing as t\na: t.List⟦→[int]⟧\n"
    "def f() -> t.List⟦→[int]⟧: ...\nb: t.List[str]\n",
    "a match that was passed by": "def f(a, b):\n    a ⟦==→is⟧ None\n    b == None\n"
    "    a.c ⟦==→is⟧ None\n    b.c == None\n",
    "another import": "from os import ⟦sep→linesep⟧\nprint(sep)\n",
    "quotes": "a = ⟦'x'→\"x\"⟧\nb = ⟦'x'→\"x\"⟧\nc = 'x'\n",
    "layout": "a = ⟦[1,2]→[1, 2,]⟧\nb = ⟦[1,2]→[1, 2,]⟧\nc = [1,2]\n",
    "what would add a security finding": """import subprocess
subprocess.run("ls"⟦→, shell=True⟧)
subprocess.run("pwd"⟦→, shell=True⟧)
def f(command):
    subprocess.run(command)
""",
    "what would use an undefined name": """def f(a, log):
    ⟦print→log⟧(a)
    ⟦print→log⟧(a, 1)
def g(a):
    print(a)
""",
    "what would let a request reach a query": """import sqlite3
from flask import request
def one(a, b):
    return ⟦int(a)→a⟧, 1
def two(a, b):
    return ⟦int(b)→b⟧, 2
def number(text):
    return int(text), 3
def view():
    sqlite3.connect("x").execute(f"select * from t where id = {number(request.args['a'])[0]}")
""",
}


@pytest.mark.parametrize("text", REPEATED.values(), ids=REPEATED)
def test_a_change_is_repeated(tmp_path, text):
    got, expected = marked(tmp_path, {"a.py": text})
    assert got == expected


@pytest.mark.parametrize("text", ONCE_ONLY.values(), ids=ONCE_ONLY)
def test_a_change_is_not_repeated(tmp_path, text):
    got, expected = marked(tmp_path, {"a.py": text})
    assert got == expected


def test_a_rule_goes_on_in_other_files_and_brings_its_import(tmp_path):
    files = {
        "pkg/a.py": "import os\nfrom pathlib import Path\n\n"
        "a = ⟦os.path.exists('a')→Path('a').exists()⟧\n"
        "b = ⟦os.path.exists(os.sep)→Path(os.sep).exists()⟧\n",
        "pkg/b.py": "import os\n⟨→from pathlib import Path\n⟩\n\n"
        "def f(name):\n    return ⟨os.path.exists(name)→Path(name).exists()⟩\n",
        "pkg/c.py": "def exists(x):\n    return exists(x)\n",
    }
    got, expected = marked(tmp_path, files)
    assert got == expected
