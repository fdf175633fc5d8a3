"""Open files are checked again after events that name only a folder."""

import shutil

import pytest
from lsprotocol import types

from check_project import write
from editor import until

VIEW = "from flask import request\nfrom tools.disk import read\nread(request.args['a'])\n"
HELPER = "def read(name):\n    return open(name)\n"
CREATED, CHANGED, DELETED = types.FileChangeType


def tell(editor, *changes):
    events = [types.FileEvent(path.as_uri(), kind) for path, kind in changes]
    editor.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams(events))


async def shows(editor, buffer, codes):
    await editor.diagnostics(buffer)
    await until(lambda: [each.code for each in editor.pushed[buffer.uri][1]] == codes)


@pytest.mark.parametrize("other", ["old", "tools.v1"])
async def test_a_folder_is_renamed_deleted_and_made_again(tmp_path, scripted, other):
    write(tmp_path, {"pyproject.toml": "", f"{other}/disk.py": HELPER})
    editor, tools, other = await scripted(), tmp_path / "tools", tmp_path / other
    await shows(editor, buffer := editor.open(VIEW, (tmp_path / "view.py").as_uri()), [])
    other.rename(tools)
    tell(editor, (other, DELETED), (tools, CREATED))
    await shows(editor, buffer, ["WF101"])
    shutil.rmtree(tools)
    tell(editor, (tools, DELETED))
    await shows(editor, buffer, [])
    write(tools, {"disk.py": HELPER})
    tell(editor, (tools, CREATED))
    await shows(editor, buffer, ["WF101"])


async def test_a_file_of_library_models_changes(tmp_path, scripted):
    table = '[tool.wellform]\nlibrary-models = ["rows.yaml"]\n'
    write(tmp_path, {"pyproject.toml": table, "rows.yaml": ""})
    editor = await scripted()
    await shows(editor, buffer := editor.open(VIEW, (tmp_path / "view.py").as_uri()), [])
    write(tmp_path, {"rows.yaml": "- sink: tools.disk.read()\n  kind: path\n"})
    tell(editor, (tmp_path / "rows.yaml", CHANGED))
    await shows(editor, buffer, ["WF101"])


async def test_a_template_changes(tmp_path, scripted):
    view = "import flask\nflask.render_template('a.html', q=flask.request.args['q'])\n"
    write(tmp_path, {"pyproject.toml": "", "view.py": view, "templates/a.html": "{{ q }}"})
    editor = await scripted()
    await shows(editor, buffer := editor.open(view, (tmp_path / "view.py").as_uri()), [])
    write(tmp_path, {"templates/a.html": "{{ q|safe }}"})
    tell(editor, (tmp_path / "templates/a.html", CHANGED))
    await shows(editor, buffer, ["WF104"])
