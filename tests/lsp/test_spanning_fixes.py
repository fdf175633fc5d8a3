"""A fix in several files is one workspace edit, whether or not the others are open."""

import codecs

import pytest

from check_project import write

VIEW = """\
import store
from flask import request

def view():
    return [store.rows(f"SELECT a FROM t WHERE b = '{request.args['b']}'")]
"""
STORE = "import sqlite3\r\ndef rows(query, é=1): return sqlite3.connect('🙂').execute(query)\r\n"
BOUND = STORE.replace("é=1", "é=1, params=()").replace("(query)", "(query, params)")


@pytest.mark.parametrize("only", [None, ["source.fixAll"]])
async def test_the_edit_holds_an_open_buffer_by_its_version(scripted, tmp_path, only):
    write(tmp_path, {"pyproject.toml": "", "store.py": STORE, "view.py": VIEW})
    editor = await scripted()
    store = editor.open("# not saved\r\n" + STORE, (tmp_path / "store.py").as_uri())
    view = editor.open(VIEW, (tmp_path / "view.py").as_uri())
    await editor.perform((await editor.actions(view, "SELECT", only=only))[0])
    assert store.text == "# not saved\r\n" + BOUND
    assert "params=(request.args['b'],)" in view.text
    assert not await editor.diagnostics(view)


async def test_the_edit_holds_a_saved_file_as_the_editor_would_load_it(scripted, tmp_path):
    write(tmp_path, {"pyproject.toml": "", "store.py": codecs.BOM_UTF8 + STORE.encode()})
    editor = await scripted()
    view = editor.open(VIEW, (tmp_path / "view.py").as_uri())
    action = (await editor.actions(view, "SELECT"))[0]
    own, other = action.edit.document_changes
    assert action.title.endswith("also in store.py")
    assert (own.text_document.version, other.text_document.version) == (view.version, None)
    assert editor.buffer(STORE, other.text_document.uri).after(other.edits) == BOUND
    del editor.buffers[other.text_document.uri]
