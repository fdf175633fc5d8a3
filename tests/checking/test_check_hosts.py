"""The formats for code hosts, and the short ones for people."""

import json
import re

import pytest

from check_project import FLAWED, check, notebook, write

SECRET = "password = 'marlin42'\n"
QUOTED = "import os\nos.chmod('p{0}%0A[a](b)::x9', 0o777)\n"


@pytest.fixture
def report(tmp_path):
    """Runs in a folder below the repository's root."""

    def report(output_format, files, *flags):
        write(tmp_path, {".git/HEAD": "", **{f"sub/{name}": t for name, t in files.items()}})
        return check(tmp_path / "sub", ".", f"--output-format={output_format}", *flags)

    return report


def test_concise_has_a_line_for_each_finding(report):
    lines = report(
        "concise", {"a.py": f"import subprocess\n{SECRET}"}, "--select=ALL"
    ).text.splitlines()
    assert [line.split(": ")[:2] for line in lines[:2]] == [
        ["a.py:1:1", "B404 (notice)"],
        ["a.py:2:12", "B105 (low)"],
    ]
    assert lines[2].startswith("1 file checked")


def test_statistics(report):
    files = {"a.py": SECRET + FLAWED * 2}
    assert re.match(r"2\tB102\t.*exec\n1\tB105\t", report("text", files, "--statistics").text)
    assert report("json", files, "--statistics").pick("code", "count") == [("B102", 2), ("B105", 1)]


def test_github_escapes_properties_and_messages(report):
    first, second = report("github", {"a,b:c.py": QUOTED, "z.py": "def f(:\n"}).text.splitlines()
    place = "file=sub/a%2Cb%3Ac.py,line=2,endLine=2,col=1,endColumn=37"
    assert first.startswith(f"::error title=Wellform (B103),{place}::") and "%250A" in first
    assert second.startswith("::error title=Wellform (unchecked),file=sub/z.py,line=1")


def test_gitlab_tells_copies_apart_and_knows_them_after_a_move(report):
    before, after = (report("gitlab", {"a.py": top + FLAWED * 2}).json for top in ("", "\n"))
    assert len({each["fingerprint"] for each in before + after}) == 2
    assert (after[0]["check_name"], after[0]["severity"]) == ("B102", "major")
    assert after[0]["location"] == {"path": "sub/a.py", "lines": {"begin": 2, "end": 2}}


def test_sarif_has_what_github_shows(report):
    view = "from flask import request\nopen(request.args['a'])\n"
    [run] = report("sarif", {"a.py": QUOTED + view}).json["runs"]
    mode, path = run["results"]
    assert r"p{{0}}%0A\[a\](b)" in mode["message"]["text"]
    assert mode["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "sub/a.py"
    assert mode["partialFingerprints"] != path["partialFingerprints"]
    rules = run["tool"]["driver"]["rules"]
    assert all(r[k]["text"] for r in rules for k in ("shortDescription", "fullDescription", "help"))
    assert rules[1]["properties"] == {
        "tags": ["security", "external/cwe/cwe-022"],
        "precision": "high",
        "security-severity": "8.0",
    }


@pytest.mark.parametrize("options", [{"indent": 1}, {"ensure_ascii": False}])
def test_a_notebooks_region_covers_the_code_in_the_saved_json(report, options):
    saved = json.dumps(notebook('x = 1\nprint("é😀\t", exec(code))\n'), **options)
    [result] = report("sarif", {"a.ipynb": saved}).json["runs"][0]["results"]
    region = result["locations"][0]["physicalLocation"]["region"]
    line = saved.split("\n")[region["startLine"] - 1]
    assert line[region["startColumn"] - 1 : region["endColumn"] - 1] == "exec(code)"
