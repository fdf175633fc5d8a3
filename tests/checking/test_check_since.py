"""`--since` reports what a change introduces, wherever that shows."""

import os
import shutil
import subprocess
import sys

import pytest

from check_project import FIXABLE, FLAWED, check, check_json, write

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="needs git")

VIEW = """import flask, guards
def guarded():
    if guards.is_plain(name := flask.request.args['a']):
        open(name)
def unguarded():
    open(flask.request.args['b'])
"""
FILES = {
    "view.py": VIEW,
    "guards.py": "def is_plain(name):\n    return name.isalnum()\n",
    "tools/run.py": FLAWED,
    "tools/config.py": FIXABLE,
}
WEAKENED = {"guards.py": "def is_plain(name):\n    return name != ''\n"}
NEEDS_POSIX = pytest.mark.skipif(sys.platform == "win32", reason="needs links or a shell")


def git(folder, *arguments):
    who = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    alone = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    subprocess.run(
        ["git", *who, *arguments], cwd=folder, env=alone, check=True, capture_output=True
    )


def commit(folder, files):
    write(folder, files)
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "--message=Change")


def created(folder, files):
    folder.mkdir()
    git(folder, "init", "--initial-branch=main")
    commit(folder, files)
    return folder


@pytest.fixture
def repository(tmp_path):
    return created(tmp_path / "repository", FILES)


def introduced(folder, *arguments, since="HEAD", **options):
    run = check_json(folder, *(arguments or ["."]), f"--since={since}", **options)
    assert run.status == (1 if run.json else 0), run.stderr
    return run.pick("path", "line")


def error(folder, *arguments, **options):
    run = check(folder, *arguments, **options)
    assert (run.status, run.text) == (2, "")
    return run.stderr


def test_an_edit_to_a_template_reports_its_new_outputs(repository):
    view = (
        "import flask\ndef a():\n    flask.render_template('a.html', q=flask.request.args['q'])\n"
    )
    commit(repository, {"pages.py": view, "templates/a.html": "{{ q|safe }}"})
    write(repository, {"templates/a.html": "<h1>\n{{ q|safe }}{{ q }}"})
    assert introduced(repository) == []
    write(repository, {"templates/a.html": "<a href='{{ q }}'>{{ q|safe }}"})
    assert introduced(repository) == [("pages.py", 3)]
    assert introduced(repository, "templates/a.html") == [("pages.py", 3)]


def test_without_a_change_nothing_is_new(repository):
    run = check(repository, ".", "--since", "main")
    assert run.status == 0 and "0 findings" in run.text and "3 left out as old" in run.text


def test_a_weakened_guard_reports_the_flows_of_its_callers(repository):
    commit(repository, WEAKENED)
    assert introduced(repository, since="HEAD~") == [("view.py", 4)]
    assert introduced(repository, "guards.py", since="HEAD~") == [("view.py", 4)]


def test_committed_staged_edited_and_untracked_changes_all_count(repository):
    git(repository, "switch", "--create", "topic")
    commit(repository, {"committed.py": FLAWED})
    write(repository, {"staged.py": FLAWED})
    git(repository, "add", "staged.py")
    write(repository, {"untracked.py": FLAWED, "tools/run.py": FLAWED * 2})
    expected = [("committed.py", 1), ("staged.py", 1), ("tools/run.py", 2), ("untracked.py", 1)]
    assert introduced(repository, since="main") == expected


def test_what_the_other_branch_has_done_since_does_not_count(repository):
    git(repository, "branch", "topic")
    commit(repository, {"tools/run.py": "", "both.py": FLAWED})
    git(repository, "switch", "topic")
    write(repository, {"both.py": FLAWED})
    assert introduced(repository, since="main") == [("both.py", 1)]


def test_moving_renaming_and_reformatting_introduce_nothing(repository):
    (repository / "tools").rename(repository / "scripts")
    (repository / "view.py").unlink()
    restyled = VIEW.replace("'", '"').replace("def", "\n\ndef").replace("open(", "open(\n    ")
    write(repository, {"web/vué 1.py": restyled.replace("\n", "\r\n")})
    assert introduced(repository) == []
    write(repository, WEAKENED)
    assert introduced(repository) == [("web/vué 1.py", 6)]


def test_it_works_from_any_folder_and_in_a_hook_of_a_linked_worktree(repository, tmp_path):
    git(repository, "worktree", "add", tmp_path / "linked")
    write(tmp_path / "linked", {"tools/new.py": FLAWED})
    in_hook = os.environ | {"GIT_DIR": ".git", "GIT_INDEX_FILE": ".git/index"}
    assert introduced(tmp_path / "linked/tools", env=in_hook) == [("new.py", 1)]
    assert introduced(tmp_path, "linked") == [("linked/tools/new.py", 1)]


