"""The released capabilities, methods, commands and keys of the language server still work."""

import ast

from lsprotocol import converters, types
from surface import HERE, assert_kept, keys

from editor import SMALL_MODEL, until

FLAGGED = "import yaml\n\nyaml.load(input())\n"
as_json = converters.get_converter().unstructure


def offers(value, path=""):
    """Each capability that is on, such as `codeActionProvider.resolveProvider=True`."""
    if isinstance(value, dict) and value:
        for key, item in value.items():
            yield from offers(item, f"{path}.{key}".lstrip("."))
    elif isinstance(value, list):
        for item in value:
            yield from offers(item, path)
    elif value is not False:
        yield path if value is True or value == {} else f"{path}={value}"
    if path and isinstance(value, dict):
        yield path


async def test_capabilities_status_and_completion(start, small_model):
    always_flagged = {"line-length": 1, "repair-threshold": 0, "candidates": 1}
    editor = await start(model=SMALL_MODEL, settings=always_flagged, pull=True)
    assert_kept("lsp: capabilities", offers(as_json(editor.capabilities)))

    notified, answered = await editor.settled(), await editor.status()
    for status in notified, answered:
        assert_kept("lsp: status", status._fields)
        assert (status.state, status.model) == ("ready", SMALL_MODEL)

    buffer = editor.open("def double(number):\n    return |")
    assert_kept("lsp: completion", keys(as_json((await editor.listed(buffer))[0])))
    [item] = await editor.ghosts(buffer)
    assert item.command.command == "wellform.accept"
    assert_kept("lsp: inline completion", keys(as_json(item)))
    await editor.accept(buffer, item)

    [pulled] = await editor.diagnostics(editor.open(FLAGGED))
    assert_kept("lsp: diagnostic", keys(as_json(pulled)))
    editor.configure(model="./missing")
    await until(lambda: editor.statuses[-1].state == "degraded")


async def test_pushed_diagnostics_code_actions_and_notebooks(start, small_model):
    editor = await start(model=SMALL_MODEL, encoding="utf-8")
    assert editor.capabilities.position_encoding == "utf-8"
    buffer = editor.open(FLAGGED)
    [found] = await editor.diagnostics(buffer)
    assert (found.source, found.code) == ("wellform", "B506")
    assert found.severity == types.DiagnosticSeverity.Warning

    fixes = [each for each in await editor.actions(buffer, "load") if each.kind == "quickfix"]
    assert any(each.edit and each.is_preferred for each in fixes)
    assert any(each.data and each.data.get("model") is True for each in fixes)

    [fix_all] = await editor.actions(buffer, only=["source.fixAll.wellform"])
    assert fix_all.kind == "source.fixAll.wellform"
    await editor.perform(fix_all)
    assert not await editor.diagnostics(buffer)

    cell = editor.buffer(f"%time\n{FLAGGED}", "vscode-notebook-cell:/study.ipynb#cell0")
    cells = [types.NotebookCell(types.NotebookCellKind.Code, cell.uri)]
    notebook = types.NotebookDocument("file:///study.ipynb", "jupyter-notebook", 1, cells)
    item = types.TextDocumentItem(cell.uri, "python", cell.version, cell.text)
    editor.client.notebook_document_did_open(types.DidOpenNotebookDocumentParams(notebook, [item]))
    assert [found.code for found in await editor.diagnostics(cell)] == ["B506"]


async def test_a_client_that_cannot_resolve_gets_the_repair_command(start, small_model):
    tree = {"generator": "tree", "tree-model": str(HERE / "format-1")}
    editor = await start(model=SMALL_MODEL, settings=tree, encoding="utf-32", resolves=False)
    assert editor.capabilities.position_encoding == "utf-32"
    buffer = editor.open("rows = []\n# sort `rows`\n")
    [action] = await editor.actions(buffer, "sort", only=["refactor.rewrite.wellform"])
    # lsprotocol takes such an action for a command, and makes a string of the real one.
    command = types.Command(**ast.literal_eval(action.command))
    assert command.command == "wellform.repair"
    await editor.execute(command)
    assert "sorted(rows)" in buffer.text
