"""A module that cannot be read may hide a flow, so the file that calls it does not pass."""

import json
import os
from pathlib import Path

import pytest

from check_project import check, check_json, write
from editor import until
from wellform.checking.job import Job
from wellform.core.text import MAX_SOURCE_BYTES
from wellform.python.semantics.project import Project
from wellform.settings import Settings

VIEW = "from flask import request\nfrom tools import read\nread(request.args['a'])\n"
DISK = b"def read(name):\n    return open(name)\n"
UNREADABLE = {
    "syntax error": DISK.replace(b"(name)\n", b"(name\n"),
    "newer syntax": DISK.replace(b"open(name)", b"open(name) $ later"),
    "Python 2": DISK.replace(b"return", b"print"),
    "conflict": b"<<<<<<< HEAD\n" + DISK + b"=======\n>>>>>>> other\n",
    "UTF-16": DISK.decode().encode("utf-16"),
    "null byte": DISK.replace(b"open", b"\0open"),
    "too long": DISK + b"#" * MAX_SOURCE_BYTES,
    "broken link": lambda path: path.symlink_to("nowhere.py"),
    "loop of links": lambda path: path.symlink_to(path.name),
    "pipe": lambda path: os.mkfifo(path),
}


@pytest.fixture
def project(tmp_path):
    files = {"view.py": VIEW, "tools/__init__.py": "from .disk import read\n"}
    write(tmp_path, files | {"pyproject.toml": "", "tools/disk.py": DISK})
    return tmp_path


@pytest.mark.parametrize("start", [b"# caf\xe9\n", b"# coding: nothing\n", b"# coding: latin-1\n"])
def test_a_bad_encoding_hides_nothing(project, start):
    write(project, {"tools/disk.py": start + DISK + b"# \xe9\n"})
    assert check_json(project, "view.py").pick("code") == [("WF101",)]


@pytest.mark.parametrize("damage", UNREADABLE.values(), ids=UNREADABLE)
def test_the_caller_is_unchecked_and_its_entry_stays(project, damage):
    check(project, ".", "--write-baseline=known.json")
    known = (project / "known.json").read_text()
    (disk := project / "tools/disk.py").unlink()
    damage(disk) if callable(damage) else disk.write_bytes(damage)
    run = check(project, "view.py", "--write-baseline=known.json")
    assert run.status == 2 and "it depends on tools/disk.py" in run.text
    assert (project / "known.json").read_text() == known and json.loads(known)["findings"]


@pytest.mark.parametrize("refused", [["read_bytes"], ["read_bytes", "stat", "lstat"]])
def test_so_it_is_without_the_right_to_read_a_file_or_a_folder(project, monkeypatch, refused):
    def refusing(method):  # permissions would not stop root
        def refuse(path, **options):
            if path.parent.name == "tools":
                raise PermissionError(13, "Permission denied")
            return method(path, **options)

        return refuse

    for name in refused:
        monkeypatch.setattr(Path, name, refusing(getattr(Path, name)))
    failure, *_ = Job(project / "view.py", Settings()).run(Project()).failures
    assert failure.reason.endswith("tools/__init__.py, which cannot be read: Permission denied")
    assert failure.place.span.start.line == 2


def test_an_excluded_or_unused_module_does_not_count(project):
    write(project, dict.fromkeys(["tools/disk.py", "tools/other.py"], "def ("))
    assert check(project, "view.py", "--exclude=disk.py").status == 0


async def test_the_editor_says_so_until_it_is_mended(project, scripted):
    editor = await scripted()
    disk = editor.open(UNREADABLE["Python 2"].decode(), (project / "tools/disk.py").as_uri())
    view = editor.open(VIEW, (project / "view.py").as_uri())
    assert await editor.underlined(view) == [("unchecked", "from tools import read")]
    editor.replace(disk, "print", "return")
    await until(lambda: [each.code for each in editor.pushed[view.uri][1]] == ["WF101"])
