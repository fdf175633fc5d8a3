"""A real server with the shipped tree model. The language model is scripted, or the 135M one."""

import ast

import pytest
from lsprotocol import types

from editor import SMALL_MODEL, until

SOURCE = "def f(text):\n    # convert string text to lowercase\n    return |\n"
ANSWER = SOURCE.replace("|", "text.lower()")
TREE = {"generator": "tree"}


async def test_the_line_after_a_comment(scripted):
    editor = await scripted("text", settings=TREE)
    assert (await editor.completed(SOURCE))[0] == ANSWER
    assert await editor.completed(SOURCE, invoked=False) == [ANSWER]
    assert await editor.completed("def f(text):\n    return |\n") == [
        "def f(text):\n    return text\n"
    ]


async def test_the_code_action_writes_under_the_comment_and_imports(scripted):
    editor = await scripted(settings=TREE)
    buffer = editor.open("def f():\r\n    # get the current working directory\r\n    return\r\n")
    assert not await editor.actions(buffer, "return")
    assert not await editor.actions(buffer, "current", only=["quickfix"])
    [action] = await editor.actions(buffer, "current")
    assert action.data["model"] is True and not action.edit
    await editor.perform(action)
    lines = buffer.text.split("\r\n")
    assert lines[0] == "import os" and lines[-2] == "    return"
    assert lines[-3].startswith("    ") and "os." in lines[-3]


async def test_a_client_that_cannot_resolve_gets_a_command(start):
    editor = await start("total = 1 + 1", settings={"generator": "lm"}, resolves=False)
    buffer = editor.open("# add one and one")
    [action] = await editor.actions(buffer, "add")
    await editor.execute(types.Command(**ast.literal_eval(action.command)))  # read as its repr
    assert buffer.text == "# add one and one\ntotal = 1 + 1"


async def test_a_broken_tree_model_leaves_completions_working(scripted, tmp_path):
    editor = await scripted("text.casefold()", settings={"tree-model": str(tmp_path)})
    for _ in range(2):
        assert await editor.completed(SOURCE) == [SOURCE.replace("|", "text.casefold()")]
    [message] = await until(lambda: editor.messages)
    assert "model.json" in message and "The language model answers comments alone" in message
    assert (await editor.status()).state == "ready"


@pytest.mark.usefixtures("small_model")
async def test_both_models_under_one_score(start):
    editor = await start(model=SMALL_MODEL)
    assert (await editor.completed(SOURCE))[0] == ANSWER
    assert not editor.messages
