"""Quick fixes: by rule, by the model, and suppression."""

import ast

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

BY_PROMPT = {"repair-methods": ["p2"]}
YAML = "import yaml\n\ndata = yaml.load(open('a'))\n"


def by_model(actions):
    return next(action for action in actions if action.title.endswith("with the model"))


async def test_the_rules_fix_is_preferred_and_suppression_comes_last(scripted):
    editor = await scripted()
    buffer = editor.open(YAML)
    rule, model, suppression = await editor.actions(buffer, "load")
    assert [bool(each.is_preferred) for each in (rule, model, suppression)] == [True, False, False]
    assert [found.code for found in rule.diagnostics] == ["B506"]
    assert not model.edit
    assert buffer.after(suppression.edit.document_changes[0].edits).endswith("  # nosec B506\n")
    await editor.perform(rule)
    assert buffer.text == YAML.replace("load", "safe_load")
    assert not await editor.diagnostics(buffer)


async def test_lines_without_a_finding_have_no_actions(scripted):
    editor = await scripted()
    assert not await editor.actions(editor.open(YAML), "import")


async def test_a_fix_keeps_the_mark_the_line_ends_and_the_missing_last_one(start):
    editor = await start(encoding="utf-8")
    buffer = editor.open('\ufeffx = input()\r\ns = "🙂"; y = eval(x)')
    await editor.perform((await editor.actions(buffer, "eval"))[0])
    assert buffer.text == '\ufeffimport ast\r\n\r\nx = input()\r\ns = "🙂"; y = ast.literal_eval(x)'


async def test_fix_all_makes_only_the_safe_fixes(scripted):
    editor = await scripted()
    text = "import hashlib, tarfile\nimport xml.etree.ElementTree\nhashlib.md5(b'')\n"
    buffer = editor.open(
        text
        + "import sqlite3\n"
        + "sqlite3.connect('').execute(f'DELETE FROM t WHERE a = \\'{input()}\\'')\n"
    )
    assert all(action.kind == "quickfix" for action in await editor.actions(buffer, "md5"))
    for kind in ("source", "source.fixAll", "source.fixAll.wellform"):
        [action] = await editor.actions(buffer, only=[kind])
    assert not await editor.actions(buffer, only=["source.fixAll.ruff"])
    await editor.perform(action)
    assert buffer.text.startswith(text)
    assert "a = ?" in buffer.text


async def test_ruffs_findings_and_fixes_are_opt_in(scripted):
    editor = await scripted(settings={"ruff-diagnostics": True})
    buffer = editor.open("import os\nprint(1)\n")
    assert await editor.underlined(buffer) == [("F401", "os")]
    await editor.perform((await editor.actions(buffer, "os"))[0])
    assert buffer.text == "print(1)\n"


async def test_where_no_rewrite_is_right_only_suppression_is_offered(scripted):
    editor = await scripted()
    actions = await editor.actions(editor.open("code = input()\nexec(code)\n"), "exec")
    assert [action.title for action in actions] == ["Suppress B102 with `# nosec`"]


@pytest.mark.parametrize("resolves", [True, False], ids=["resolved", "command"])
async def test_the_model_repairs_one_statement_and_nothing_else(start, resolves):
    editor = await start(
        script_fields={"repairs": ["y = int(x)"]}, settings=BY_PROMPT, resolves=resolves
    )
    buffer = editor.open("x  =  input()\r\ny = eval(x)  # why\r\nprint( y )")
    action = by_model(await editor.actions(buffer, "eval"))
    if resolves:
        await editor.perform(action)
    else:  # lsprotocol's client reads an action that has a command as that command's repr
        await editor.execute(types.Command(**ast.literal_eval(action.command)))
    assert buffer.text == "x  =  input()\r\ny = int(x)  # why\r\nprint( y )"


@pytest.mark.parametrize(
    "repair",
    [
        "r = None",
        "r = requests.get(url, timeout=5, verify=False)  # nosec",
        "r = requests.get(url, timeout=5, verify=off)",
        "r = requests.get(url, timeout=5, verify=not True)",
        "r = requests.get('http://a', timeout=5)",
        "r = eval(url)",
        "r = url.strip()",
        "r = fetch(url)",
    ],
)
async def test_silencing_is_not_repair(scripted, repair):
    editor = await scripted(repairs=[repair], settings=BY_PROMPT)
    text = (
        "import requests\nurl, off = input(), False\n"
        "r = requests.get(url, timeout=5, verify=False)\n"
    )
    buffer = editor.open(text)
    action = await editor.perform(by_model(await editor.actions(buffer, "verify")))
    assert buffer.text == text
    assert "no repair of B501" in action.disabled.reason


async def test_a_string_method_does_not_replace_the_flagged_call(scripted):
    editor = await scripted(repairs=["y = x.strip()"], settings=BY_PROMPT)
    buffer = editor.open("x = input()\ny = eval(x)\n")
    action = await editor.perform(by_model(await editor.actions(buffer, "eval")))
    assert "no repair of B307" in action.disabled.reason


async def test_a_fix_for_text_that_has_moved_on_is_refused(scripted):
    editor = await scripted()
    buffer = editor.open(YAML)
    actions = await editor.actions(buffer, "load")
    editor.replace(buffer, "data", "settings")
    for action in actions:
        with pytest.raises(JsonRpcException) as refusal:
            await editor.perform(action)
        assert refusal.value.code == types.LSPErrorCodes.ContentModified
