"""A file's name or text is shown as text: never as a CI runner's command or a terminal's escape."""

import re

import pytest

from check_project import FIXABLE, check, check_json, write
from wellform.cli import reports

NAMES = [
    "::warning::y.py",
    " ::stop-commands::y.py",
    "a\n::error::y.py",
    "a\r::error::y.py",
    "##[error]y.py",
    "##vso[task.complete]y.py",
    "\x1b[2Jy.py",
    "\x9b2Jy.py",
    "\u202ey.py",
]
FORMATS = [f"--output-format={each}" for each in reports.FORMATS]
OWN_COMMAND = re.compile(r"::\w+ title=Wellform ")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("names")
    write(folder, dict.fromkeys(NAMES, FIXABLE) | {"text.py": "exec(code)  # ##[error] \x1b[2J\n"})
    write(folder, {f"{name}w": "def (" for name in NAMES})
    return folder


def assert_only_text(output):
    assert output.replace("\n", "").replace("\t", "").isprintable()
    assert not re.search(r"##\w*\[", output)
    commands = (line for line in output.splitlines() if line.lstrip().startswith("::"))
    assert all(map(OWN_COMMAND.match, commands))


@pytest.mark.parametrize("flag", [*FORMATS, "--statistics", "--diff"])
def test_no_format_passes_them_on(project, flag):
    run = check(project, ".", flag)
    assert run.status == 2
    assert_only_text(run.text + run.stderr)


def test_json_still_has_the_real_names(project):
    assert {(name,) for name in NAMES} < set(check_json(project, ".").pick("path"))


def test_nor_does_a_name_that_is_taken_for_a_flag(project):
    assert_only_text(check(project, ".", "--\x1b[2J\n::error::y.py").stderr)
