"""A baseline accepts today's findings, and no others."""

import json
import os
import random
import subprocess

import pytest
from lsprotocol import types

from check_project import COMMAND, FIXABLE, FIXED, check, check_json, notebook, write
from editor import until
from wellform.core.text import Point
from wellform.python.syntax.fingerprints import Fingerprints

APP = """import subprocess
PASSWORD = 'hunter2-Zq9'
def run(command):
    subprocess.run(command, shell=True, check=True)
def load(text):
    return eval(text)
"""
REFORMATTED = """# A comment.
import subprocess


def load(text):
    return eval(  # why
        text,
    )


PASSWORD = "hunter2-Zq9"


def run_it(command):
    subprocess.run(
        command,
        shell=True,
        check=True,
    )
"""
BASELINE = "--baseline=known.json"


@pytest.fixture
def project(tmp_path):
    write(tmp_path, {"pyproject.toml": "", "src/app.py": APP})
    assert check(tmp_path, ".", "--write-baseline=known.json", "--severity=notice").status == 0
    return tmp_path


def new(project, *arguments):
    return check_json(project, BASELINE, *arguments or ["."]).pick("path", "code", "line")


def entries(project):
    return [
        (e["path"], e["code"]) for e in json.loads((project / "known.json").read_text())["findings"]
    ]


def test_the_file_is_sorted_and_holds_no_source_text(project):
    text = (project / "known.json").read_text()
    assert json.loads(text)["version"] == 2 and "hunter2" not in text
    assert [code for _, code in entries(project)] == ["B105", "B404", "B307", "B602"]
    assert text.count("\n") == len(entries(project)) + 5


def test_format_1_goes_on_matching(tmp_path):
    entry = {"path": "a.py", "scope": "f", "code": "B102", "severity": "medium", "traced": False}
    saved = {"version": 1, "findings": [entry | {"fingerprint": "48dfec6b7152c203"}]}
    source = "def f(code):\n    exec(f'{code!r:>9} é', {'a': [1, 2.5, None, b'x']}, locals=...)\n"
    write(tmp_path, {"a.py": source, "known.json": json.dumps(saved).encode("utf-8-sig")})
    assert new(tmp_path) == []


def test_moving_and_reformatting_changes_nothing(project):
    write(project, {"src/app.py": REFORMATTED.replace("\n", "\r\n")})
    run = check(project, ".", BASELINE)
    assert (run.status, run.stderr) == (0, "") and "accepts 4 findings" in run.text
    assert check(project / "src", "app.py", "--baseline=../known.json").status == 0


def test_a_renamed_file_is_accepted_once(project):
    (project / "src/app.py").rename(project / "main.py")
    assert new(project) == new(project, "main.py") == []
    write(project, {"twin.py": APP})
    assert {path for path, *_ in new(project)} == {"twin.py"}


def test_a_second_copy_is_new(project):
    write(project, {"src/app.py": f"def first(text):\n    return eval(text)\n{APP}", "b.py": APP})
    assert [row for row in new(project) if row[0] != "b.py"] == [("src/app.py", "B307", 2)]
    assert len(new(project, "b.py")) == 3


def test_a_real_key_in_place_of_an_accepted_one_is_new(project):
    for key in ("k3Jd9aQ1xV7mZp2LwT8rYb5N", "u6Hs4cE0gR9nXf1KoW3tPq7M"):
        write(project, {"src/app.py": APP.replace("hunter2-Zq9", key)})
        assert new(project) == [("src/app.py", "B105", 2)]
        check(project, ".", "--write-baseline=known.json")


def test_a_table_may_grow_around_an_accepted_entry(tmp_path):
    write(tmp_path, {"a.py": "USER = {'name': 'a', 'password': 'hunter2-Zq9'}\n"})
    check(tmp_path, ".", "--write-baseline=known.json")
    write(tmp_path, {"a.py": "USER = {\n'token': 'x7-Zq9',\n'password': 'hunter2-Zq9',\n}\n"})
    assert new(tmp_path) == [("a.py", "B105", 2)]


def test_a_finding_that_request_data_now_reaches_is_new(project):
    write(project, {"src/app.py": f"{APP}from flask import request\nload(request.args['a'])\n"})
    assert new(project) == [("src/app.py", "B307", 6)]


