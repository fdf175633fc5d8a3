"""Which files are checked, and under which settings."""

import os
import subprocess
from pathlib import Path

import pytest

from check_project import FLAWED, check, check_json, write
from wellform.checking.discovery import discover
from wellform.checking.file_settings import FileSettings
from wellform.checking.outcome import Outcome

IGNORES = {
    ".gitignore": "\ufeff/top.py\r\nbuild/\r\n*_pb2.py\r\n!\r\nsrc/made/*\r\n!src/made/keep.py\r\n",
    ".git/info/exclude": "mine.py\ncore\n!core/\n",
    "src/.gitignore": "!kept_pb2.py\n/local.py\n!build/\n",
    "only/.gitignore": "*\n!*/\n!good.py\n",
}
SOURCES = """a.py top.py mine.py x_pb2.py build/a.py build/sub/a.py only/bad.py only/deep/good.py
src/top.py src/local.py src/kept_pb2.py src/x_pb2.py src/sub/local.py src/sub/mine.py
core/a.py src/build/a.py src/build/x_pb2.py src/made/a.py src/made/keep.py""".split()  # noqa: SIM905


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def found(*paths):
    return list(map(str, discover(map(Path, paths), FileSettings(("flags", {}), pytest.fail))))


@pytest.mark.parametrize(("cwd", "path"), [(".", "."), (".", "src"), ("src", "."), ("only", "..")])
def test_it_ignores_what_git_does(here, cwd, path):
    subprocess.run(["git", "init", "-q"], check=True)
    write(here, IGNORES | dict.fromkeys(SOURCES, ""))
    os.chdir(cwd)
    git = ["git", "ls-files", "--others", "--exclude-standard", f"{path}/*.py"]
    listed = subprocess.check_output(git, text=True).split()
    assert listed and sorted(map(os.path.relpath, found(path))) == sorted(listed)


def test_what_is_named_is_checked_although_it_is_ignored(here):
    write(here, IGNORES | dict.fromkeys([*SOURCES, "script"], ""))
    assert found("top.py", "script", "build") == [
        "top.py",
        "script",
        "build/a.py",
        "build/sub/a.py",
    ]


def test_environments_are_known_by_their_content(here):
    skipped = ["any/pyvenv.cfg", "any/a.py", "c/conda-meta/x", "c/a.py", "node_modules/a.py"]
    skipped += [".ipynb_checkpoints/a.ipynb", "._a.py", "a.txt"]
    checked = [".github/a.py", "B.PY", "a.ipynb", "a.pyw", "venv/a.py"]
    write(here, dict.fromkeys(skipped + checked, ""))
    assert found(".") == checked
    assert found("any") == ["any/a.py"]


def test_each_file_is_checked_once_and_nothing_hangs(here):
    write(here, {"src/a.py": ""})
    (here / "src/link.py").symlink_to("a.py")
    (here / "src/loop").symlink_to("..")
    (here / "src/dangling.py").symlink_to("nowhere")
    os.mkfifo("src/pipe.py")
    assert found("src", "src/a.py", ".") == ["src/a.py", "src/dangling.py"]


def test_a_folder_that_cannot_be_read_is_reported(here, monkeypatch):
    write(here, {"closed/a.py": "", "open/a.py": ""})
    scandir = os.scandir

    def refuse(folder):  # permissions would not stop root
        if folder.name == "closed":
            raise PermissionError(13, "Permission denied", str(folder))
        return scandir(folder)

    monkeypatch.setattr(os, "scandir", refuse)
    assert found(".") == [str(Outcome.unchecked(Path("closed"), "Permission denied")), "open/a.py"]


def test_each_project_has_its_own_settings(tmp_path):
    source = f"import os\nassert code\n{FLAWED}".replace("code", "id")
    files = {
        "one/pyproject.toml": '[tool.bandit]\nskips = ["B102"]\nexclude_dirs = ["old"]\n',
        "one/old/broken.py": "print 'x'",
        "two/.bandit": "[bandit]\nskips = B101\n",
        "two/pyproject.toml": '[tool.wellform]\nruff-diagnostics = true\nexclude = ["made"]\nx = 1',
    }
    names = ["one/a.py", "one/test_a.py", "two/a.py", "two/made/a.py", "two/sub/a.py"]
    write(tmp_path, files | dict.fromkeys(names, source) | {"two/sub/a.py": "exec(id)  # nosec"})
    run = check_json(tmp_path / "one", ".", "../two", "../two/made/a.py", "--severity=low")
    assert run.status == 1
    assert run.pick("path", "code") == [
        ("a.py", "B101"),
        ("../two/a.py", "F401"),
        ("../two/a.py", "B102"),
    ]
    assert run.stderr.count("there is no such setting") == 1
    flagged = check_json(tmp_path, "one/a.py", "--ruff-diagnostics", "--severity=low")
    assert flagged.pick("code") == [("F401",), ("B101",)]


def test_it_says_when_there_was_nothing_to_check(tmp_path):
    run = check(tmp_path, ".")
    assert run.status == 0 and run.text.startswith("No Python files")
