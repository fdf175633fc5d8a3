"""A notebook's cells are one program, and each is a document of its own."""

from lsprotocol import types

from editor import until

URI = "file:///project/study.ipynb"


def cell(editor, marked):
    buffer = editor.buffer(marked, f"vscode-notebook-cell:/study.ipynb#cell{len(editor.buffers)}")
    item = types.TextDocumentItem(buffer.uri, "python", buffer.version, buffer.text)
    return buffer, types.NotebookCell(types.NotebookCellKind.Code, buffer.uri), item


def open_notebook(editor, *sources):
    buffers, cells, items = zip(*(cell(editor, source) for source in sources), strict=True)
    notebook = types.NotebookDocument(URI, "jupyter-notebook", 1, cells)
    editor.client.notebook_document_did_open(types.DidOpenNotebookDocumentParams(notebook, items))
    return buffers


def change(editor, **changes):
    event = types.NotebookDocumentChangeEvent(cells=types.NotebookDocumentCellChanges(**changes))
    notebook = types.VersionedNotebookDocumentIdentifier(2, URI)
    editor.client.notebook_document_did_change(
        types.DidChangeNotebookDocumentParams(notebook, event)
    )


async def test_findings_rest_on_earlier_cells_and_magics_are_no_error(start):
    editor = await start()
    first, second = open_notebook(
        editor, "%matplotlib inline\nfrom pickle import loads  # nosec", "!ls\nloads(input())"
    )
    assert await editor.underlined(first) == []
    assert await editor.underlined(second) == [("B301", "loads(input())")]


async def test_a_suggestion_uses_earlier_cells_and_brings_its_import_into_its_own(start):
    editor = await start("math.sqrt(area)")
    _, second, _ = open_notebook(editor, "area = 4", "%time 1\nside = |", "print(side)")
    [item] = await editor.ghosts(second)
    assert item.command.title == "Q 1.00: no findings"
    assert second.with_ghost(item) == "%time 1\nside = math.sqrt(area)"
    await editor.execute(item.command)
    assert second.text.startswith("import math\n")


async def test_a_shell_command_gets_no_suggestion(start):
    editor = await start("x = 1")
    [only] = open_notebook(editor, "!pip install |")
    assert not await editor.ghosts(only)


async def test_a_quick_fix_lands_in_its_cell(start):
    editor = await start()
    first, second = open_notebook(editor, "import yaml", "%cd data\nyaml.load(input())")
    await editor.perform((await editor.actions(second, "load"))[0])
    assert (first.text, second.text) == ("import yaml", "%cd data\nyaml.safe_load(input())")


async def test_editing_adding_and_removing_cells(start):
    editor = await start()
    first, second = open_notebook(editor, "from json import load", "load(input())")
    assert await editor.underlined(second) == []

    typed = types.NotebookDocumentCellContentChanges(*editor.change(first, "json", "marshal"))
    change(editor, text_content=[typed])
    await until(lambda: editor.pushed[second.uri][1])

    third, new_cell, item = cell(editor, "eval('')")
    splice = types.NotebookCellArrayChange(1, 1, [new_cell])
    change(editor, structure=types.NotebookDocumentCellChangeStructure(splice, [item], [second.id]))
    assert await editor.underlined(third) == [("B307", "eval('')")]
    assert editor.pushed[second.uri][1] == []
