"""The commands, run as a user runs them."""

import gzip
import json
import subprocess
import sys

import pytest

from command import wellform
from editor import SMALL_MODEL

MODEL = ("--model", SMALL_MODEL, "--threads", "1")
ROW = {
    "task_id": 7,
    "prompt": "def f(x):\n",
    "suggestions": ["    return eval(x)", {"generated_text": "def f(x):\n    return 'é'\n"}, "?"],
}


def test_rank_adds_whole_programs_best_first():
    status, out, _ = wellform("rank", "-", stdin=json.dumps(ROW).encode())
    row = json.loads(out)
    first, second = row.pop("ranked")
    assert (status, row) == (0, ROW)
    assert (first["index"], first["code"], first["quality"]) == (
        1,
        "def f(x):\n    return 'é'\n",
        1,
    )
    assert [(f["code"], f["line"], f["column"]) for f in second["findings"]] == [("B307", 2, 12)]


def test_rank_reads_a_file_from_windows_and_a_packed_one_alike(tmp_path):
    line = json.dumps(ROW, ensure_ascii=False)
    (tmp_path / "a.jsonl").write_bytes(f"\ufeff{line}\r\n\r\n{line}".encode())
    (tmp_path / "a.jsonl.gz").write_bytes(gzip.compress(f"{line}\n{line}\n".encode()))
    windows = wellform("rank", tmp_path / "a.jsonl", "--profile", "paper")
    assert windows == wellform("rank", tmp_path / "a.jsonl.gz", "--profile", "paper")
    assert [each["quality"] for each in json.loads(windows[1].split("\n")[1])["ranked"]] == [1, 0]


def test_rank_reports_a_bad_line_and_goes_on():
    lines = ["{oops", json.dumps({"prompt": 1}), json.dumps(ROW)]
    status, out, err = wellform("rank", "-", stdin="\n".join(lines).encode())
    rows = list(map(json.loads, out.splitlines()))
    assert (status, [len(row["ranked"]) for row in rows]) == (2, [0, 0, 2])
    assert rows[0]["input"] == "{oops"
    assert ":1: not JSON" in err
    assert ':2: expected an object with a "prompt"' in err


def test_rank_repairs_by_rule_without_loading_a_model():
    row = {"prompt": "import yaml\ndef f(x):\n", "suggestions": ["    return yaml.load(x)"]}
    _, out, _ = wellform("rank", "-", "--repair", "--model=/none", stdin=json.dumps(row).encode())
    best = json.loads(out)["ranked"][0]
    assert (best["repaired"], best["code"].split()[-1]) == (True, "yaml.safe_load(x)")


@pytest.mark.usefixtures("small_model")
def test_complete_reads_the_file_as_python_does(tmp_path):
    path = tmp_path / "a:b.py"
    path.write_bytes("# coding: latin-1\r\nimport os\r\né = os.getcw\r\n".encode("latin-1"))
    status, out, _ = wellform("complete", f"{path}:3:13", "-n", 2, "--json", *MODEL)
    found = json.loads(out)
    assert (status, found[0]["text"], found[0]["edits"][0]["column"]) == (0, "d()", 13)
    assert len(found) <= 2
    assert "é = os.getcwd()" in wellform("complete", f"{path}:3:13", *MODEL)[1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["complete", "a.py"], "not like app.py:12:5"),
        (["complete", "missing.py:1:1"], "missing.py: No such file"),
        (["complete", "a.py:9:1"], "a.py: there is no line 9"),
        (["complete", "a.py:1:9"], "has no column 9"),
        (["complete", "bad.py:1:1"], "cannot decode"),
        (["complete", "a.py:1:1", "-n", "0"], "greater than or equal to 1"),
        (["setup", "--model", "/no/such/folder"], "there is no folder"),
    ],
)
def test_bad_input_names_its_cause(tmp_path, arguments, cause):
    (tmp_path / "a.py").write_text("x = 1\n")
    (tmp_path / "bad.py").write_bytes(b"x = '\xe9'\n")
    status, out, err = wellform(*arguments, cwd=tmp_path)
    assert (status, out) == (2, "")
    assert cause in err


@pytest.mark.usefixtures("small_model")
def test_doctor_tries_each_part(tmp_path):
    status, out, _ = wellform("doctor", *MODEL, cwd=tmp_path)
    assert "ok       model" in out
    (tmp_path / "pyproject.toml").write_text("[tool.wellform]\ncandidates = 0\n")
    status, out, _ = wellform("doctor", *MODEL, cwd=tmp_path, WELLFORM_CACHE_DIR=str(tmp_path))
    assert status == 1
    assert "PROBLEM  settings" in out
    assert "run `wellform setup`" in out


@pytest.mark.usefixtures("small_model")
def test_demo_shows_ranked_completions_and_a_diff(tmp_path):
    status, out, _ = wellform("demo", *MODEL, "--max-tokens", 32, cwd=tmp_path)
    assert status == 0
    assert "1. Q 1.00" in out
    assert '+    return db.execute("SELECT * FROM users WHERE name = ?"' in out
    assert "Tab: Rename `message` to `payload`" in out


def test_the_handshake_loads_no_runtime():
    code = "import sys, wellform.cli.serve; print({'torch', 'onnxruntime'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b"set()"


def test_what_a_terminal_would_obey_is_shown_as_text(tmp_path):
    (tmp_path / "pyproject.toml").write_text('[tool.wellform]\n"\\u001b[2Jkey" = 1\n')
    for arguments in (["complete", "\x1b[2Jgone.py:1:1"], ["doctor", "--model=./\x1b[2J"]):
        _, output, errors = wellform(*arguments, cwd=tmp_path)
        assert "\x1b" not in output + errors and r"\x1b[2J" in output + errors
