"""Half-typed text, racing keys and mistyped settings."""

import pytest
from lsprotocol import types

from editor import SMALL_MODEL, until


async def test_imports_are_sent_again_if_the_editor_refuses_them(scripted, monkeypatch):
    editor = await scripted("os.getcwd()")
    buffer, apply, refusals = editor.open("def here():\n    return |\n"), editor._apply, []

    def refuse_twice(edit):
        if len(refusals) == 2:
            return apply(edit)
        refusals.append(editor.replace(buffer, "getcwd()", "getcwd() "))
        return types.ApplyWorkspaceEditResult(False)

    monkeypatch.setattr(editor, "_apply", refuse_twice)
    await editor.accept(buffer, (await editor.ghosts(buffer))[0])
    assert buffer.text == "import os\n\n\ndef here():\n    return os.getcwd()  \n"


@pytest.mark.parametrize("invoked", [True, False])
@pytest.mark.parametrize(
    ("marked", "says"),
    [
        ("import os\nos.path.jo|in(a, b)\n", "join(a, b) or "),
        ("class A:\n    @stat|icmethod\n    def f(): ...\n", "ic\n    def g(): return "),
    ],
)
async def test_no_suggestion_splits_a_word(scripted, marked, says, invoked):
    editor = await scripted(says, raw=True)
    assert await editor.completed(marked, invoked=invoked) == []


@pytest.mark.parametrize("raw", [True, False])
@pytest.mark.parametrize(
    ("typed", "says", "closers"),
    [("a.execute(", '"SELECT 1"', ")"), ('return f"', "{a}!", '"'), ('print(["', "a", '"])')],
)
async def test_what_the_user_left_open_is_closed(scripted, typed, says, closers, raw):
    editor, head = await scripted(says, raw=raw), f"def f(a):\n    {typed}"
    assert await editor.completed(f"{head}|\n") == [f"{head}{says}{closers}\n"]


async def test_it_is_closed_when_the_budget_runs_out_too(scripted):
    editor = await scripted("one two three four five", settings={"max-tokens": 4})
    assert await editor.completed('x = "|\n') == ['x = "one two three"\n']


@pytest.mark.parametrize(
    "comment",
    ["TODO: handle errors", "FIXME(me) slow", "Copyright 2024 The Authors", "SPDX-License: MIT"],
)
async def test_a_note_gets_no_code_unasked(scripted, comment):
    editor = await scripted("x = 1", settings={"generator": "lm"})
    assert await editor.completed(f"# {comment}\n|", invoked=False) == []
    assert "note" in (await editor.status()).silence
    assert await editor.completed(f"# {comment}\n|") == [f"# {comment}\nx = 1"]


@pytest.mark.parametrize(
    ("comment", "is_shown"), [("then count the rows", True), ("This was slow before", False)]
)
async def test_only_an_instruction_lowers_the_bar(scripted, comment, is_shown):
    editor = await scripted("x = 1", "y = 2", settings={"generator": "lm", "confidence": 0.99})
    assert bool(await editor.completed(f"# {comment}\n|", invoked=False)) == is_shown


@pytest.mark.parametrize(
    "statement", ["n = len(items)", "if items:\n        n = 1\n    else:\n        n = 0"]
)
async def test_a_comment_in_an_empty_function_gets_one_statement(scripted, statement):
    editor = await scripted(f"{statement}\n    print(n)\n", settings={"generator": "lm"})
    head = "def f(items):\n    # set n to the length of items\n    "
    assert await editor.completed(f"{head}|", invoked=False) == [head + statement]


async def test_the_line_being_typed_has_no_underline(scripted):
    editor = await scripted()
    buffer = editor.open("exec(a)\ntotal = 1\nb = 2\n")
    editor.replace(buffer, "total = 1", "total = ")
    assert await editor.underlined(buffer) == [("B102", "exec(a)"), ("unchecked", "")]
    editor.replace(buffer, "b = 2", "b = 3")
    assert await editor.underlined(buffer) == [("B102", "exec(a)"), ("unchecked", "total = ")]


async def test_a_reason_for_silence_goes_with_its_setting(scripted):
    editor = await scripted("1", settings={"automatic": False})
    assert await editor.completed("x = |", invoked=False) == []
    assert "`automatic`" in (await editor.status()).silence
    seen = len(editor.statuses)
    editor.configure(model=editor.statuses[-1].model)
    await until(lambda: len(editor.statuses) > seen)
    assert editor.statuses[-1].silence is (await editor.status()).silence is None


async def test_paths_start_at_the_workspace_and_a_typed_one_gives_one_error(start, tmp_path):
    folder = types.WorkspaceFolder(tmp_path.as_uri(), "project")
    editor = await start(
        model="./m", settings={"exclude": ["gen/api/"]}, workspace_folders=[folder]
    )
    for name in ("m", "mo", "mod"):
        editor.configure(model=f"./{name}")
        await until(
            lambda name=name: any(
                f"no folder {tmp_path / name}," in s.detail for s in editor.statuses
            )
        )
    buffers = [
        editor.open("exec(a)|", (tmp_path / n).as_uri()) for n in ("gen/api/a.py", "gen/a.py")
    ]
    assert [len(await editor.diagnostics(each)) for each in buffers] == [0, 1]
    assert await editor.ghosts(buffers[1]) == [] and (await editor.status()).silence
    [message] = editor.messages
    assert message.startswith("Wellform: there is no folder")
    editor.configure(model=SMALL_MODEL)
    assert (await until(lambda: editor.statuses[-1].state == "ready")) and not editor.statuses[
        -1
    ].silence
