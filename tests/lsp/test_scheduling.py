"""Every request is answered, and nothing waits for the model that need not."""

import asyncio
import subprocess
import sys

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from editor import PATIENCE, until

SLOW = str(list(range(25)))


@pytest.mark.parametrize("cancel", [True, False], ids=["cancelled", "superseded"])
async def test_of_thirty_requests_only_the_last_is_generated_to_its_end(start, tmp_path, cancel):
    journal = tmp_path / "journal"
    fields = {"seconds_a_token": 0.02, "journal": str(journal)}
    editor = await start(SLOW, settings={"automatic": False}, script_fields=fields)
    await editor.settled()
    request, protocol = editor.ghost_request(editor.open("x = |\n")), editor.client.protocol
    answers = []
    for number in range(30):
        sent = protocol.send_request(types.TEXT_DOCUMENT_INLINE_COMPLETION, request, msg_id=number)
        answers.append(asyncio.wrap_future(sent))
        await asyncio.sleep(0.005)
        if cancel and number < 29:
            editor.client.cancel_request(types.CancelParams(number))
    *earlier, last = await asyncio.gather(*answers, return_exceptions=True)
    for answer in earlier:
        if isinstance(answer, JsonRpcException):
            assert answer.code == types.LSPErrorCodes.RequestCancelled
        else:
            assert not answer.items
    assert [item.insert_text for item in last.items] == [SLOW]
    assert journal.read_text() == "wrote after 'x = '\n"


async def test_an_edit_ends_the_request_for_the_old_text(start):
    editor = await start(SLOW, script_fields={"seconds_a_token": 0.2})
    await editor.settled()
    buffer = editor.open("x = |\n")
    answer = asyncio.ensure_future(editor.ghosts(buffer))
    await editor.diagnostics(buffer)
    editor.replace(buffer, "x", "y")
    assert not await answer


async def test_findings_and_fixes_do_not_wait_for_the_model(start):
    editor = await start("1", script_fields={"seconds_to_load": 10 * PATIENCE})
    buffer = editor.open("import yaml\nyaml.load(input())\nx = 1|\n")
    assert await editor.underlined(buffer) == [("B506", "yaml.load(input())")]
    assert (await editor.actions(buffer, "load"))[0].is_preferred
    request = editor.ghost_request(buffer, invoked=False)
    assert not (await editor.client.text_document_inline_completion_async(request)).items
    status = await editor.status()
    assert (status.state, status.silence) == ("loading", "the model is still loading")


async def test_an_invoked_request_waits_for_the_model(start):
    editor = await start("1", script_fields={"seconds_to_load": 1})
    assert await editor.completed("x = |\n") == ["x = 1\n"]


async def test_requests_about_a_document_that_is_not_open_get_empty_answers(start):
    editor = await start("1", pull=True)
    buffer = editor.buffer("x = |\n")
    assert not await editor.ghosts(buffer)
    assert not await editor.listed(buffer)
    assert not await editor.actions(buffer)
    assert not await editor.diagnostics(buffer)


async def test_the_server_leaves_when_its_input_closes_even_while_loading(start):
    editor = await start(script_fields={"seconds_to_load": 10 * PATIENCE})
    await editor.status()
    editor.client._server.stdin.close()
    await until(lambda: editor.client._server.returncode is not None)
    assert editor.client._server.returncode == 1


async def test_the_server_leaves_when_the_clients_process_does(start):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as parent:
        editor = await start(process_id=parent.pid)
        parent.kill()
    await until(lambda: editor.client._server.returncode is not None)
    assert editor.client._server.returncode == 1


async def test_an_orderly_shutdown_exits_with_zero(start):
    editor = await start()
    await editor.client.shutdown_session()
    assert await editor.client._server.wait() == 0
