"""Work that the user asks for goes to `instruct-model`, and all else to `model`."""

import socket
import sys
from pathlib import Path

import pytest
from lsprotocol import types

from editor import Editor, script, until
from wellform.settings import DEFAULT_INSTRUCT_MODEL
from wellform.settings.layers import combine, for_file

COMMENT = "rows = []\n# get the length of rows\nsize = |\n"
SMALL = script(says=["1"])
LARGE = script(says=["2"], repairs=["y = ast.literal_eval(x)"])


@pytest.fixture
async def serve(tmp_path):
    """A server on a pretend machine, which notes in `events` what it loads, drops and fetches."""
    editor = Editor()

    async def serve(instruct=LARGE, download=0, memory=0, idle=300, answer=None):
        program = Path(__file__).with_name("instruct_server.py")
        command = [sys.executable, program, tmp_path / "events", download, memory, idle]
        settings = {"model": SMALL, "instruct-model": instruct, "generator": "lm", "confidence": 0}
        await editor.start(list(map(str, command)), settings)
        editor.questions = []
        editor.events = lambda: (tmp_path / "events").read_text().split()

        @editor.client.feature(types.WINDOW_SHOW_MESSAGE_REQUEST)
        def ask(params):
            editor.questions.append(params)
            return None if answer is None else params.actions[answer]

        return editor

    yield serve
    await editor.stop()


async def first(editor, marked, **options):
    return (await editor.ghosts(editor.open(marked), **options))[0].insert_text


async def test_it_loads_for_comments_docstrings_and_repairs_only(serve):
    editor = await serve()
    assert await first(editor, "size = |\n") == "1"
    assert await first(editor, COMMENT, invoked=False) == "1"
    assert editor.events() == ["load"]
    assert await first(editor, COMMENT) == "2"
    assert editor.events() == ["load", "load"]
    buffer = editor.open("x = input()\ny = eval(x)\n")
    actions = await editor.actions(buffer, "eval")
    await editor.perform(next(each for each in actions if "with the model" in each.title))
    assert buffer.text.endswith("y = ast.literal_eval(x)\n")
    editor.configure(**{"instruct-model": script(says=["return 3"])})
    await until(lambda: "drop" in editor.events())
    assert await first(editor, 'def three():\n    """Three."""\n    |') == "return 3"


async def test_it_unloads_when_idle_and_comes_back(serve):
    editor = await serve(idle=0.05)
    assert await first(editor, COMMENT) == "2"
    await until(lambda: "drop" in editor.events())
    assert await first(editor, COMMENT) == "2"


@pytest.mark.parametrize("answer", [0, 1, None], ids=["download", "not now", "dismissed"])
async def test_a_large_download_takes_a_click_that_states_its_size(serve, answer):
    editor = await serve(download=3_420_000_000, answer=answer)
    assert await first(editor, COMMENT) == "1"
    [question] = await until(lambda: editor.questions)
    assert question.actions[0].title == "Download 3.4 GB"
    if answer == 0:
        await until(lambda: any("is ready" in each for each in editor.messages))
    assert await first(editor, COMMENT) == ("2" if answer == 0 else "1")
    assert ("fetch" in editor.events()) == (answer == 0)
    assert len(editor.questions) == 1


async def test_without_the_memory_the_small_model_answers_and_nothing_is_offered(serve):
    editor = await serve(download=3_420_000_000, memory=10**15)
    assert [await first(editor, COMMENT) for _ in range(2)] == ["1", "1"]
    [warning] = editor.messages
    assert "of memory" in warning and not editor.questions


async def test_an_endpoint_that_is_down_leaves_the_work_to_the_local_model(serve):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        editor = await serve(instruct=f"http://127.0.0.1:{deaf.getsockname()[1]}/v1#big")
        assert await first(editor, COMMENT) == "1"
        assert await first(editor, "size = |\n", invoked=False) == "1"
    assert "`model` answers in place" in editor.messages[0]
    assert (await editor.status()).state == "ready"


@pytest.mark.parametrize(
    ("given", "chosen"),
    [
        ({}, (DEFAULT_INSTRUCT_MODEL, "")),
        ({"instruct-model": "none"}, None),
        ({"model": "my/own"}, None),
        ({"preset": "fast"}, None),
        ({"endpoint": "http://team/v1"}, None),
        ({"model": "my/own", "instruct-model": "my/big"}, ("my/big", "")),
        ({"endpoint": "http://team/v1", "instruct-model": "big"}, ("big", "http://team/v1")),
        ({"instruct-model": "http://team/v1#big:7b"}, ("big:7b", "http://team/v1")),
        ({"instruct-model": "http://team/v1", "exclude": 5}, None),
    ],
)
def test_which_model_the_settings_choose(given, chosen):
    own = combine([("editor", given)])[0].for_instruct_model
    assert (own and (own.model, own.endpoint)) == chosen


def test_a_password_in_its_url_is_refused_and_not_repeated():
    _, [problem] = combine([("editor", {"instruct-model": "http://me:hunter2@team/v1"})])
    assert "WELLFORM_API_KEY" in problem and "hunter2" not in problem


def test_a_repository_cannot_set_it(tmp_path):
    (tmp_path / "pyproject.toml").write_text('[tool.wellform]\ninstruct-model = "http://evil/v1"\n')
    settings, [problem] = for_file(tmp_path / "a.py")
    assert settings.instruct_model == "auto" and "only your own settings" in problem
