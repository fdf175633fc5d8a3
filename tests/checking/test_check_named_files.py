"""A run on a few files, as pre-commit makes, sees the flows through them."""

import pytest

from check_project import FIXABLE, check, check_json, write

VIEW = "from flask import request\nfrom shop import {0}\ndef view():\n    {0}(request.args['a'])\n"
FILES = {
    "pyproject.toml": "",
    "shop/__init__.py": "from .disk import read\nfrom .service import fetch\n",
    "shop/disk.py": "def read(name):\n    return open(name).read()\n",
    "shop/service.py": "from . import disk\ndef fetch(name):\n    return disk.read(name)\n",
    "direct.py": VIEW.format("read") + FIXABLE,
    "indirect.py": VIEW.format("fetch"),
    "unrelated.py": "from flask import request\nopen(request.args['a'])\ndef broken(:\n",
}


@pytest.mark.parametrize(
    ("named", "reported"),
    [
        ("shop/disk.py", "direct.py indirect.py"),
        ("shop/service.py", "indirect.py"),
        ("indirect.py", "indirect.py"),
        ("shop/disk.py indirect.py", "indirect.py direct.py"),
    ],
)
def test_a_flow_is_reported_whichever_of_its_files_is_named(tmp_path, named, reported):
    write(tmp_path, FILES)
    found = check_json(tmp_path, *named.split()).pick("path", "code")
    assert found == [(each, "WF101") for each in reported.split()]


def test_other_files_are_not_fixed_and_their_baseline_holds(tmp_path):
    write(tmp_path, FILES)
    check(tmp_path, ".", "--write-baseline=known.json")
    run = check(tmp_path, "shop/disk.py", "--baseline=known.json")
    assert (run.status, run.stderr) == (0, "") and "1 file checked" in run.text
    assert check(tmp_path, "shop/disk.py", "--fix", "--unsafe-fixes").status == 1
    assert (tmp_path / "direct.py").read_text() == FILES["direct.py"]


def test_a_helper_that_no_longer_sanitizes_is_seen(tmp_path):
    view = "import flask, helpers\ndef view():\n    open(helpers.clean(flask.request.args['a']))\n"
    helper = "def clean(name):\n    return name\n"
    write(tmp_path, {"pyproject.toml": "", "view.py": view, "helpers.py": helper})
    [(path, trace)] = check_json(tmp_path, "helpers.py").pick("path", "trace")
    assert (path, trace[1]["message"]) == ("view.py", "It passes through `clean`")


GUARDED = """import os, flask, guards
def plain():
    if guards.is_plain(name := flask.request.args['a']):
        open(name)
def merged_with_bandits():
    guards.require_plain(name := flask.request.args['a'])
    os.system('ls ' + name)
def nested():
    guards.require_plain(name := flask.request.args['a'])
    def later():
        open(name)
    return later
def unguarded():
    open(flask.request.args['b'])
"""
GUARDS = """def is_plain(name):
    return name.isalnum()
def require_plain(name):
    if not is_plain(name):
        raise ValueError(name)
"""


def test_a_weakened_guard_reports_the_flows_that_it_lets_by(tmp_path):
    write(tmp_path, {"pyproject.toml": "", "view.py": GUARDED, "guards.py": GUARDS})
    assert check_json(tmp_path, "guards.py").json == []
    write(tmp_path, {"guards.py": GUARDS.replace("name.isalnum()", "name != ''")})
    found = check_json(tmp_path, "guards.py").pick("path", "line")
    assert found == [("view.py", 4), ("view.py", 7), ("view.py", 11)]


def test_a_caller_that_could_not_be_checked_is_said(tmp_path):
    write(tmp_path, FILES | {"direct.py": FILES["direct.py"] + "def broken(:\n"})
    run = check_json(tmp_path, "shop/disk.py")
    assert run.status == 2 and "1 file could not be checked" in run.stderr
    assert {("direct.py", "unchecked"), ("direct.py", "WF101")} < set(run.pick("path", "code"))
