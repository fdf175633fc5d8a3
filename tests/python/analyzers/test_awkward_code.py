"""Ordinary code on which an analyzer raises, recurses or gives up."""

import random

import pytest

from repairing import CHECKER, findings
from wellform.core.findings import Factor
from wellform.core.text import Snapshot
from wellform.python.files.notebook import Notebook

SAFE = "from django.utils.safestring import mark_safe\n"


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        (f"{SAFE}mark_safe(s=page)", {"B703"}),
        (f"{SAFE}a.b, c = 1, d\nmark_safe(c)", {"B703"}),
        ("import tarfile\narchive.extractall(members=archive.getmembers())", {"B202"}),
        ("from django.db.models.expressions import RawSQL\nRawSQL(**options)", {"B611"}),
        ("import importlib\nimportlib.import_module(**where)", set()),
        ("x = " + " + ".join(f"'line {n}'" for n in range(800)), set()),
        ("x = 'SELECT a FROM t '" + " + ' OR b = ' + b" * 400, {"B608"}),
        ("if a: pass\n" + "elif a: pass\n" * 900 + "else: exec(a)", {"B102"}),
    ],
    ids=range(8),
)
def test_it_gets_its_findings_and_no_gap(text, codes):
    assert sorted(each.code for each in findings(text)) == sorted(codes)


def test_a_check_that_raises_leaves_one_gap_and_the_other_findings(tmp_path):
    (tmp_path / "pyproject.toml").write_text("[tool.bandit.try_except_pass]\nother = 1\n")
    text = "try: exec(a)\nexcept Exception: pass\n" * 3
    report = CHECKER.diagnose(Snapshot(text, tmp_path / "a.py"), [Factor.SECURITY])
    assert [each.code for each in report.findings] == ["B102"] * 3
    assert [gap.reason[:30] for gap in report.gaps] == ["Bandit failed: try_except_pass"]


MATCH = """\
def run(command):
    match command.split():
        case ["go", place] if place:
            return place
        case {"to": place} | [_, place]:
            try:
                return [each for each in place]
            finally:
                pass
        case _:
            return None
"""


@pytest.mark.parametrize("line", range(MATCH.count("\n")))
def test_a_half_typed_line_hides_no_finding_elsewhere(line):
    lines, dice = MATCH.split("\n"), random.Random(line)
    indent = lines[line].removesuffix(lines[line].lstrip())
    halves = [lines[line][:cut] for cut in range(len(indent) + 1, len(lines[line]))]
    for half in [*halves, indent + "case :", indent + "match :"]:
        typed = [*lines[:line], half, *lines[line + dice.randrange(2) :]]
        text = "exec(a)\n" + "\n".join(typed) + "eval(b)\n"
        report = CHECKER.diagnose(Snapshot(text), [Factor.SECURITY])
        assert [each.code for each in report.findings] == ["B102", "B307"], text


def test_a_first_line_that_is_indented_too_far_hides_nothing_in_its_block():
    text = "def f(a):\n        x = 1\n    eval(a)\n"
    report = CHECKER.diagnose(Snapshot(text), [Factor.SECURITY])
    assert ([each.code for each in report.findings], len(report.gaps)) == (["B307"], 1)


@pytest.mark.parametrize("cell", ["load_ext autoreload", "time f()", "timeit -n1 f()", "cd ..\n"])
def test_a_magic_needs_no_percent_sign(cell):
    assert not Notebook([cell, "x = 1"]).is_broken
