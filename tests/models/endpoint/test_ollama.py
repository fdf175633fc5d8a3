"""A real Ollama on loopback, with the 135M model behind a chat template, and an embedding model."""

import os
import socket
import subprocess
from contextlib import suppress
from dataclasses import replace
from threading import Event
from time import monotonic, sleep

import gguf
import httpx2
import pytest

from command import wellform
from editor import PATIENCE, SMALL_MODEL
from marked import completed, engine_with, request, split
from tools import tool
from wellform.app import load_model
from wellform.core.errors import EndpointError, StoppedError
from wellform.evaluation.llama import write_gguf
from wellform.models.lm.checkpoint import Checkpoint
from wellform.settings import Settings

CHAT = "<|im_start|>user\n{{ .System }} {{ .Prompt }}<|im_end|>\n<|im_start|>assistant\n"


class Ollama:
    def __init__(self, home):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.url = f"http://127.0.0.1:{free.getsockname()[1]}"
        own = {"HOME": str(home), "OLLAMA_HOST": self.url, "OLLAMA_NO_CLOUD": "1"}
        own["OLLAMA_MODELS"] = str(home / "models")
        self._options = {"env": os.environ | own, "cwd": home, "stderr": subprocess.DEVNULL}
        self._home = home
        self.process = subprocess.Popen([tool("ollama"), "serve"], **self._options)
        wait_until(lambda: self.loaded() is not None)

    def run(self, *arguments):
        subprocess.run([tool("ollama"), *arguments], check=True, **self._options)

    def create(self, name, modelfile):
        (self._home / "Modelfile").write_text(modelfile)
        self.run("create", name)

    def loaded(self):
        with suppress(httpx2.HTTPError):
            return httpx2.get(f"{self.url}/api/ps", trust_env=False).json()["models"]


def wait_until(condition):
    deadline = monotonic() + PATIENCE
    while not condition():
        assert monotonic() < deadline
        sleep(0.05)


def write_embedding_model(path):
    writer = gguf.GGUFWriter(path, "bert")
    writer.add_pooling_type(gguf.PoolingType.MEAN)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    server = Ollama(home := tmp_path_factory.mktemp("ollama"))
    try:
        write_gguf(Checkpoint.of(SMALL_MODEL).fetch(lambda step, share: None), home / "small.gguf")
        server.create("small", f'FROM ./small.gguf\nPARAMETER num_thread 1\nTEMPLATE """{CHAT}"""')
        sleep(1)  # it lists the latest first, by the second
        write_embedding_model(home / "embedder.gguf")
        server.create("embedder", "FROM ./embedder.gguf")
        yield server
    finally:
        server.process.terminate()
        server.process.wait()


def remote(server, **settings):
    patient = {"endpoint": server.url, "endpoint-timeout": PATIENCE}
    return load_model(Settings.model_validate(patient | settings), print)


def test_code_is_continued_by_the_model_that_can_write(server):
    listed = httpx2.get(f"{server.url}/v1/models", trust_env=False).json()["data"]
    assert listed[0]["id"] == "embedder:latest"
    found = completed("import os\nname = os.pa|\n", remote(server), candidates=3, max_tokens=24)
    assert len(found) > 1 and "os.path." in found[0]


def test_chat(server):
    model = remote(server, **{"endpoint-api": "chat"})
    found = completed("def add(a, b):\n    return |\n", model, max_tokens=24, repair_threshold=0)
    assert "def add(a, b):\n    return a + b\n" in found


def test_a_cold_model_loads_though_every_request_is_cancelled(server):
    server.run("stop", "small")
    wait_until(lambda: not server.loaded())
    model, stop = remote(server), Event()
    stop.set()
    with pytest.raises(StoppedError):
        model.generate(replace(request("x = |"), stop=stop))
    wait_until(server.loaded)


def test_only_the_sure_part_is_shown(server):
    engine = engine_with(remote(server), partial_suggestions=True)
    lines = "".join(f"rows.append(read_row({word!r}))\n" for word in ("fig", "zinc", "oboe", "ash"))
    text = f"from table import rows, read_row\n{lines}rows.|\n"
    [part] = engine.complete_automatic(*split(text), Event())
    assert part.edit.text == "append(read_row('"


@pytest.mark.parametrize(
    ("model", "cause"), [("typo", "'typo' not found"), ("embedder", "no model that writes text")]
)
def test_a_wrong_model_is_named(server, model, cause):
    with pytest.raises(EndpointError, match=cause):
        completed("x = |\n", remote(server, model=model))


def test_doctor_and_setup_try_it(server):
    for command in ("doctor", "setup"):
        status, out, _ = wellform(command, "--endpoint", server.url)
        assert (status, f"small:latest at {server.url}/v1" in out) == (0, True)
        assert "log-probabilities" not in out
