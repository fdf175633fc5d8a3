"""What the server spares itself while someone types."""

import asyncio

import pytest

from editor import until


@pytest.fixture
async def journaled(scripted, tmp_path):
    """A server, and how often its model has written or read ahead at the end of some text."""

    async def journaled(*says, **settings):
        (journal := tmp_path / "journal").touch()
        editor = await scripted(*says, journal=str(journal), settings=settings)
        return editor, lambda entry: journal.read_text().split("\n").count(entry)

    return journaled


async def ghost_after(editor, buffer, marked):
    editor.replace(buffer, buffer.text, marked.replace("|", ""))
    buffer.cursor = marked.index("|")
    return [buffer.with_ghost(item) for item in await editor.ghosts(buffer, invoked=False)]


async def test_typing_along_a_suggestion_or_deleting_back_into_it_costs_no_model(journaled):
    editor, count = await journaled("len('ab') + 1")
    buffer, whole = editor.open(""), ["x = len('ab') + 1\n"]
    for typed in ("|", "l|", "len(|)", "len('a|')", "len('ab') + |", "le|"):
        assert await ghost_after(editor, buffer, f"x = {typed}\n") == whole, typed
    assert [count(f"wrote after {typed!r}") for typed in ("x = ", "x = l", "x = le")] == [1, 0, 0]


@pytest.mark.parametrize("changed", ["x = m|\n", "y = l|\n", "x = l|\nz = 2\n", "x =|\n"])
async def test_any_other_edit_asks_the_model_again(journaled, changed):
    editor, count = await journaled("len('ab')")
    buffer = editor.open("")
    await ghost_after(editor, buffer, "x = |\n")
    await ghost_after(editor, buffer, changed)
    assert count(f"wrote after {changed.partition('|')[0]!r}")


async def test_the_rest_of_a_suggestion_still_brings_its_import(scripted):
    editor = await scripted("os.getcwd()")
    buffer = editor.open("")
    await ghost_after(editor, buffer, "x = |\n")
    await ghost_after(editor, buffer, "x = os.g|\n")
    await editor.accept(buffer, *await editor.ghosts(buffer, invoked=False))
    assert buffer.text == "import os\n\nx = os.getcwd()\n"


async def test_the_next_line_is_written_while_one_is_on_show(journaled):
    editor, count = await journaled("print()")
    buffer = editor.open("")
    await ghost_after(editor, buffer, "if True:\n    x = |\n")
    await until(lambda: count("wrote after '    '"))
    await asyncio.sleep(1)  # for the analyzers
    shown = await ghost_after(editor, buffer, "if True:\n    x = print()\n    pr|\n")
    assert shown == ["if True:\n    x = print()\n    print()\n"]


async def test_the_model_reads_ahead_after_an_open_and_an_edit(journaled):
    editor, count = await journaled("1")
    buffer = editor.open("a = 1\nb = 2")
    await until(lambda: count("read up to 'b = 2'"))
    editor.replace(buffer, "1", "1 + 3")
    await until(lambda: count("read up to 'a = 1 + 3'"))


@pytest.mark.parametrize("settings", [{"automatic": False}, {"exclude": ["*.py"]}])
async def test_no_work_is_done_ahead_where_none_is_wanted(journaled, tmp_path, settings):
    editor, count = await journaled("1", **settings)
    editor.open("a = 1", (tmp_path / "a.py").as_uri())
    await asyncio.sleep(1)
    assert not count("read up to 'a = 1'")


async def test_work_ahead_gives_way_to_a_request(start):
    editor = await start("1", script_fields={"seconds_to_prefill": 3600})
    await editor.settled()
    buffer = editor.open("x = |\n")
    await asyncio.sleep(1)
    assert len(await editor.ghosts(buffer, invoked=False)) == 1


async def test_an_unsure_model_speaks_only_when_asked(scripted):
    editor = await scripted("1", "2", "3", settings={"confidence": 0.9})
    buffer = editor.open("x = |\n")
    assert not await editor.ghosts(buffer, invoked=False)
    assert "not sure enough" in (await editor.status()).silence
    assert len(await editor.ghosts(buffer)) == 3


async def test_what_is_shown_only_on_request_is_not_remembered(scripted):
    editor = await scripted("os.system(input())", settings={"repair-threshold": 0})
    buffer = editor.open("import os\n|\n")
    assert await editor.listed(buffer)
    assert not await editor.ghosts(buffer, invoked=False)
