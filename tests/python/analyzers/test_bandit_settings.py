"""Bandit's settings and `# nosec`, held to Bandit's own command."""

import json
import random
import subprocess
import sys

import pytest

from check_project import check, check_json, write
from repairing import CHECKER, findings
from wellform.core.findings import Factor
from wellform.core.text import Snapshot

CODE = "import pickle\nassert eval(text)\nexec(text)  # nosec\nopen('/scratch/a')\n"
TREE = dict.fromkeys(
    ["app/main.py", "app/rebuild.py", "build/a.py", "checks/a.py", "checks/deep/b.py"], CODE
)


def ini(*lines):
    return {".bandit": "\n".join(["[bandit]", *lines, ""])}


def toml(*lines):
    return {"pyproject.toml": "\n".join(["[tool.bandit]", *lines, ""])}


def bandit(folder, *arguments):
    command = [sys.executable, "-m", "bandit", "-rqf", "json", ".", *arguments]
    results = json.loads(subprocess.run(command, cwd=folder, capture_output=True).stdout)["results"]
    return sorted(
        (r["filename"].removeprefix("./"), r["line_number"], r["test_id"]) for r in results
    )


@pytest.mark.parametrize(
    "files",
    [
        ini("exclude = build,./checks/deep,main"),
        ini("exclude = ./build/, checks", "skips = B101, B403", "ignore-nosec = true"),
        ini("tests = B307,B001", "skips = B322"),
        ini("configfile = ci/b.yaml", "skips = B403")
        | {"ci/b.yaml": "skips: [B101]\nexclude_dirs: [build]\n"},
        ini("configfile = b.yaml", "profile = few")
        | {"b.yaml": "profiles:\n  few:\n    include: [assert_used]\n"},
        {".bandit": "# YAML\nskips: [B101]\n"},
        toml('exclude_dirs = ["checks/*", "*/app/m*"]', 'include = ["*/a.py", "./app/*"]'),
        toml('assert_used.skips = ["./checks/*.py", "app/main.py", "*build.py"]'),
        toml('tests = ["B108", "B102"]', 'hardcoded_tmp_directory.tmp_dirs = ["/scratch"]')
        | ini("tests = B101"),
    ],
    ids=range(9),
)
def test_settings_mean_what_they_mean_to_bandit(tmp_path, files):
    write(tmp_path, TREE | files)
    run = check_json(tmp_path, ".", "--severity=notice")
    expected = bandit(tmp_path, *["-c", "pyproject.toml"] * ("pyproject.toml" in files))
    assert (run.status, sorted(run.pick("path", "line", "code"))) == (1, expected)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (toml('tests = ["S307"]'), "'S307', which is none of Bandit's checks"),
        (ini("tests = B307  # the one"), "'B307  # the one'"),
        (toml('tests = ["B307"]', 'skips = ["B307"]'), "B307 is in both"),
        (toml('skips = "B101"'), "must be a list of strings"),
        (ini("configfile = gone.yaml"), "there is no file 'gone.yaml'"),
        (ini("configfile = b.yaml") | {"b.yaml": "a: ["}, "Error parsing file"),
        (ini("profile = none"), "there is no profile"),
        (ini("level = HIGH"), "`level` in .bandit is not supported"),
    ],
    ids=range(8),
)
def test_settings_that_cannot_be_honoured_switch_nothing_off(tmp_path, files, cause):
    write(tmp_path, {"a.py": "eval(text)\n"} | files)
    run = check_json(tmp_path, ".")
    assert (run.status, run.pick("code")) == (2, [("B307",), ("unchecked",)])
    assert cause in run.stderr


def test_settings_that_do_nothing_get_one_warning(tmp_path):
    write(tmp_path, TREE | ini("exclude = build", "skips = B101, B403"))
    warnings = check(tmp_path, ".").stderr
    assert (warnings.count("write './build'"), warnings.count("no check ' B403'")) == (1, 1)


STATEMENTS = [
    "subprocess.run(~\n    'ls ' + a,~\n    shell=True,~\n)~",
    "def f(~\n    password='k9',~\n):~\n    assert eval(a)~",
    "x = f(~\n    '/tmp/a',~\n    token='k9',~\n)~",
    "try:~\n    exec(a)~\nexcept Exception:~\n    pass~",
    "q = (~\n    'SELECT a FROM t '~\n    'WHERE b = ' + a~\n)~",
    "d = {~\n    'a': 1,~\n    'password': 'k9',~\n}~",
]
COMMENTS = ["nosec", "nosec B602", "nosec: B105, B307", "nosec assert_used B106", "nosec why", "no"]


def test_nosec_hides_what_it_hides_from_bandit(tmp_path):
    dice = random.Random(0)

    def commented(statement):
        *pieces, _ = statement.split("~")
        return "".join(p + f"  # {dice.choice(COMMENTS)}" * (dice.random() < 0.3) for p in pieces)

    text = "import subprocess\n" + "".join(f"{commented(s)}\n" for s in STATEMENTS * 40)
    write(tmp_path, {"a.py": text})
    found = CHECKER.diagnose(Snapshot(text), [Factor.SECURITY]).findings
    expected = [(line, code) for _, line, code in bandit(tmp_path)]
    assert 100 < len(expected) < len(findings(text.replace("nosec", "")))
    assert sorted((each.span.start.line, each.code) for each in found) == expected


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("import os\nos.system('ls')  # nosec B605,B607\n", []),
        ("d = {\n 'token': 'a1',  # nosec B105\n 'password': 'b2',\n}\n", [3]),
        ("d = [\n '/tmp/a',\n '/tmp/b',  # nosec\n]\n", [2]),
        ("d = {  # nosec\n 'token': 'a1',\n 'password': 'b2',\n}\n", []),
    ],
)
def test_where_bandit_misreads_a_comment(text, left):
    found = CHECKER.diagnose(Snapshot(text), [Factor.SECURITY]).findings
    assert [each.span.start.line for each in found] == left
