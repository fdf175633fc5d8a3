import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from editor import script

CODE = """def total(prices):
    s = 0
    for price in prices:
        s += price  # é😀 s
    return "😀", s
"""
RENAMED = (
    CODE.replace("s = 0", "result = 0").replace("s +=", "result +=").replace(", s", ", result")
)


async def offers(editor, buffer, **params):
    document = {"uri": buffer.uri, "version": buffer.version}
    params = {"textDocument": document, "position": {"line": 0, "character": 0}, **params}
    answer = await editor.client.protocol.send_request_async(
        "textDocument/copilotInlineEdit", params
    )
    return answer.edits


def range_of(offer):
    ends = offer.range.start, offer.range.end
    return types.Range(*(types.Position(each.line, each.character) for each in ends))


async def execute(editor, name, offer):
    arguments = [each._asdict() for each in offer.command.arguments]
    await editor.execute(types.Command("", name, arguments=arguments))


async def take(editor, offer):
    buffer = editor.buffers[offer.textDocument.uri]
    assert offer.textDocument.version == buffer.version
    editor.replace(buffer, buffer.text, buffer.after([types.TextEdit(range_of(offer), offer.text)]))
    await execute(editor, offer.command.command, offer)


async def renaming(editor, text=CODE, uri=None):
    buffer = editor.open(text, uri)
    assert await offers(editor, buffer) == []
    for old, new in [("s = 0", " = 0"), (" = 0", "res = 0"), ("res = 0", "result = 0")]:
        editor.replace(buffer, f"    {old}", f"    {new}")
    return buffer


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
async def test_tab_walks_through_a_rename(scripted, newline):
    editor = await scripted()
    buffer = await renaming(editor, "\ufeff" + CODE.replace("\n", newline))
    while found := await offers(editor, buffer, context={"triggerKind": 2}):
        assert found[0].command.title == "Rename `s` to `result`"
        await take(editor, found[0])
    assert buffer.text == "\ufeff" + RENAMED.replace("\n", newline)


async def test_it_needs_no_model(start):
    editor = await start(model="/no/such/model")
    assert await offers(editor, await renaming(editor))


async def test_what_is_dismissed_does_not_return(scripted):
    editor = await scripted()
    buffer = await renaming(editor)
    [first] = await offers(editor, buffer)
    await execute(editor, "wellform.dismissNextEdit", first)
    assert await offers(editor, buffer) == []
    editor.replace(buffer, "def total", "\n\ndef total")
    assert await offers(editor, buffer) == []


async def test_what_is_undone_does_not_return(scripted):
    editor = await scripted()
    buffer = await renaming(editor)
    [first], before = await offers(editor, buffer), buffer.text
    await take(editor, first)
    editor.replace(buffer, buffer.text, before)
    assert await offers(editor, buffer) == []


async def test_a_plugin_that_reports_no_dismissal_dismisses_by_moving_on(scripted):
    editor = await scripted()
    buffer = await renaming(editor)
    assert await offers(editor, buffer)
    editor.client.protocol.notify("textDocument/didFocus", {})
    editor.client.protocol.notify("textDocument/didShowInlineEdit", {"item": {}})
    editor.replace(buffer, "in prices", "in prices[:]")
    assert await offers(editor, buffer) == []


async def test_undoing_the_example_ends_the_offers(scripted):
    editor = await scripted()
    buffer = await renaming(editor)
    editor.replace(buffer, "result", "s")
    assert await offers(editor, buffer) == []


async def test_a_stale_version_and_bad_parameters(scripted):
    editor = await scripted()
    buffer = await renaming(editor)
    assert await offers(editor, buffer, textDocument={"uri": buffer.uri, "version": 1}) == []
    assert await offers(editor, buffer, textDocument={"uri": "untitled:none"}) == []
    with pytest.raises(JsonRpcInvalidParams):
        await offers(editor, buffer, position=None)


async def test_the_setting_turns_it_off(scripted):
    editor = await scripted(settings={"next-edit": False})
    assert await offers(editor, await renaming(editor)) == []


async def test_a_change_of_branch_teaches_nothing(scripted, tmp_path):
    editor, path = await scripted(), tmp_path / "a.py"
    buffer = editor.open(CODE, path.as_uri())
    path.write_text(CODE.replace("s = 0", "result = 0"), "utf-8")
    editor.replace(buffer, "s = 0", "result = 0")
    assert await offers(editor, buffer) == []


@pytest.fixture
def project(tmp_path):
    (tmp_path / "pyproject.toml").write_text('[tool.wellform]\nexclude = ["made.py"]\n')
    for name in ("made.py", "use.py"):
        (tmp_path / name).write_bytes(b"from lib import old\r\n\r\nold()\r\n")
    (tmp_path / "lib.py").write_text("def old(): ...\n")
    return tmp_path


async def test_an_offer_in_a_file_that_is_not_open(scripted, project):
    editor = await scripted()
    buffer = editor.open("def old(): ...\n", (project / "lib.py").as_uri())
    editor.replace(buffer, "old", "new")
    [offer] = await offers(editor, buffer)
    assert tuple(offer.textDocument) == ((project / "use.py").as_uri(), None)
    assert (offer.text, offer.range.start.character) == ("new", len("from lib import "))


@pytest.mark.parametrize("resolves", [True, False])
async def test_a_code_action_makes_the_change_everywhere(start, project, resolves):
    editor = await start(settings={"model": script()}, resolves=resolves)
    other = editor.open("from lib import old\n\nold()\n", (project / "use.py").as_uri())
    buffer = editor.open("def old(): ...\n\nold()\n", (project / "lib.py").as_uri())
    assert not await editor.actions(buffer)
    editor.replace(buffer, "old", "new")
    [action] = await editor.actions(buffer)
    assert (action.edit is None) == resolves
    await editor.perform(action)
    assert "old" not in buffer.text + other.text
    assert not await editor.actions(buffer)
