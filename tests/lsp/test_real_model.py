"""`wellform serve` as it is installed, with the 135M model."""

import os

import pytest

from editor import SMALL_MODEL
from wellform.core.cache_folder import cache_folder

pytestmark = pytest.mark.usefixtures("small_model")


async def test_completions_from_the_real_model(start, tmp_path):
    cache = {"WELLFORM_CACHE_DIR": str(cache_folder()), "HF_HUB_OFFLINE": "1"}
    home = {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    editor = await start(model=SMALL_MODEL, env={**os.environ, **cache, **home})
    status = await editor.settled()
    assert (status.state, status.model) == ("ready", SMALL_MODEL)

    mid_word = await editor.completed("import os\n\nname = os.pa|\n")
    assert mid_word[0].startswith("import os\n\nname = os.path.")

    marked = 'def add(a, b):\n    """Return the sum of a and b."""\n    |\n'
    bodies = await editor.completed(marked)
    assert bodies[0].endswith("    return a + b\n")
    assert len(set(bodies)) == len(bodies) > 1
    assert await editor.completed(marked, invoked=False) == bodies[:1]
    with_crlf = await editor.completed(marked.replace("\n", "\r\n"))
    assert with_crlf == [body.replace("\n", "\r\n") for body in bodies]

    assert not list(tmp_path.rglob("Microsoft")), "ONNX Runtime has stored telemetry"


async def test_the_real_model_repairs_a_finding(start):
    editor = await start(model=SMALL_MODEL)
    buffer = editor.open("import yaml\n\n\ndef read(file):\n    return yaml.load(file)\n")
    actions = await editor.actions(buffer, "load")
    await editor.perform(next(action for action in actions if action.data.get("model")))
    assert "(file" in buffer.text.rpartition("return")[2]
    assert not await editor.diagnostics(buffer)


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        ("nobody/nothing", "not downloaded yet"),
        ("not a name", "not a Hugging Face name"),
        ("/no/such/folder", "there is no folder"),
    ],
)
async def test_a_model_that_cannot_load_is_explained_once_and_findings_go_on(start, model, cause):
    editor = await start(model=model, env={**os.environ, "HF_HUB_OFFLINE": "1"})
    buffer = editor.open("eval('')\nx = 0 + |\n")
    assert not await editor.ghosts(buffer)
    assert not await editor.ghosts(buffer)
    status = await editor.settled()
    assert status.state == "degraded"
    assert cause in status.detail
    assert [cause in message for message in editor.messages] == [True]
    assert ("B307", "eval('')") in await editor.underlined(buffer)
