"""The adapters. The one for Bandit drives private parts of it, so it is held to Bandit's CLI."""

import json
import subprocess
import sys
from threading import Event

from marked import engine_with, split, suggestions
from repairing import CHECKER
from scripted import Script
from wellform.core.findings import Factor
from wellform.core.text import Snapshot
from wellform.engine.pipeline import Silence
from wellform.python.analyzers import ruff
from wellform.python.analyzers.bandit import traversal

FLAWED = """\
import pickle, subprocess as sp
from hashlib import md5

def f(password="hunter2"):
    try:
        sp.call("ls " + password, shell=True)  # nosec B101
        eval(password)  # nosec
    except Exception:
        pass
    return md5(pickle.loads(open("/tmp/a").read()))  # \u202e
"""


def test_the_findings_are_those_of_bandits_own_command(tmp_path):
    path = tmp_path / "flawed.py"
    path.write_text(FLAWED, "utf-8")
    done = subprocess.run(
        [sys.executable, "-m", "bandit", "-qf", "json", path], capture_output=True
    )
    expected = [
        (each["test_id"], each["line_number"], each["issue_severity"], each["issue_confidence"])
        for each in json.loads(done.stdout)["results"]
    ]
    report = CHECKER.diagnose(Snapshot.of(FLAWED, path), [Factor.SECURITY])
    found = [
        (f.code, f.span.start.line, f.severity.name, f.confidence.name) for f in report.findings
    ]
    assert len(expected) > 7
    assert sorted(found) == sorted(expected)


def test_one_projects_settings_do_not_leak_into_another(tmp_path):
    def codes(folder):
        snapshot = Snapshot.of("open('/scratch/a')\n", tmp_path / folder / "a.py")
        return [finding.code for finding in CHECKER.diagnose(snapshot, [Factor.SECURITY]).findings]

    (tmp_path / "strict").mkdir()
    table = '[tool.bandit.hardcoded_tmp_directory]\ntmp_dirs = ["/scratch"]\n'
    (tmp_path / "strict/pyproject.toml").write_text(table)
    assert [codes(folder) for folder in ("plain", "strict", "plain")] == [[], ["B108"], []]


def test_if_bandit_fails_a_suggestion_is_unchecked_and_not_shown_unasked(monkeypatch):
    monkeypatch.setattr(traversal.Visitor, "generic_visit", None)
    [suggestion] = suggestions("x = |\n", Script(["1"]))
    assert suggestion.verdict == "Q 0.45: unchecked"
    assert (
        engine_with(Script(["1"])).complete_automatic(*split("x = |\n"), Event()) is Silence.FLAGGED
    )


def test_if_ruff_fails_a_suggestion_is_unchecked(monkeypatch):
    monkeypatch.setattr(ruff, "find_ruff_bin", lambda: "/no/such/ruff")
    [suggestion] = suggestions("x = |\n", Script(["1"]))
    assert suggestion.verdict == "Q 0.55: unchecked"
