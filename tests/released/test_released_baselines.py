"""`baseline-1/known.json` is in format 1, as the last release wrote it for the module beside it."""

import json

import pytest
from surface import HERE

from check_project import check, check_json, write

KNOWN = (HERE / "baseline-1/known.json").read_text()
SHOP = (HERE / "baseline-1/shop.py.txt").read_text()


@pytest.fixture
def project(tmp_path):
    table = '[tool.wellform]\nbaseline = "known.json"\n'
    write(tmp_path, {"pyproject.toml": table, "known.json": KNOWN, "shop.py": SHOP})
    return tmp_path


def assert_accepts_all(project):
    run = check(project, ".")
    assert (run.status, run.stderr) == (0, "")
    assert f"accepts {len(json.loads(KNOWN)['findings'])} findings" in run.text


def test_it_accepts_what_it_did_and_no_more(project):
    assert_accepts_all(project)
    write(project, {"shop.py": SHOP + "run(request.form['d'])\n"})
    assert_accepts_all(project)
    write(project, {"shop.py": SHOP.replace("marlin", "salmon")})
    assert check_json(project, ".").pick("code") == [("B105",)]
    assert (project / "known.json").read_text() == KNOWN


@pytest.mark.parametrize("path", [".", "other.py"])
def test_and_so_it_does_once_it_is_written_again(project, path):
    write(project, {"other.py": ""})
    assert check(project, path, "--write-baseline=known.json").status == 0
    assert json.loads((project / "known.json").read_text())["version"] == 2
    assert_accepts_all(project)
