"""Fixes that change another file than their finding's: all of their files, or none."""

import codecs
import subprocess

import pytest

from check_project import FIXABLE, FIXED, check, check_json, read, write
from wellform.checking import saving
from wellform.checking.outcome import Revision

VIEW = """\
from flask import Flask, request

import pages

app = Flask(__name__)


@app.route("/")
def index():
    return pages.greeting(request.args["name"])
"""
PAGES = 'def greeting(name):\n    return f"<h1>Hé {name}</h1>"\n'
ESCAPED = 'import html\n\n\ndef greeting(name):\n    return f"<h1>Hé {html.escape(name)}</h1>"\n'
FILES = {"pyproject.toml": "", "view.py": VIEW, "pages.py": PAGES}
FIX = "--fix", "--unsafe-fixes"


def test_the_report_says_which_file_a_fix_changes(tmp_path):
    write(tmp_path, FILES)
    [(code, fix)] = check_json(tmp_path, ".").pick("code", "fix")
    assert code == "WF104" and fix["title"].endswith(", in pages.py")


def test_several_findings_share_one_change_beside_each_files_own_fixes(tmp_path):
    def as_saved(text):
        return codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode()

    views = {f"view{number}.py": VIEW + FIXABLE for number in range(8)}
    write(tmp_path, FILES | views | {"pages.py": as_saved(PAGES + FIXABLE)})
    before = read(tmp_path, [*FILES, *views])
    diff = check(tmp_path, ".", "--diff", "--unsafe-fixes", "-j2")
    assert read(tmp_path, before) == before
    assert "18 findings fixed by this patch, 0 left" in diff.stderr
    assert "18 findings fixed, 0 left" in check(tmp_path, ".", *FIX, "-j2").text
    after = read(tmp_path, before)
    assert after["pages.py"] == as_saved(ESCAPED + FIXED)
    assert after["view0.py"] == (VIEW + FIXED).encode()
    write(tmp_path, before)
    subprocess.run(["git", "apply"], cwd=tmp_path, input=diff.stdout, check=True)
    assert read(tmp_path, before) == after


def test_a_read_only_file_costs_only_the_fix_that_needs_it(tmp_path):
    write(tmp_path, FILES | {"view.py": VIEW + FIXABLE})
    (tmp_path / "pages.py").chmod(0o444)
    run = check(tmp_path, "view.py", *FIX)
    assert run.status == 2 and "could not be fixed: pages.py: the file is read-only" in run.text
    assert "1 finding fixed, 1 left" in run.text
    assert (tmp_path / "view.py").read_text() == VIEW + FIXED
    assert (tmp_path / "pages.py").read_bytes() == PAGES.encode()


def test_no_fix_is_named_for_a_file_that_cannot_be_decoded(tmp_path):
    write(tmp_path, FILES | {"pages.py": PAGES.encode("latin-1")})
    assert check_json(tmp_path, "view.py").pick("code", "fix") == [("WF104", None)]


def test_standard_input_gets_no_fix_in_another_file(tmp_path):
    write(tmp_path, FILES)
    run = check(tmp_path, "-", "--stdin-filename=view.py", *FIX, stdin=VIEW.encode())
    assert run.text == VIEW and "WF104" in run.stderr and "fix:" not in run.stderr
    assert (tmp_path / "pages.py").read_bytes() == PAGES.encode()


@pytest.mark.parametrize("edited", ["a.py", "b.py"])
def test_files_go_back_if_one_has_changed_meanwhile(tmp_path, edited):
    files = {"a.py": b"old", "b.py": b"old", edited: b"theirs"}
    write(tmp_path, files)
    with pytest.raises(saving.NotSavedError, match="changed") as error:
        saving.save_all([Revision(tmp_path / name, b"old", b"new") for name in files])
    assert error.value.path.name == edited
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == files