def test_the_merge_base_is_checked_with_its_own_settings(repository):
    settings = "[tool.wellform]\nlibrary-models = ['rows.yaml']\n"
    rows = "- sink: vendor.launch()\n  kind: path\n"
    flow = "import flask, vendor\nvendor.launch(flask.request.args['a'])\n"
    files = {"rows.yaml": rows, "flow.py": flow}
    commit(repository, files | {"pyproject.toml": f"{settings}exclude = ['run.py']\n"})
    write(repository, {"pyproject.toml": settings})
    assert introduced(repository) == [("tools/run.py", 1)]
    commit(repository, {"pyproject.toml": "[tool.wellform\n", "rows.yaml": "["})
    write(repository, files | {"pyproject.toml": settings})
    assert introduced(repository) == [], "mending the settings introduces nothing"


def test_with_a_baseline_a_finding_must_be_new_to_both(repository):
    write(repository, {"accepted.py": FLAWED})
    check(repository, ".", "--write-baseline=known.json")
    write(repository, {"tools/run.py": FLAWED * 2})
    run = check_json(repository, ".", "--since=HEAD", "--baseline=known.json")
    assert run.pick("path", "line") == [("tools/run.py", 2)] and "stale" not in run.stderr


def test_a_file_that_cannot_be_checked_fails_only_if_that_is_so_today(repository):
    commit(repository, {"broken.py": "def f(:\n"})
    assert check(repository, ".", "--since=HEAD").status == 2
    write(repository, {"broken.py": FLAWED})
    assert introduced(repository) == [("broken.py", 1)]


@NEEDS_POSIX
def test_links_and_submodules_are_compared_too(repository, tmp_path):
    library = created(tmp_path / "library", {"lib.py": FLAWED})
    git(repository, "-c", "protocol.file.allow=always", "submodule", "add", library, "library")
    (repository / "alias.py").symlink_to("tools/run.py")
    commit(repository, {})
    write(repository, {"library/lib.py": FLAWED + FIXABLE})
    assert introduced(repository) == [("library/lib.py", 3)]


@NEEDS_POSIX
def test_nothing_is_changed_run_or_left_behind(repository, tmp_path):
    commit(repository, {".gitattributes": "* filter=spy diff=spy\n*.py export-ignore\n"})
    write(tmp_path, {"spy": f"#!/bin/sh\ntouch '{repository}/ran'\ncat\n"})
    (spy := tmp_path / "spy").chmod(0o755)
    for hook in ("post-checkout", "post-index-change", "reference-transaction"):
        shutil.copy(spy, repository / ".git/hooks" / hook)
    for key in ("filter.spy.smudge", "filter.spy.clean", "diff.spy.textconv", "core.fsmonitor"):
        git(repository, "config", key, spy)
    write(repository, WEAKENED)
    (scratch := tmp_path / "scratch").mkdir()

    def state():
        return {path: path.stat().st_mtime_ns for path in repository.rglob("*")}

    before = state()
    assert introduced(repository, env=os.environ | {"TMPDIR": str(scratch)}) == [("view.py", 4)]
    assert "knows no commit" in error(repository, ".", "--since=:view.py")
    assert state() == before and not list(scratch.iterdir())


@pytest.mark.parametrize("revision", ["nowhere", "", "--all", "^main", "main..main"])
def test_an_unknown_revision_is_an_error(repository, revision):
    assert f"Git knows no commit {revision!r}" in error(repository, ".", f"--since={revision}")


def test_a_clone_that_lacks_the_merge_base_is_an_error(repository, tmp_path):
    git(repository, "switch", "--create", "topic")
    commit(repository, WEAKENED)
    git(repository, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "--depth=1", "--no-single-branch", repository.as_uri(), "shallow")
    for revision in ("origin/main", "HEAD~"):
        assert "fetch-depth: 0" in error(tmp_path / "shallow", ".", f"--since={revision}")
    git(tmp_path, "clone", "--filter=blob:none", repository.as_uri(), "partial")
    assert "lacks the old content" in error(tmp_path / "partial", ".", "--since=origin/main")
    git(repository, "checkout", "--orphan", "unrelated")
    assert "no commit yet" in error(repository, ".", "--since=main")
    commit(repository, {})
    assert "histories are unrelated" in error(repository, ".", "--since=main")


def test_it_needs_git_and_one_repository(repository, tmp_path):
    assert "no `git`" in error(repository, ".", "--since=main", env=os.environ | {"PATH": ""})
    assert "in no Git repository" in error(tmp_path, ".", "--since=main")
    created(tmp_path / "other", {})
    assert "more than one" in error(tmp_path, "repository", "other", "--since=main")
    (tmp_path / "other/.git/HEAD").unlink()
    assert "Git cannot read" in error(tmp_path, "other", "--since=main")


@pytest.mark.parametrize("arguments", [". --fix", ". --diff", ". --write-baseline=known.json", "-"])
def test_it_only_reports_on_saved_files(repository, arguments):
    assert "--since" in error(repository, *arguments.split(), "--since=main")
