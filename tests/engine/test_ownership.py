"""A suggestion owns whatever accepting it adds or makes worse, anywhere in the file."""

import random
from collections import Counter

import pytest

from marked import split, suggestions
from repairing import CHECKER
from scripted import Script
from wellform.core.findings import Factor
from wellform.core.text import Snapshot, apply_edits

PADDING = "".join(f"def far_{n}(x):\n    y = x + {n}\n    return y\n\n\n" for n in range(400))


def suggestion(marked, says):
    [only] = suggestions(marked, Script([says], raw=True), repair_threshold=0, candidates=1)
    return only


@pytest.mark.parametrize(
    ("marked", "says", "owned"),
    [
        ('def f(db, a):\n    db.execute(f"SELECT b FROM t WHERE c |")', "= '{a}'", ["B608"]),
        ('def f(db, a):\n    db.execute(f"SELECT b FROM t WHERE c = {a}|")', " LIMIT 1", []),
        ('def f(db, a):\n    db.execute("SELECT b FROM t WHERE c = " + a|)', " + db.d", ["B608"]),
        ("import os\ndef f(a):\n    os.system('ls ' + |)", "a", ["B605"]),
        ("import os\ndef f(a):\n    os.popen('ls ' + a|)", ", 'r'", []),
        ("import os\ndef f(a):\n    line = 'ls '|\n    os.system(line)", " + a", ["B605"]),
        ("import yaml\ndef f(a):\n    return yaml.load(a|)", ", yaml.Loader", ["B506"]),
        ("import hashlib\ndef f(a):\n    return hashlib.md5(|)", "a", []),
        ("from os import pop|\n\n\ndef f(a):\n    popen(a)\n", "en", ["B605"]),
        (f"from os import pop|\n\n\n{PADDING}def f(a):\n    popen(a)\n", "en", ["B605"]),
    ],
    ids=range(10),
)
def test_a_finding_that_was_there_is_owned_if_it_gets_worse(marked, says, owned):
    assert [each.code for each in suggestion(marked, says).findings] == owned


USES = [
    "def a(v):\n    return system(v)",
    "def b(v):\n    return loads(v), helper(v)",
    "def c(v):\n    v.extractall()\n    return sp.call(v, shell=True)",
    "class D:\n    def load(self, v):\n        return load(v), limit",
    "def twice():\n    return 1",
    "limit = 1\ngone = 2\ndel gone",
]
TOP = ["from os import system", "from pickle import loads", "from yaml import load", "del limit"]
TOP += ["import tarfile", "import subprocess as sp", "def twice(): return 2", "print(tarfile.open)"]
INSIDE = ["return eval(v)", "return gone", "from os import system", "return tarfile.open(v)"]


def counted(findings):
    kept = (f for f in findings if f.factor != Factor.STYLE and not f.provisional)
    return Counter((each.code, each.severity) for each in kept)


@pytest.mark.parametrize("seed", range(24))
def test_it_owns_all_that_a_full_scan_of_the_accepted_text_adds(seed):
    dice = random.Random(seed)
    says = [*TOP, *INSIDE][seed // 2]
    place = "|" if says in TOP and seed < 2 * len(TOP) else "def here(v):\n    v.check()\n    |"
    parts = [*USES, place, *[PADDING.replace("far", f"far{n}") for n in range(2 * (seed % 2))]]
    dice.shuffle(parts)
    marked = "\n\n\n".join(parts) + "\n"
    before, found = split(marked)[0], suggestion(marked, says)
    after = Snapshot(apply_edits(before.text, found.edits))
    old, new = (counted(CHECKER.diagnose(each, list(Factor)).findings) for each in (before, after))
    assert not found.gaps
    assert new - old <= counted(found.findings) <= new
