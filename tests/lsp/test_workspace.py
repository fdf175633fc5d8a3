"""The server keeps its project true, and reads none of it before it has to."""

import subprocess
import sys
from pathlib import Path

import pytest
from lsprotocol import types

from editor import Editor, script

SERVER = [sys.executable, str(Path(__file__).with_name("probed_server.py"))]


@pytest.fixture(params=["file events", "no file events"])
async def editor(request, tmp_path):
    (tmp_path / "shop.py").write_text("def price(item): ...\n")
    (tmp_path / "cart.py").write_text("import shop\n")
    editor, folder = Editor(), types.WorkspaceFolder(tmp_path.as_uri(), "project")
    editor.watches = request.param == "file events"
    model = script(says=["1"], prompt=str(tmp_path / "prompt.txt"))
    # Work ahead would write its own prompt over the one that a test is reading.
    settings = {"model": model, "automatic": False}
    await editor.start(SERVER, settings, workspace_folders=[folder], watches=editor.watches)
    yield editor
    await editor.stop()


async def ask(editor, probe, **params):
    return await editor.client.protocol.send_request_async(f"test/{probe}", params)


def close(editor, buffer):
    editor.client.text_document_did_close(types.DidCloseTextDocumentParams(buffer.id))


async def test_the_prompt_follows_another_files_buffer_and_its_saved_text(editor, tmp_path):
    main = editor.open("from shop import price\nx = |\n", (tmp_path / "main.py").as_uri())

    async def signature():
        await editor.ghosts(main)
        return (tmp_path / "prompt.txt").read_text().partition("from")[0]

    assert await signature() == "# price(item)\n"
    shop = editor.open("def price(item): ...\n", (tmp_path / "shop.py").as_uri())
    editor.replace(shop, "item): ...\n", "item, tax): ...\nhalf = (\n")
    assert await signature() == "# price(item, tax)\n"
    close(editor, shop)
    assert await signature() == "# price(item)\n"
    (tmp_path / "shop.py").write_text("def price(unit): ...\n")
    assert await signature() == "# price(unit)\n"
    (tmp_path / "shop.py").unlink()
    assert await signature() == ""


async def test_the_import_graph_follows_edits_files_and_branches(editor, tmp_path):
    async def importers(after=None):
        if after and editor.watches:
            event = types.FileEvent((tmp_path / after).as_uri(), types.FileChangeType.Changed)
            params = types.DidChangeWatchedFilesParams([event])
            editor.client.workspace_did_change_watched_files(params)
        return await ask(editor, "importers", path=str(tmp_path / "shop.py"))

    def git(*commands):
        for command in commands:
            identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
            subprocess.run(["git", *identity, *command.split()], cwd=tmp_path, check=True)

    git("init -b main", "add .", "commit -m first", "switch -c other")
    assert await importers() == ["cart.py"]
    cart = editor.open("import shop\n", (tmp_path / "cart.py").as_uri())
    editor.replace(cart, "shop", "os")
    assert await importers() == []
    (tmp_path / "cart.py").write_text(cart.text)
    close(editor, cart)
    (tmp_path / "till.py").write_text("from shop import price\n")
    assert await importers(after="till.py") == ["till.py"]
    git("add .", "commit -m second", "switch main")
    assert await importers(after=".git/HEAD") == ["cart.py"]
    (tmp_path / "cart.py").unlink()
    assert await importers(after="cart.py") == []


async def test_the_handshake_and_diagnostics_read_nothing_else_of_the_project(editor, tmp_path):
    buffer = editor.open("import shop\neval(a)\n", (tmp_path / "main.py").as_uri())
    assert await editor.underlined(buffer) == [("B307", "eval(a)")]

    async def touched():
        return {Path(p) for p in await ask(editor, "touched") if p.startswith(str(tmp_path))}

    assert await touched() == set()
    await ask(editor, "importers", path=str(tmp_path / "shop.py"))
    assert {tmp_path, tmp_path / "cart.py"} <= await touched()
