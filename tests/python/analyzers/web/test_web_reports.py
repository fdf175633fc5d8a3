"""The findings on routes in suggestions, in the editor, and in all the ways of running `check`."""

import json
from dataclasses import replace

import pytest

from check_project import check, check_json, write
from marked import engine_with
from wellform.core.findings import Factor
from wellform.core.text import Snapshot
from wellform.python.checker import PythonChecker
from wellform.python.semantics.project import Project
from wellform.settings import Settings

START = """\
from flask import Blueprint, abort, request, session
from flask_login import login_required
import shop
orders = Blueprint("orders", __name__)
"""
ROUTE = '@orders.post("/orders/<int:n>/{}")\n'
GUARDED = START + "".join(
    f"{ROUTE.format(each)}@login_required\ndef {each}(n):\n    return shop.{each}(n)\n"
    for each in ("ship", "hold")
)
REFUND = "def refund(n):\n    return shop.refund(n)\n"
FLAWED = GUARDED + ROUTE.format("refund") + REFUND
HOOK = """\
from flask_login import login_required
from views import orders
@orders.before_request
@login_required
def gate(): pass
"""


def ranked(prompt, *texts):
    found = engine_with().rank(Snapshot(prompt), texts, repair=False)
    return [
        (each.candidate.text.strip(), [f.code for f in each.findings if f.code.startswith("WF")])
        for each in found
    ]


def test_a_suggestion_with_the_guard_comes_first():
    guarded = f"@login_required\n{REFUND}"
    assert ranked(GUARDED + ROUTE.format("refund"), REFUND, guarded) == [
        (guarded.strip(), []),
        (REFUND.strip(), ["WF201"]),
    ]


def test_a_body_owns_the_check_that_the_other_bodies_have():
    test = '    if "user" not in session:\n        abort(401)\n'
    checked = GUARDED.replace("@login_required\n", "").replace("(n):\n", f"(n):\n{test}")
    body = "    return shop.refund(n)\n"
    found = ranked(f"{checked}{ROUTE.format('refund')}def refund(n):\n", body, test + body)
    assert [codes for _, codes in found] == [[], ["WF201"]]


def test_a_body_is_not_to_blame_for_the_decorator_that_the_user_left_out():
    prompt = f"{GUARDED}{ROUTE.format('refund')}def refund(n):\n"
    assert ranked(prompt, "    return shop.refund(n)\n") == [("return shop.refund(n)", [])]


def test_a_setting_is_ranked():
    found = ranked("SECRET_KEY = None\n", "DEBUG = True\n", "DEBUG = False\n")
    assert found == [("DEBUG = False", []), ("DEBUG = True", ["WF301"])]


@pytest.mark.parametrize(
    ("comment", "count"), [("# nosec WF201", 0), ("# nosec", 0), ("# nosec WF202", 1)]
)
def test_a_comment_hides_it(comment, count):
    text = FLAWED.replace("def refund(n):", f"def refund(n):  {comment}")
    assert len(engine_with().diagnose(Snapshot(text)).findings) == count


def test_an_unsaved_edit_elsewhere_is_seen(tmp_path):
    write(tmp_path, {"pyproject.toml": "", "views.py": FLAWED, "gate.py": HOOK})
    checker = PythonChecker(project := Project(), Settings())
    views, gate = Snapshot(FLAWED, tmp_path / "views.py"), tmp_path / "gate.py"
    report = checker.rediagnose(views, [Factor.SECURITY])
    assert not report.findings and gate in report.rests_on
    project.files.set_buffer(gate, HOOK.replace("@login_required\n", ""))
    assert [f.code for f in checker.rediagnose(views, [Factor.SECURITY]).findings] == ["WF201"]
    moved = replace(views, text=f"\n\n{FLAWED}")
    assert checker.rediagnose(moved, [Factor.SECURITY]) == checker.diagnose(
        moved, [Factor.SECURITY]
    )


def test_the_cache_sees_a_hook_come_and_go(tmp_path):
    write(tmp_path, {"pyproject.toml": "", "views.py": FLAWED})
    for gate, codes in [("", ["WF201"]), (HOOK, []), (HOOK.replace("@login_req", "#"), ["WF201"])]:
        write(tmp_path, {"gate.py": gate})
        assert [each["code"] for each in check_json(tmp_path, ".").json] == codes


def test_sarif_and_a_baseline(tmp_path):
    write(tmp_path, {"pyproject.toml": "", "views.py": FLAWED})
    flags = ".", "--select", "WF2", "--output-format=sarif"
    [run] = json.loads(check(tmp_path, *flags).text)["runs"]
    assert [each["ruleId"] for each in run["results"]] == ["WF201"]
    check(tmp_path, ".", "--write-baseline", "old.json")
    write(tmp_path, {"views.py": FLAWED.replace("shop.refund(n)", "shop.refund(n, 1)")})
    assert check(tmp_path, ".", "--baseline", "old.json").status == 0
