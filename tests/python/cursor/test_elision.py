"""What is left out of a long file changes no result."""

import random

import pytest

from marked import completed, engine_with, suggestions
from scripted import Script
from wellform.core.findings import Report
from wellform.core.text import Snapshot
from wellform.evaluation.cursors import library_files
from wellform.python.analyzers import bandit
from wellform.python.syntax.functions import abridged
from wellform.python.syntax.grammar import syntax_error
from wellform.python.syntax.imports import bound_names, unbound_names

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


@pytest.mark.parametrize("path", library_files(), ids=lambda path: path.name)
def test_an_abridged_file_compiles_and_keeps_its_lines_and_names(path):
    text = path.read_text("utf-8")
    short = abridged(text, len(text), 200)
    assert len(short) < len(text) and short.endswith(text[-200:])
    assert short.count("\n") == text.count("\n")
    assert not syntax_error(short)
    assert unbound_names(short) <= unbound_names(text)


def test_edits_and_findings_are_placed_in_the_whole_file():
    marked = f'"""Top."""\n\nimport sys\n\n\n{PADDING}def here(x):\n    |\n\n\n{PADDING}'
    says = "return far_0(os.sep, eval(x))"
    [text] = completed(marked, Script([says]), repair_threshold=0)
    assert text == marked.replace("|", says).replace("import sys", "import os\nimport sys")
    [finding] = suggestions(marked, Script([says]), repair_threshold=0)[0].findings
    assert text.split("\n")[finding.span.start.line - 1].endswith("eval(x))")


@pytest.mark.parametrize("path", library_files(), ids=lambda path: path.name)
def test_an_outline_below_the_cursor_compiles_and_keeps_its_names(path):
    text = path.read_text("utf-8")
    short = abridged(text, 0, 200)
    assert short.startswith(text[:200]) and short.count("\n") == text.count("\n")
    assert not syntax_error(short)
    assert bound_names(short) >= bound_names(text)


def test_code_at_any_distance_keeps_its_names_its_imports_and_its_attributes():
    far = (
        "import sqlite3\ntry:\n    import pickle as codec\nexcept ImportError:\n    codec = None\n"
        "db = sqlite3.connect('a'); N = 1\n\nclass Far:\n    pass\n\n"
        "def fill(near):\n    near.size = 1\n"
    )
    marked = f"{PADDING}{far}\n{PADDING * 2}class Near:\n    pass\n\n\ndef here(x):\n    |\n"
    assert "class Far" not in abridged(marked, len(marked), 2304)
    says = "return Far().any, N, Near().size, Near().made_up, codec.loads(db)"
    [only] = suggestions(marked, Script([says]), repair_threshold=0)
    assert [f.code for f in only.findings] == ["B301", "no-attribute"]
    assert "made_up" in only.findings[1].message


def test_an_import_goes_in_its_place_and_a_far_use_of_one_counts():
    top = '#!/usr/bin/env python3\n"""Top."""\n\nVERSION = 1\n\nfrom datetime import date\n'
    marked = (
        f"{top}\n\ndef today():\n    return date.today()\n\n\n{PADDING * 2}def here(x):\n    |\n"
    )
    [only] = suggestions(marked, Script(["date = json.loads(x)\n    return date"]))
    assert (only.additions[0].start, only.findings) == (top.index("VERSION"), ())


def test_a_far_function_that_sets_a_global_still_counts():
    marked = f"\ndef start():\n    global state\n    state = 1\n\n\n{PADDING}print(|)\n"
    assert not suggestions(marked, Script(["state)"]))[0].findings


@pytest.mark.parametrize("seed", range(40))
def test_a_rescan_finds_what_a_full_scan_does(seed):
    chance, engine, report = random.Random(seed), engine_with(), Report()
    versions = [PROGRAM.split("\n")]
    for _ in range(12):
        snapshot = Snapshot("\n".join(lines := versions[-1]))
        report = engine.rediagnose(snapshot, report)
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
def test_a_broken_file_is_mended_as_for_a_full_scan(edits):
    engine, text = engine_with(), PROGRAM
    report = engine.rediagnose(Snapshot(text), Report())
    for old, new in edits.items():
        report = engine.rediagnose(Snapshot(text := text.replace(old, new)), report)
        assert report == engine.diagnose(Snapshot(text))


def test_a_rescan_reads_only_the_function_that_changed(monkeypatch):
    engine, scanned, scan = engine_with(), [], bandit._scan
    text = f"\n{PADDING.replace('x + 150', 'exec(x)')}"
    earlier = engine.rediagnose(Snapshot(text), Report())
    monkeypatch.setattr(bandit, "_scan", lambda p, *rest: scanned.append(p) or scan(p, *rest))
    report = engine.rediagnose(Snapshot("\n" + text.replace("x + 299", "eval(x)")), earlier)
    assert [(f.code, f.span.start.line) for f in report.findings] == [("B102", 754), ("B307", 1499)]
    assert [program.text.count("return y") for program in scanned] == [1]


def test_a_rescan_notices_new_settings_of_bandit(tmp_path):
    engine, snapshot = engine_with(), Snapshot("\ndef f(x):\n    eval(x)\n", tmp_path / "a.py")
    (tmp_path / ".bandit").write_text("[bandit]\nskips = B307\n")
    quiet = engine.rediagnose(snapshot, Report())
    (tmp_path / ".bandit").unlink()
    assert [len(r.findings) for r in (quiet, engine.rediagnose(snapshot, quiet))] == [0, 1]


@pytest.mark.parametrize(
    "text",
    [
        "\ndef f(self, x):\n    self.lambda_ = x  # not self.lambda = x\n",
        "\ndef f(x):\n    a = 1\n\f    return a\n",
        'T = """\ndef main():\n    pass\n# end"""\n',
        "\ndef नमस्ते():\n    pass\n",
        "from django.utils import safestring\nx = 'a'\ndef f():\n    x = input()\n"
        "safestring.mark_safe(x)\n",
        "if a: pass\n" + "elif a: pass\n" * 1100,
    ],
    ids=range(6),
)
def test_awkward_files_are_abridged_and_rescanned_faithfully(text):
    short = abridged(text + PADDING, len(text + PADDING), 100)
    assert not syntax_error(short)
    assert bound_names(short) == bound_names(text + PADDING)
    engine, edited = engine_with(), Snapshot(f"{text}done = 1\n")
    earlier = engine.rediagnose(Snapshot(text), Report())
    assert engine.rediagnose(edited, earlier) == engine.diagnose(edited)
