"""After an edit Bandit reads only what is new, and finds what a full scan does."""

import random

import pytest

from marked import engine_with
from wellform.core.text import Snapshot
from wellform.python.analyzers.bandit import incremental
from wellform.python.syntax.grammar import syntax_error

PADDING = "".join(f"def far_{n}(x):\n    y = x + {n}\n    return y\n\n\n" for n in range(300))

PROGRAM = '''\
import json as codec
from os import getcwd as run


def first(text):
    value = codec.loads(text)
    return run(value)


class Store:
    secret = "k9"

    @wraps(eval(name))
    def read(self, password="k9"):
        try:
            return self.data
# a comment at the margin
        except Exception:
            pass

    async def write(
        self,
    ):
        query = "SELECT * FROM t WHERE a = " + self.key  # nosec
        return codec.loads(query)


EXAMPLE = """
def shown(text):
    return text
"""


def last(text):
    return run(text)
'''
LINES = [
    "import pickle as codec",
    "from os import system as run",
    "    import marshal as codec",
    "    return eval(text)",
    "        exec(self.code)  # nosec",
    "def shown(text):",
    "def first(text):",
    "    return codec.loads(text)",
    "class Other:",
    "# \u202e",
    '"""',
    "    (",
    "",
]


@pytest.mark.parametrize("seed", range(40))
def test_a_rescan_finds_what_a_full_scan_does(seed):
    chance, engine = random.Random(seed), engine_with()
    versions = [PROGRAM.split("\n")]
    for _ in range(12):
        snapshot = Snapshot("\n".join(lines := versions[-1]))
        report = engine.diagnose(snapshot, incremental=True)
        assert report == engine.diagnose(snapshot), snapshot.text
        if syntax_error(snapshot.text) and chance.random() < 0.8:
            versions.pop()
        else:
            at, new = chance.randrange(len(lines)), chance.sample(LINES, chance.randrange(2))
            versions.append([*lines[:at], *new, *lines[at + chance.randrange(2) :]])


@pytest.mark.parametrize(
    "edits",
    [
        {
            "    async def": "def first(text):\n    async def",
            '"""\n\n': '"""\n    return eval(text)\n',
        },
        {"    async def write(": "    (", "    ):\n": ""},
    ],
)
def test_a_broken_file_is_recovered_as_for_a_full_scan(edits):
    engine, text = engine_with(), PROGRAM
    report = engine.diagnose(Snapshot(text), incremental=True)
    for old, new in edits.items():
        report = engine.diagnose(Snapshot(text := text.replace(old, new)), incremental=True)
        assert report == engine.diagnose(Snapshot(text))


def test_a_rescan_reads_only_the_function_that_changed(monkeypatch):
    engine, scanned, scan = engine_with(), [], incremental.scan
    text = f"\n{PADDING.replace('x + 150', 'exec(x)')}"
    engine.diagnose(Snapshot(text), incremental=True)
    monkeypatch.setattr(
        incremental, "scan", lambda p, *a, **k: scanned.append(p) or scan(p, *a, **k)
    )
    report = engine.diagnose(Snapshot("\n" + text.replace("x + 299", "eval(x)")), incremental=True)
    assert [(f.code, f.span.start.line) for f in report.findings] == [("B102", 754), ("B307", 1499)]
    assert [program.text.count("return y") for program in scanned] == [1]


def test_a_rescan_notices_new_settings_of_bandit(tmp_path):
    engine, snapshot = engine_with(), Snapshot("\ndef f(x):\n    eval(x)\n", tmp_path / "a.py")
    (tmp_path / ".bandit").write_text("[bandit]\nskips = B307\n")
    quiet = engine.diagnose(snapshot, incremental=True)
    (tmp_path / ".bandit").unlink()
    assert [len(r.findings) for r in (quiet, engine.diagnose(snapshot, incremental=True))] == [0, 1]