def test_so_is_one_that_was_already_as_severe_as_can_be(project):
    write(project, {"src/app.py": f"{APP}from flask import request\nrun(request.args['a'])\n"})
    assert new(project) == [("src/app.py", "B602", 4)]


VIEWS = """import os
from flask import Flask, request
from terms import term
app = Flask(__name__)
def run(command):
    os.system(command)
@app.get("/a")
def first():
    text = request.args["a"] + term()
    run(text)
"""
TERMS = "from flask import request\ndef term():\n    return request.args.get('t')\n"
SECOND = '@app.get("/b/<name>")\ndef second(name):\n    run({})\n'


@pytest.fixture
def views(tmp_path):
    write(tmp_path, {"pyproject.toml": "", "views.py": VIEWS, "terms.py": TERMS})
    check(tmp_path, ".", "--write-baseline=known.json")
    return tmp_path


@pytest.mark.parametrize(
    "files",
    [
        {"views.py": VIEWS + SECOND.format("name")},
        {"views.py": VIEWS + SECOND.format("request.args['a']")},
        {"views.py": VIEWS.replace("term()", "term() + request.args['b']")},
        {"views.py": VIEWS.replace("    run(t", "    text += request.cookies['c']\n    run(t")},
        {"views.py": VIEWS.replace('args["a"]', 'form["a"]')},
        {"terms.py": TERMS.replace("('t')", "('t') or request.form['t']")},
    ],
)
def test_another_source_makes_it_new(views, files):
    write(views, files)
    assert new(views) == new(views, *files) == [("views.py", "B605", 6)]
    check(views, ".", "--write-baseline=known.json")
    assert new(views) == [] and len(entries(views)) == 1


def test_moving_renaming_or_removing_a_source_does_not(views):
    moved = VIEWS.replace("first", "index").replace('["a"]', "[\n'a'\n].strip()")
    write(views, {"views.py": f"\n\n{moved.replace('text', 'given')}"})
    assert new(views) == []
    write(views, {"terms.py": "def term():\n    return ''\n"})
    assert new(views) == []


def test_a_minor_finding_stays_accepted_if_its_repeat_comes_first(tmp_path):
    start = "import logging\nfrom flask import request\nname = request.args['a']\n"
    calls = ["logging.info(name)\n", "logging.error(name)\n"]
    write(tmp_path, {"a.py": start + "".join(calls)})
    check(tmp_path, ".", "--write-baseline=known.json", "--severity=low")
    write(tmp_path, {"a.py": start + "".join(reversed(calls))})
    assert len(entries(tmp_path)) == 1 and new(tmp_path, ".", "--severity=low") == []


def test_overlapping_runs_keep_each_others_entries(tmp_path):
    """The first has read the baseline and waits for its file, a pipe, while the second writes."""
    write(tmp_path, {"pyproject.toml": "", "b.py": "exec(code)\n"})
    os.mkfifo(tmp_path / "a.py")
    first = subprocess.Popen([*COMMAND, "a.py", "--write-baseline=known.json"], cwd=tmp_path)
    with (tmp_path / "a.py").open("w") as pipe:
        assert check(tmp_path, "b.py", "--write-baseline=known.json").status == 0
        pipe.write("eval(text)\n")
    assert first.wait() == 0 and entries(tmp_path) == [("a.py", "B307"), ("b.py", "B102")]
    assert not list(tmp_path.glob("*.lock"))


def test_links_to_a_module_or_to_the_baseline_change_nothing(project):
    (project / "alias.py").symlink_to("src/app.py")
    assert new(project) == []
    (project / "link.json").symlink_to("known.json")
    write(project, {"b.py": "exec(code)\n"})
    check(project, ".", "--write-baseline=link.json")
    assert (project / "link.json").is_symlink() and ("b.py", "B102") in entries(project)


def test_a_flag_does_not_move_the_projects_patterns(project):
    write(project, {"pyproject.toml": '[tool.wellform]\nexclude = ["/b.py"]\n'})
    write(project, {"src/b.py": "exec(code)\n"})
    assert check(project / "src", ".", "--baseline=../known.json").status == 1


