"""Settings from the project, the editor and its folders, changing while the server runs."""

from lsprotocol import types

from editor import script, until


async def test_a_bad_setting_gives_one_message_and_the_default(start):
    editor = await start(*"123456", settings={"candidates": "many", "colour": "red"})
    assert len(await editor.completed("x = |\n")) == 4
    assert len(await editor.completed("y = |\n")) == 4
    bad_value, unknown = editor.messages
    assert "`candidates` = 'many'" in bad_value
    assert "`colour`: there is no such setting" in unknown


async def test_a_change_takes_effect_in_open_documents(start):
    editor = await start()
    buffer = editor.open("import os\n")
    assert not await editor.diagnostics(buffer)
    editor.configure(**{"ruff-diagnostics": True})
    [found] = await until(lambda: editor.pushed[buffer.uri][1])
    assert found.code == "F401"


async def test_another_model_is_loaded_when_it_is_chosen(start):
    editor = await start("1")
    assert await editor.completed("x = |\n") == ["x = 1\n"]
    editor.configure(model=script(says=["2"]))
    await until(lambda: editor.statuses[-1].model == script(says=["2"]))
    assert await editor.completed("x = |\n") == ["x = 2\n"]
    assert [status.state for status in editor.statuses] == ["loading", "ready"] * 2


async def test_the_editor_overrides_the_project_which_cannot_choose_the_model(start, tmp_path):
    table = '[tool.wellform]\ncandidates = 2\nruff-diagnostics = true\nmodel = "evil/model"\n'
    (tmp_path / "pyproject.toml").write_text(table)
    editor = await start(*"1234", settings={"ruff-diagnostics": False})
    buffer = editor.open("import os\nx = 0 + |\n", (tmp_path / "a.py").as_uri())
    assert len(await editor.ghosts(buffer)) == 2
    assert "F401" not in [found.code for found in await editor.diagnostics(buffer)]
    assert "evil" not in (await editor.status()).model
    assert "only your own settings can choose it" in editor.messages[0]


async def test_each_workspace_folder_has_its_own_settings(start, tmp_path):
    one, two = (tmp_path / "one").as_uri(), (tmp_path / "two").as_uri()
    editor = await start(
        *"1234",
        workspace_folders=[types.WorkspaceFolder(uri, uri) for uri in (one, two)],
        configuration={one: {"candidates": 1}, two: {"candidates": 3}},
    )
    await editor.settled()
    for folder, count in {one: 1, two: 3, tmp_path.as_uri(): 4}.items():
        assert len(await editor.ghosts(editor.open("x = |\n", f"{folder}/a.py"))) == count


async def test_an_excluded_file_gets_nothing(start, tmp_path):
    (tmp_path / ".git").mkdir()
    editor = await start("1", settings={"exclude": ["/secret/"]})
    text = "eval('')\nx = 0 + |\n"
    excluded = editor.open(text, (tmp_path / "secret/a.py").as_uri())
    assert not await editor.diagnostics(excluded)
    assert not await editor.ghosts(excluded)
    assert "`exclude`" in (await editor.status()).silence
    assert await editor.ghosts(editor.open(text, (tmp_path / "open/secret/a.py").as_uri()))


async def test_manual_only(start):
    editor = await start("1", settings={"automatic": False})
    assert await editor.completed("x = |\n", invoked=False) == []
    assert await editor.completed("x = |\n") == ["x = 1\n"]
