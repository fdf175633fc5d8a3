"""Choosing findings by code, severity and file: the same in `check`, its fixes and the editor."""

import json

import pytest

from check_project import FIXABLE, FIXED, check, check_json, notebook, write

MIXED = "import subprocess\nassert value\nexec(code)\nsubprocess.run(code, shell=True)\n"


def codes(folder, *arguments):
    return [code for (code,) in check_json(folder, ".", *arguments).pick("code")]


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("", "B102 B602"),
        ("--select=ALL --severity=notice", "B404 B101 B102 B602"),
        ("--severity=notice", "B404 B101 B102 B602"),
        ("--select=B404", "B404"),
        ("--select=B1 --select B602", "B101 B102 B602"),
        ("--ignore=B1", "B602"),
        ("--select=B102,B6 --ignore=B1,B6", "B102"),
        ("--select=ALL --ignore=B404", "B101 B102 B602"),
        ("--severity=low", "B101 B102 B602"),
        ("--severity=high", "B602"),
        ("--exclude=b.py --exclude=src/*.py", ""),
    ],
)
def test_flags(tmp_path, flags, expected):
    write(tmp_path, {"src/a.py": MIXED})
    assert codes(tmp_path, *flags.split()) == expected.split()


async def test_the_editor_and_the_fixes_agree_with_check(tmp_path, scripted):
    settings = '[tool.wellform]\nseverity = "low"\nper-file-ignores = {"old/" = ["B5", "B101"]}\n'
    text = MIXED + FIXABLE
    write(tmp_path, {"pyproject.toml": settings, "old/a.py": text, "new.py": FIXABLE})
    assert check_json(tmp_path, ".", "--fix").pick("code") == [("B102",), ("B602",)]
    assert [(tmp_path / name).read_text() for name in ("old/a.py", "new.py")] == [text, FIXED]
    editor = await scripted()
    buffer = editor.open(text, (tmp_path / "old/a.py").as_uri())
    assert [code for code, _ in await editor.underlined(buffer)] == ["B102", "B602"]
    assert not await editor.actions(buffer, only=["source.fixAll"])


async def test_a_quick_fix_is_offered_beside_an_ignored_finding(scripted):
    editor = await scripted(settings={"ignore": ["B102"]})
    buffer = editor.open("import yaml\nexec(yaml.load(text))\n")
    await editor.perform((await editor.actions(buffer, "yaml.load"))[0])
    assert "exec(yaml.safe_load(text))" in buffer.text


@pytest.mark.parametrize(
    ("flag", "said"),
    [
        ("--select=B6O8", "the nearest is B608"),
        ("--ignore=S307", "the nearest is B307"),
        ("--ignore=wf101", "the nearest is WF101"),
        ("--select=F401", "needs `ruff-diagnostics`"),
        ("--select=W", "needs `ruff-diagnostics`"),
        ("--select=B101 --ignore=B101", "nothing would be reported"),
    ],
)
def test_a_code_that_would_select_nothing_is_refused(tmp_path, flag, said):
    run = check(tmp_path, ".", *flag.split())
    assert run.status == 2 and said in run.stderr


def test_the_projects_own_ruff_settings_hold(tmp_path):
    ruff = '[tool.ruff]\nfix = true\nexclude = ["made"]\nlint.select = ["C4", "S"]\n'
    text = "import os\nexec(dict())\n"
    write(tmp_path, {"pyproject.toml": ruff, "a.py": text, "made/b.py": "dict()\n"})
    assert codes(tmp_path, "--ruff-diagnostics") == ["B102", "C408"]
    assert codes(tmp_path) == ["B102"]
    check(tmp_path, ".", "--ruff-diagnostics", "--fix", "--unsafe-fixes")
    assert (tmp_path / "a.py").read_text() == "import os\nexec({})\n"


@pytest.mark.parametrize("ruff", ["", "[tool.ruff]"])
def test_selecting_a_rule_of_ruffs_turns_it_on(tmp_path, ruff):
    write(tmp_path, {"pyproject.toml": ruff, "a.py": "x = dict()\n"})
    assert codes(tmp_path, "--ruff-diagnostics", "--select=C408") == ["C408"]


def test_a_notebook_is_not_held_to_a_modules_layout(tmp_path):
    ruff = '[tool.ruff]\nlint.select = ["E", "W", "F"]\n'
    cells = json.dumps(notebook("print(1)", "import os\nos.getcwd()"))
    write(tmp_path, {"pyproject.toml": ruff, "a.ipynb": cells})
    assert codes(tmp_path, "--ruff-diagnostics") == []


def test_a_finding_is_selected_by_the_codes_that_were_merged_into_it(tmp_path):
    imports = "from django.utils.safestring import mark_safe\nimport flask, urllib.request\n"
    calls = (
        "def f(text):\n    mark_safe(text)\n    urllib.request.urlopen(flask.request.args['a'])\n"
    )
    write(tmp_path, {"a.py": imports + calls})
    assert codes(tmp_path, "--select=B308") == ["B703"]
    assert codes(tmp_path, "--select=WF103") != []


def test_patterns_reach_into_a_package_with_a_pyproject_of_its_own(tmp_path):
    settings = '[tool.wellform]\nper-file-ignores = {"lib/old/" = ["B102"]}\n'
    files = {"lib/pyproject.toml": "", "lib/old/a.py": "exec(code)\n"}
    write(tmp_path, {"pyproject.toml": settings, **files})
    assert codes(tmp_path) == []


def test_exit_zero_hides_findings_but_not_failures(tmp_path):
    write(tmp_path, {"a.py": MIXED, "b.py": "def f(:\n"})
    assert check(tmp_path, "a.py", "--exit-zero").status == 0
    assert check(tmp_path, ".", "--exit-zero").status == 2
