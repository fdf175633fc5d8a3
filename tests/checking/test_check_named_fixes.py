"""What `check` names, `--diff` holds."""

import random

import pytest

from check_project import FIXABLE, write
from wellform.checking.delivery import delivered
from wellform.checking.job import Job, Mode
from wellform.core.fixes import Safety
from wellform.python.checker import PythonChecker
from wellform.python.semantics.project import Project
from wellform.settings import Settings

HEAD = """\
import hashlib, os, requests, sqlite3, subprocess, yaml
import store
from flask import Flask, request, send_file
app, db = Flask("a"), sqlite3.connect("a")
"""
STORE = """\
import os, sqlite3
def rows(query):
    return sqlite3.connect("a").execute(query)
def find(name):
    return rows("SELECT a FROM t WHERE b = '" + name + "'")
def output(command):
    return os.popen(command).read()
def page(name):
    return f"<p>{name}</p>"
"""
STATEMENTS = [
    "db.execute(f\"SELECT a FROM t WHERE b = '{x}'\")",
    "db.execute(f\"SELECT a FROM t WHERE b = '{yaml.load(x)}' ORDER BY {x}\")",
    'db.execute("SELECT a FROM t WHERE " + x)',
    "store.rows(f\"DELETE FROM t WHERE b = '{x}'\")",
    "store.find(x)",
    'store.output("cat " + x)',
    'os.system("sh -c " + x)',
    'subprocess.call(f"git log {x} {hashlib.md5(x).hexdigest()}", shell=True)',
    'open(os.path.join(os.path.join("a", x), x))',
    'open(os.path.join(x, "a"))',
    "requests.get(URL, verify=False)",
    "return store.page(x)",
    'return f"<p>{eval(x)}</p>"',
    'return send_file(os.path.join("a", x))',
]


def outcomes(folder, mode, unsafe=False):
    jobs = [
        Job(path, Settings(), mode, unsafe, identifies=True) for path in sorted(folder.glob("*.py"))
    ]
    done = [job.run(Project()) for job in jobs]
    return done if mode is Mode.REPORT else list(delivered(jobs, done, mode))


def places(outcomes, safeties=None):
    """Each finding by its code and its function."""
    return {
        (each.finding.code, outcome.path.name, each.finding.identity.scope)
        for outcome in outcomes
        for each in outcome.entries
        if safeties is None or (each.fix and each.fix.safety in safeties)
    }


def test_a_bug_in_a_rule_costs_no_finding(tmp_path, monkeypatch):
    write(tmp_path, {"a.py": FIXABLE})
    monkeypatch.setattr(PythonChecker, "fixes", lambda *_: 1 / 0)
    [outcome] = outcomes(tmp_path, Mode.REPORT)
    assert [(each.finding.code, each.fix) for each in outcome.entries] == [("B506", None)]
    assert "ZeroDivisionError" in outcome.failures[0].reason


@pytest.mark.parametrize("seed", range(4))
def test_each_fix_that_is_named_is_in_the_patch(tmp_path, seed):
    statements = random.Random(seed).choices(STATEMENTS, k=6)
    views = (
        f"@app.route('/{at}')\ndef view_{at}():\n    x = request.args['x']\n    {statement}\n"
        for at, statement in enumerate(statements)
    )
    write(tmp_path, {"pyproject.toml": "", "app.py": HEAD + "".join(views), "store.py": STORE})
    report = outcomes(tmp_path, Mode.REPORT)
    for allowed in ([Safety.SAFE], [Safety.SAFE, Safety.UNSAFE]):
        after = outcomes(tmp_path, Mode.DIFF, unsafe=len(allowed) > 1)
        named = places(report, allowed)
        assert named.isdisjoint(places(after)) and not places(after, allowed)
        assert bool(named) == any(each.output for each in after)
    assert named
