"""The light install, in the environment that `.ci/test-light` has made."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from check_project import FIXABLE, FIXED, write
from editor import Editor

ROOT = Path(__file__).parents[2]
MOST_BYTES = 150e6


@pytest.fixture
def environment():
    return Path(os.environ["WELLFORM_LIGHT"])


@pytest.fixture
def wellform(environment, tmp_path):
    def run(*arguments, stdin=""):
        command = [environment / "bin/wellform", *arguments]
        return subprocess.run(command, cwd=tmp_path, input=stdin, capture_output=True, text=True)

    return run


def size_of(folder):
    return sum(each.lstat().st_size for each in folder.rglob("*"))


def test_it_is_small(environment):
    assert size_of(environment) < MOST_BYTES
    assert not [*environment.rglob("torch"), *environment.rglob("numpy")]


def test_check_fixes(wellform, tmp_path):
    write(tmp_path, {"a.py": FIXABLE})
    assert wellform("check", ".", "--output-format=sarif").returncode == 1
    assert wellform("check", ".", "--fix").returncode == 0
    assert (tmp_path / "a.py").read_text() == FIXED


def test_rank_repairs_by_rule(wellform):
    calls = "yaml.load(input())", "os.system(input())"
    rows = [{"prompt": "import os, yaml\n", "suggestions": [each]} for each in calls]
    done = wellform("rank", "-", "--repair", stdin="\n".join(map(json.dumps, rows)))
    repaired, left = (json.loads(line)["ranked"][0] for line in done.stdout.splitlines())
    assert done.returncode == 0 and "safe_load" in repaired["code"] and left["findings"]
    assert "only the rules repair" in done.stderr


@pytest.mark.parametrize("command", ["setup", "generate x", "complete a.py:1:1", "doctor", "bench"])
def test_a_command_that_needs_more_says_what_to_install(wellform, tmp_path, command):
    write(tmp_path, {"a.py": "\n"})
    done = wellform(*command.split())
    assert done.returncode and "pip install" in done.stdout + done.stderr
    assert "Traceback" not in done.stderr


async def test_the_server_gives_findings_and_fixes(environment):
    editor = Editor()
    await editor.start([str(environment / "bin/wellform"), "serve"], {})
    buffer = editor.open(FIXABLE)
    assert "pip install" in (await editor.settled()).detail
    await editor.perform((await editor.actions(buffer, "yaml.load"))[0])
    await editor.stop()
    assert buffer.text == FIXED


def test_the_pre_commit_hook(tmp_path):
    def run(*command):
        home = os.environ | {"PRE_COMMIT_HOME": str(tmp_path / "home")}
        return subprocess.run(
            command, cwd=tmp_path / "project", env=home, capture_output=True, text=True
        )

    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=ROOT, text=True).strip()
    repository = {"repo": str(ROOT), "rev": commit, "hooks": [{"id": "wellform-check"}]}
    configuration = json.dumps({"repos": [repository]})
    write(tmp_path / "project", {"a.py": FIXABLE, ".pre-commit-config.yaml": configuration})
    run("git", "init")
    done = run(sys.executable, "-m", "pre_commit", "run", "--files", "a.py")
    assert done.returncode == 1 and "B506" in done.stdout
    [installed] = (tmp_path / "home").glob("*/py_env*")
    assert size_of(installed) < MOST_BYTES
