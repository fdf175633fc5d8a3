"""Verification, fixing in bulk, Ruff's fixes and suppression."""

import subprocess
import sys
from pathlib import Path

import pytest

from repairing import CHECKER, FIXER, findings, fixed, source
from wellform.core.findings import Factor
from wellform.core.fixes import Fix, Safety
from wellform.core.text import Edit, Snapshot, apply_edits
from wellform.engine.fixer import Fixer
from wellform.python.checker import PythonChecker
from wellform.python.semantics.project import Project
from wellform.settings import Settings

EVERYTHING = Fixer(CHECKER, list(Factor))


class Scripted(PythonChecker):
    """Proposes, for each finding, the replacement that is given for its text."""

    def __init__(self, replacements):
        super().__init__(Project(), Settings())
        self.replacements, self.scans = replacements, 0

    def fixes(self, snapshot, finding):
        start, end = snapshot.offset(finding.span.start), snapshot.offset(finding.span.end)
        new = self.replacements.get(snapshot.text[start:end])
        return [Fix("Scripted", (Edit(start, end, new),), Safety.SAFE)] if new else []

    def diagnose(self, *arguments):
        self.scans += 1
        return super().diagnose(*arguments)


@pytest.mark.parametrize(
    ("replacement", "is_offered"),
    [
        ("int(a)", True),
        ("int(a", False),
        ("(eval(a))", False),
        ("exec(a)", False),
        ("ast.literal_eval(a)", False),
    ],
)
def test_only_a_verified_fix_is_offered(replacement, is_offered):
    snapshot = Snapshot("a = input()\nx = eval(a)\ny = eval(a + a)\n")
    fixer = Fixer(Scripted({"eval(a)": replacement}), [Factor.SECURITY])
    report = CHECKER.diagnose(snapshot, fixer.factors)
    assert bool(fixer.fixes(snapshot, report.findings[0], report)) == is_offered
    assert bool(fixer.fix_all(snapshot, unsafe=False).edits) == is_offered


def test_a_bad_fix_does_not_hold_up_the_rest():
    text = "".join(f"x = eval('{n}')\n" for n in range(20))
    checker = Scripted({f"eval('{n}')": "(" if n == 7 else str(n) for n in range(20)})
    result = Fixer(checker, [Factor.SECURITY]).fix_all(Snapshot(text), unsafe=False)
    assert len(result.repaired) == 19
    assert [finding.span.start.line for finding in result.report.findings] == [8]


def test_many_fixes_take_one_more_scan():
    text = "".join(f"x = eval('{n}')\n" for n in range(200))
    checker = Scripted({f"eval('{n}')": str(n) for n in range(200)})
    result = Fixer(checker, [Factor.SECURITY]).fix_all(Snapshot(text), unsafe=False)
    assert (len(result.repaired), checker.scans) == (200, 2)


def test_only_is_asked_about_the_original_findings_over_several_rounds():
    line = "requests.get(eval(a), verify=False, timeout=None), hashlib.md5(password='k9')\n"
    snapshot = Snapshot("import hashlib, requests\n" + line * 3)
    asked = []

    def on_line_three(finding):
        asked.append(finding)
        return finding.span.start.line == 3

    result = FIXER.fix_all(snapshot, unsafe=True, only=on_line_three)
    assert asked == list(CHECKER.diagnose(snapshot, FIXER.factors).findings)
    assert result.repaired == tuple(f for f in asked if f.span.start.line == 3)
    assert apply_edits(snapshot.text, result.edits).count(line) == 2


def test_edits_are_minimal():
    text = "import sys\nimport yaml\nx = yaml.load(a), eval(b)\n"
    edits = FIXER.fix_all(Snapshot(text), unsafe=True).edits
    assert [(text[edit.start : edit.end], edit.text) for edit in edits] == [
        ("", "import ast\n"),
        ("", "safe_"),
        ("", "ast.literal_"),
    ]


def test_a_file_that_does_not_parse_is_left_alone():
    result = EVERYTHING.fix_all(Snapshot("import os\nx = eval(a)\ndef f(:\n"), unsafe=True)
    assert (result.edits, result.repaired) == ((), ())
    assert result.report.findings
    assert result.report.gaps


