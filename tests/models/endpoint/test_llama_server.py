"""A real llama-server on loopback, with the 135M model."""

import asyncio
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from time import monotonic, sleep

import httpx2
import pytest

from command import wellform
from editor import PATIENCE, SMALL_MODEL, until
from marked import completed
from tools import tool
from wellform.app import load_model
from wellform.evaluation.llama import write_gguf
from wellform.models.lm.checkpoint import Checkpoint
from wellform.settings import Settings

KEY = "team-key"


class LlamaServer:
    def __init__(self, program: str, weights: Path):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self._log = weights.with_suffix(".log")
        self.url = f"http://127.0.0.1:{port}"
        self._command = [
            *(program, "--model", weights, "--host", "127.0.0.1", "--port", str(port), "--offline"),
            *("--threads", "1", "--parallel", "4", "--ctx-size", "8192", "--api-key", KEY),
            *("--chat-template", "chatml"),
        ]

    def start(self):
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(self._command, stderr=log)
        deadline = monotonic() + PATIENCE
        while not self._is_up():
            assert self._process.poll() is None
            assert monotonic() < deadline
            sleep(0.05)

    def kill(self):
        self._process.kill()
        self._process.wait()

    def tasks_begun(self):
        return self._log.read_bytes().count(b"processing task")

    def _is_up(self):
        with suppress(httpx2.HTTPError):
            return httpx2.get(f"{self.url}/health", trust_env=False).is_success


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    program, weights = tool("llama-server"), tmp_path_factory.mktemp("llama") / "small.gguf"
    write_gguf(Checkpoint.of(SMALL_MODEL).fetch(lambda step, share: None), weights)
    server = LlamaServer(program, weights)
    server.start()
    yield server
    server.kill()
    weights.unlink()


@pytest.fixture(autouse=True)
def _key(monkeypatch):
    monkeypatch.setenv("WELLFORM_API_KEY", KEY)


def remote(server, **settings):
    patient = {"endpoint": server.url, "endpoint-timeout": PATIENCE}
    return load_model(Settings.model_validate(patient | settings), print)


def test_eight_clients_at_once_each_get_their_own_answer(server):
    def ask(name):
        marked = f"def double({name}):\n    return |\n"
        return completed(marked, remote(server), candidates=2, max_tokens=12, repair_threshold=0)

    names = ["number", "value", "count", "size", "total", "price", "width", "amount"]
    with ThreadPoolExecutor(len(names)) as pool:
        answers = list(pool.map(ask, names))
    for name, found in zip(names, answers, strict=True):
        assert found[0].count(name) >= 2
        assert all(compile(text, name, "exec") for text in found)
    assert max(map(len, answers)) > 1


def test_more_candidates_than_the_server_has_slots(server):
    found = completed("import os\nname = |\n", remote(server), candidates=7, max_tokens=16)
    assert len(found) > 2


def test_a_begun_word_is_finished(server):
    [text] = completed("import os\nname = os.pa|\n", remote(server), candidates=1)
    assert "os.path." in text


def test_chat(server):
    model = remote(server, **{"endpoint-api": "chat"})
    found = completed(
        "def add(a, b):\n    return |\n", model, candidates=2, max_tokens=24, repair_threshold=0
    )
    assert "def add(a, b):\n    return a + b\n" in found


def test_doctor_tries_the_endpoint_with_the_key(server):
    status, out, _ = wellform("doctor", "--endpoint", server.url)
    assert (status, f"model: small.gguf at {server.url}/v1" in out) == (0, True)
    status, out, _ = wellform("doctor", "--endpoint", server.url, WELLFORM_API_KEY="")
    assert (status, "WELLFORM_API_KEY is not set" in out) == (1, True)


async def test_the_editor_outlives_a_server_that_is_killed_mid_request(server, start):
    editor = await start(model="small.gguf", settings={"endpoint": server.url, "max-tokens": 24})
    assert (await editor.settled()).state == "ready"
    long = editor.open("".join(f"row_{n} = {n} * {n}\n" for n in range(150)) + "total = |\n")
    earlier, request = server.tasks_begun(), asyncio.ensure_future(editor.ghosts(long))
    await until(lambda: server.tasks_begun() > earlier)
    server.kill()
    assert await request == []
    status = await editor.status()
    assert (status.state, server.url in status.detail) == ("degraded", True)
    assert await editor.underlined(editor.open("eval(input())\n")) == [("B307", "eval(input())")]

    server.start()
    assert await editor.completed("import os\nfolder = os.|\n")
    assert (await editor.status()).state == "ready"


async def test_a_server_that_starts_after_the_editor_is_found(server, start):
    server.kill()
    editor = await start(model=Settings().model, settings={"endpoint": server.url})
    assert "cannot be reached" in (await editor.settled()).detail
    server.start()
    assert await editor.completed("import os\nfolder = os.|\n")
    assert (await editor.status()).detail == f"small.gguf at {server.url}/v1"
