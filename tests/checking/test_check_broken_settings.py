"""Settings that cannot be read stop `check` and the editor's fix-all, and nothing is written."""

import pytest

from check_project import FIXABLE, FIXED, check, read, write

TABLE = '[tool.wellform]\nexclude = ["vendor"]\n'
BROKEN = {
    "repeated key": {"pyproject.toml": TABLE + 'exclude = ["old"]\n'},
    "conflict": {"pyproject.toml": f"<<<<<<< HEAD\n{TABLE}=======\n>>>>>>> other\n"},
    "UTF-16": {"pyproject.toml": TABLE.encode("utf-16")},
    "too deep": {"pyproject.toml": TABLE + "x = " + "[" * 5000},
    "a folder": {"pyproject.toml/file": ""},
    "no table": {"pyproject.toml": TABLE.replace("[tool.wellform]", "[[tool.wellform]]")},
    "no list": {"pyproject.toml": '[tool.wellform]\nexclude = "vendor"\n'},
    "bad pattern": {"pyproject.toml": TABLE.replace('"]', '", "[z-a]"]')},
    "misspelt key": {"pyproject.toml": TABLE.replace("exclude", "exlude")},
    "bad sink": {"pyproject.toml": TABLE + 'sinks = { "db.run" = "sequel" }\n'},
    "bad code": {"pyproject.toml": TABLE + 'ignore = ["B5O6"]\n'},
    "missing rows": {"pyproject.toml": TABLE + 'library-models = ["rows.yaml"]\n'},
    "Bandit's": {".bandit": "[bandit]\nskips = B506\nskips = B101\n"},
    "Bandit's, further up": {
        "pyproject.toml": "[tool.bandit]\nskips = [\n",
        "src/pyproject.toml": TABLE,
    },
    "in a package": {"src/pyproject.toml": "[project\n"},
}
NO_BASELINE = {
    "missing baseline": {"pyproject.toml": TABLE + 'baseline = "gone.json"\n'},
    "a package's baseline": {"src/pyproject.toml": TABLE + 'baseline = "gone.json"\n'},
    "bad baseline": {"pyproject.toml": TABLE + 'baseline = "a.py"\n'},
}
FILES = {
    **dict.fromkeys(["a.py", "src/b.py", "vendor/c.py"], FIXABLE.encode()),
    "known.json": b'{"version": 1, "findings": []}',
}


def each_of(cases):
    return pytest.mark.parametrize("settings", cases.values(), ids=cases)


@each_of(BROKEN | NO_BASELINE)
def test_nothing_is_fixed(tmp_path, settings):
    write(tmp_path, FILES | settings)
    run = check(tmp_path, ".", "--fix", "--exit-zero")
    assert (run.status, run.text) == (2, "") and run.stderr.count("\n") == 1
    assert read(tmp_path, FILES) == FILES


@pytest.mark.parametrize(
    "arguments",
    [".", ". --diff", ". --write-baseline=known.json", ". --output-format=sarif", "src/b.py --fix"],
)
def test_each_kind_of_run_is_refused(tmp_path, arguments):
    write(tmp_path, FILES | BROKEN["in a package"])
    run = check(tmp_path, *arguments.split())
    assert (run.status, run.text) == (2, "") and "pyproject.toml cannot be read" in run.stderr
    assert read(tmp_path, FILES) == FILES


def test_a_template_for_projects_does_not_stop_the_run(tmp_path):
    template = {"{{ name }}/pyproject.toml": "{% if docs %}\n", "{{ name }}/a.py": "x = 1\n"}
    write(tmp_path, {"main.py": FIXABLE} | template)
    run = check(tmp_path, ".", "--output-format=concise")
    assert "main.py:" in run.text


def test_a_filter_gets_its_text_back(tmp_path):
    write(tmp_path, BROKEN["conflict"])
    run = check(tmp_path, "-", "--fix", stdin=FIXABLE.encode())
    assert (run.status, run.text) == (2, FIXABLE)


def test_what_cannot_change_the_findings_is_only_a_warning(tmp_path):
    table = TABLE + 'candidates = 0\nmax_tokens = 9\nmodel = "a/b"\ncolour = "red"\n'
    write(tmp_path, FILES | {"pyproject.toml": table, "vendor/pyproject.toml": "[project\n"})
    run = check(tmp_path, ".", "vendor/c.py", "--fix")
    assert run.status == 0 and "`candidates` = 0" in run.stderr
    assert read(tmp_path, ["a.py", "vendor/c.py"]) == {
        "a.py": FIXED.encode(),
        "vendor/c.py": FIXABLE.encode(),
    }


@each_of(BROKEN | NO_BASELINE)
async def test_the_editor_says_so_and_fixes_nothing_on_save(tmp_path, scripted, settings):
    write(tmp_path, FILES | settings)
    editor = await scripted()
    buffer = editor.open(FIXABLE, (tmp_path / "src/b.py").as_uri())
    assert {each.code for each in await editor.diagnostics(buffer)} == {"B506", "unchecked"}
    assert not await editor.actions(buffer, only=["source.fixAll"])


@pytest.mark.parametrize(("exclude", "actions"), [("vendor", 0), (["vendor"], 1)])
async def test_the_editors_own_settings_count_too(tmp_path, scripted, exclude, actions):
    editor = await scripted(settings={"exclude": exclude})
    buffer = editor.open(FIXABLE, (tmp_path / "a.py").as_uri())
    assert len(await editor.actions(buffer, only=["source.fixAll"])) == actions
