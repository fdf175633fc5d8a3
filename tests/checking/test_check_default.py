"""By default, `check` and the editor show what is worth acting on, and the gravest first."""

import json
import re

from check_project import check, check_json, notebook, write

MIXED = "import subprocess\nassert value\nexec(code)\n"
EVERYTHING = ("--select=ALL", "--severity=notice")


def test_the_summary_counts_what_is_left_out(tmp_path):
    write(tmp_path, {"a.py": MIXED, "b.ipynb": json.dumps(notebook("assert value"))})
    last = check(tmp_path, ".").text.splitlines()[-1]
    assert last == "3 minor findings left out. See all with --select ALL --severity notice."
    assert "1 minor finding left" in check(tmp_path, ".", "--ignore=B101").text
    assert "left out" not in check(tmp_path, ".", *EVERYTHING).text
    assert check(tmp_path, "b.ipynb").status == 0


def test_a_named_code_is_shown_whatever_the_project_sets(tmp_path):
    write(tmp_path, {"pyproject.toml": '[tool.wellform]\nseverity = "high"\n', "a.py": MIXED})
    assert check_json(tmp_path, ".", "--select=B404,B101").pick("code") == [("B404",), ("B101",)]
    assert check_json(tmp_path, ".", "--select=B1").json == []


def test_so_is_one_that_bandits_settings_name(tmp_path):
    write(tmp_path, {".bandit": "[bandit]\ntests = B101\n", "a.py": MIXED})
    assert check_json(tmp_path, ".").pick("code") == [("B101",)]


def test_the_gravest_come_first_and_one_cause_is_one_entry(tmp_path):
    view = "from flask import request\nfrom shell import run\nrun(request.args['a'])\n"
    shell = "import os\ndef run(command):\n    os.system(command)  # nosec\n"
    files = {"a.py": "password = 'hunter2'\nexec(code)\n", "b.py": view, "c.py": view}
    write(tmp_path, {**files, "shell.py": shell})
    text = check(tmp_path, ".").text
    heads = re.findall(r"^(\w\.py):\d+:\d+: (\w+)", text, re.MULTILINE)
    assert heads == [("b.py", "B605"), ("c.py", "B605"), ("a.py", "B102"), ("a.py", "B105")]
    assert "= 1 more with the same sink or source:\nc.py:3:1" in text and text.count("advice") == 2


def test_only_what_is_shown_is_fixed(tmp_path):
    write(tmp_path, {"a.py": "assert value\n"})
    assert check(tmp_path, ".", "--fix", "--unsafe-fixes").status == 0
    assert (tmp_path / "a.py").read_text() == "assert value\n"
    check(tmp_path, ".", "--fix", "--unsafe-fixes", "--select=B101")
    assert "raise AssertionError" in (tmp_path / "a.py").read_text()


def test_a_baseline_keeps_the_entries_that_are_now_hidden(tmp_path):
    def accepted():
        return sorted(e["code"] for e in json.loads((tmp_path / "b.json").read_text())["findings"])

    write(tmp_path, {"a.py": MIXED})
    check(tmp_path, ".", "--write-baseline=b.json", *EVERYTHING)
    run = check(tmp_path, ".", "--baseline=b.json")
    assert (run.status, run.stderr) == (0, "") and "left out" not in run.text
    write(tmp_path, {"a.py": MIXED + "assert other\n"})
    check(tmp_path, ".", "--write-baseline=b.json")
    assert accepted() == ["B101", "B102", "B404"]
    assert check_json(tmp_path, ".", "--baseline=b.json", *EVERYTHING).pick("line") == [(4,)]
    write(tmp_path, {"a.py": "exec(code)\n"})
    check(tmp_path, ".", "--write-baseline=b.json")
    assert accepted() == ["B102"]


async def test_the_editor_has_the_same_default(scripted):
    for settings, expected in (({}, ["B102"]), ({"severity": "notice"}, ["B404", "B101", "B102"])):
        editor = await scripted(settings=settings)
        assert [code for code, _ in await editor.underlined(editor.open(MIXED))] == expected


def test_a_flow_that_several_files_lead_to_is_shown_once(tmp_path):
    tag = """\
from django import template
from django.utils.safestring import mark_safe
register = template.Library()
@register.simple_tag
def heading(asked):
    return mark_safe("<b>" + asked.GET["sort"])
"""
    view = "from django.shortcuts import render\ndef f(request):\n    render(request, 'a.html')\n"
    page = "{% heading request %}"
    files = {"a.py": view, "b.py": view, "tags.py": tag, "templates/a.html": page}
    write(tmp_path, {"pyproject.toml": "", **files})
    every = check_json(tmp_path, ".", "--select=B703").pick("path")
    assert {("a.py",), ("b.py",)} <= set(every)
    assert check_json(tmp_path, ".").pick("path") == [("a.py",)]
    assert check_json(tmp_path, "b.py").pick("path") == [("b.py",)]
    assert "minor finding" in check(tmp_path, ".").text