def test_ruffs_fixes_keep_their_applicability():
    text = "import os, sys\ns = 'é🙂';print(s,sys)\nprint(s == None)\n"
    tidy = "import sys\ns = 'é🙂'; print(s, sys)\nprint(s == None)\n"
    assert fixed(text, unsafe=False, fixer=EVERYTHING) == tidy
    assert fixed(text, fixer=EVERYTHING) == tidy.replace("==", "is")


def test_an_import_that_a_rule_leaves_unused_goes_in_the_same_run():
    text = "import os\n\nos.system('ls')\n"
    assert fixed(text, fixer=EVERYTHING) == "import subprocess\n\nsubprocess.call(['ls'])\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "from hashlib import md5\nmd5(a), md5(b)\n",
            "from hashlib import sha256\nsha256(a), sha256(b)\n",
        ),
        (
            "import os\nimport re\nos.system('ls')\n",
            "import re\nimport subprocess\nsubprocess.call(['ls'])\n",
        ),
    ],
)
def test_tidying_removes_only_the_imports_that_the_fixes_left_unused(before, after):
    result = FIXER.fix_all(Snapshot(before), unsafe=True, tidy=True)
    assert apply_edits(before, result.edits) == after
    assert result.report == CHECKER.diagnose(Snapshot(after), FIXER.factors)


def test_a_package_keeps_what_it_exports():
    text = "from a import b\n"
    assert fixed(text, fixer=EVERYTHING, path=Path("package/__init__.py")) == text


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("x = eval(a)", "x = eval(a)  # nosec B307"),
        ("x = eval(a)  # type: ignore\n", "x = eval(a)  # type: ignore  # nosec B307\n"),
        ("x = eval(a)  # nosec B101 checked\n", "x = eval(a)  # nosec B101, B307 checked\n"),
        ("x = eval('#')\n", "x = eval('#')  # nosec B307\n"),
        ("x = eval(a + \\\n b)\n", "x = eval(a + \\\n b)  # nosec B307\n"),
        (
            "q = f'''\nSELECT a\nFROM {t}\n'''\nb = 1\n",
            "q = f'''\nSELECT a\nFROM {t}\n'''  # nosec B608\nb = 1\n",
        ),
        ("f(\n a,\n password='k9',\n)\n", "f(\n a,\n password='k9',  # nosec B106\n)\n"),
        ("x = eval(a)\ndef f(:\n", "x = eval(a)  # nosec B307\ndef f(:\n"),
        ("import os\n", "import os  # noqa: F401\n"),
        ("import os  # noqa: E501\n", "import os  # noqa: E501, F401\n"),
    ],
)
def test_suppression(before, after):
    snapshot = Snapshot(before)
    fix = CHECKER.suppression(snapshot, CHECKER.diagnose(snapshot, list(Factor)).findings[0])
    assert (apply_edits(before, fix.edits), fix.safety) == (after, Safety.MANUAL)


def test_no_suppression_where_it_would_not_be_honoured():
    text = "x = eval(a) + \\\n b\n"
    assert CHECKER.suppression(Snapshot(text), findings(text)[0]) is None


def test_a_diagnosis_does_not_load_the_rules():
    program = """
import sys
from wellform.app import engine
from wellform.core.text import Snapshot
from wellform.settings import Settings
engine(Settings()).diagnose(Snapshot("import os, shlex; os.system(a)"))
print(*sys.modules.keys() & {"wellform.python.repairs.catalog"})
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "\n"


def test_each_finding_keeps_its_fix_beside_a_flow_that_starts_on_another_line():
    text = source("""
        import sqlite3, yaml
        def find(db, name):
            query = f"SELECT a FROM t WHERE b = '{name}'"
            return db.execute(query)
        def load(text):
            return yaml.load(text)
    """)
    snapshot = Snapshot(text)
    report = FIXER.diagnose(snapshot)
    fixable = {each.code for each in report.findings if FIXER.fixes(snapshot, each, report)}
    assert fixable == {"B506", "B608"}