def test_stale_entries_are_reported_and_fail_nothing(project):
    write(project, {"src/app.py": APP.replace("eval", "int"), "other.py": ""})
    run = check(project, ".", BASELINE)
    assert run.status == 0 and "src/app.py: stale in the baseline: B307 in `load`" in run.stderr
    assert "stale" not in check(project, "other.py", BASELINE).stderr
    assert "stale" not in check(project, ".", BASELINE, "--ignore=B307").stderr
    (project / "src/app.py").unlink()
    assert check(project, ".", BASELINE).stderr.count("stale in") == 4


def test_writing_for_some_files_or_codes_keeps_the_other_entries(project):
    before = entries(project)
    write(project, {"z.ipynb": json.dumps(notebook("exec(code)"))})
    check(project, "z.ipynb", "--write-baseline=known.json")
    check(project, ".", "--write-baseline=known.json", "--select=B602")
    write(project, {"pyproject.toml": '[tool.bandit]\nskips = ["B307"]\n'})
    check(project, ".", "--write-baseline=known.json")
    assert entries(project) == [*before, ("z.ipynb", "B102")] and new(project) == []
    write(project, {"src/app.py": "def broken(:\n"})
    assert check(project, ".", "--write-baseline=known.json").status == 2
    assert entries(project) == [*before, ("z.ipynb", "B102")]


def test_only_new_findings_are_fixed(tmp_path):
    write(tmp_path, {"a.py": FIXABLE})
    check(tmp_path, ".", "--write-baseline=known.json")
    write(tmp_path, {"a.py": FIXABLE + "yaml.load(other)\n"})
    assert check(tmp_path, ".", BASELINE, "--fix").status == 0
    assert (tmp_path / "a.py").read_text() == FIXABLE + "yaml.safe_load(other)\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{\n<<<<<<< HEAD\n"version": 2', "merge conflict. Take either side"),
        ("{", "line 1"),
        ('{"version": 3}', "newer Wellform"),
        ("[]", "not a baseline"),
    ],
)
def test_a_bad_file_is_refused_and_not_overwritten(tmp_path, content, cause):
    write(tmp_path, {"a.py": FIXABLE, "known.json": content})
    for flags in ([BASELINE, "--fix"], ["--write-baseline=known.json"]):
        run = check(tmp_path, ".", *flags)
        assert run.status == 2 and cause in run.stderr
    assert (tmp_path / "known.json").read_text() == content
    assert (tmp_path / "a.py").read_text() != FIXED


def test_a_missing_file_is_an_error(project):
    run = check(project, ".", "--baseline=typo.json")
    assert run.status == 2 and "no such file" in run.stderr
    run = check(project, ".", "--write-baseline=src/app.py/known.json")
    assert run.status == 2 and "known.json cannot be written" in run.stderr


async def test_the_editor_honours_it(project, scripted):
    write(project, {"pyproject.toml": '[tool.wellform]\nbaseline = "known.json"\n'})
    editor = await scripted()
    buffer = editor.open(text := REFORMATTED + "exec(code)\n", (project / "src/app.py").as_uri())
    assert await editor.underlined(buffer) == [("B102", "exec(code)")]
    write(project, {"src/app.py": text})
    check(project, ".", "--write-baseline=known.json")
    event = types.FileEvent((project / "known.json").as_uri(), types.FileChangeType.Changed)
    editor.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))
    await until(lambda: not editor.pushed[buffer.uri][1])


def test_layout_never_changes_a_fingerprint_and_syntax_always_does():
    chance, seen = random.Random(0), {}
    atoms = [
        "a",
        "b",
        "1",
        "'1'",
        "''",
        "None",
        "[]",
        "[a]",
        "[a, b]",
        "[[a], b]",
        "a.b",
        "-a",
        "k=a",
    ]
    for _ in range(300):
        arguments = sorted(chance.sample(atoms, 3), key=lambda each: "=" in each)
        gap = chance.choice([" ", "\n", "  # c\n  "])
        spread = f"\n\nf({gap}{f',{gap}'.join(arguments)},)".replace("'", '"')
        identity = Fingerprints(plain := f"f({', '.join(arguments)})").at(Point(1, 1))
        assert Fingerprints(spread).at(Point(3, 1)) == identity
        assert seen.setdefault(identity, plain) == plain
