"""A model that 3fcd18a converted keeps working, and goes once it has been converted again.

`onnx-v1.zip` is a tiny random Qwen3 from that release's converter, with the logits that it gave.
"""

import errno
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from wellform.core.errors import ModelError
from wellform.models.lm import converted, loading
from wellform.models.lm.checkpoint import Checkpoint
from wellform.models.lm.conversion import convert
from wellform.models.lm.store import Entry
from wellform.settings import DEFAULT_MODEL, FORMER_DEFAULT_MODEL, Settings

NAME = "example/tiny"


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("WELLFORM_CACHE_DIR", str(tmp_path))


@pytest.fixture
def weights(tmp_path, monkeypatch):
    """The names of the models that are downloaded. Fetching any other fails the test."""
    import transformers

    from scripted import byte_tokenizer

    sizes = {"hidden_size": 64, "intermediate_size": 64, "num_attention_heads": 2}
    config = transformers.LlamaConfig(vocab_size=320, num_hidden_layers=1, **sizes)
    transformers.LlamaForCausalLM(config).save_pretrained(folder := tmp_path / "source")
    byte_tokenizer().save(str(folder / "tokenizer.json"))
    names = set()
    monkeypatch.setattr(Checkpoint, "on_disk", lambda self: folder if self.name in names else None)
    monkeypatch.setattr(Checkpoint, "_download", lambda *_: pytest.fail("it used the network"))
    return names


def first_format(name):
    folder = Entry(Checkpoint.of(name), 1).folder
    shutil.unpack_archive(Path(__file__).with_name("onnx-v1.zip"), folder)
    return folder


def load(name=NAME):
    return loading.load(Settings(model=name, threads=1), lambda *_: None)


@pytest.mark.usefixtures("weights")
def test_alone_it_gives_the_logits_that_it_gave_for_one_text_and_for_several():
    expected = np.load(first_format(NAME) / "logits.npy")
    runtime = load().runtime
    assert "onnx-v1" in runtime.description
    assert np.abs(runtime.forward([range(40)], 0)[0, 0] - expected).mean() < 0.02
    runtime.select([0, 0])
    other, same = runtime.forward([[1, 2], [38, 39]], 38)[:, 0]
    assert np.abs(same - expected).mean() < 0.02 < np.abs(other - expected).mean()


def test_with_its_weights_on_disk_it_is_converted_again_and_deleted(weights):
    old = first_format(NAME)
    weights.add(NAME)
    assert load().description == "int8 on ONNX Runtime"
    assert not list(old.parent.iterdir())


def test_one_that_an_earlier_release_has_made_since_is_left_to_it(weights):
    weights.add(NAME)
    load()
    os.utime(Entry(Checkpoint.of(NAME)).folder, (0, 0))
    old = first_format(NAME)
    load()
    assert old.exists()


def fill_the_disk(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


def write_what_cannot_run(source, target):
    convert(source, target)
    (target / "model.onnx").write_bytes(b"")


@pytest.mark.parametrize("converter", [fill_the_disk, write_what_cannot_run])
def test_it_is_kept_and_used_if_the_conversion_fails(weights, monkeypatch, converter):
    old = first_format(NAME)
    weights.add(NAME)
    monkeypatch.setattr(converted, "convert", converter)
    assert all("onnx-v1" in load().description for _ in range(2))
    assert old.exists()


def test_a_deletion_that_was_cut_short_is_finished(weights):
    left = first_format(NAME)
    left.rename(f"{left}.replaced")
    weights.add(NAME)
    load()
    assert not list(left.parent.iterdir())


def test_todays_default_is_found_under_the_name_that_the_release_gave_it(weights, tmp_path):
    old = first_format(NAME).rename(tmp_path / "onnx-v1" / "SmolLM2-360M-130e0e3010ff")
    assert "onnx-v1" in load(DEFAULT_MODEL).description
    weights.add(DEFAULT_MODEL)
    assert "onnx-v1" not in load(DEFAULT_MODEL).description
    assert not old.exists()


@pytest.mark.usefixtures("weights")
def test_a_draft_leaves_its_logits_alone():
    first_format(NAME)
    runtime = load().runtime
    drafted = runtime.forward([range(44)], 0, 5)[0, 0]
    assert np.array_equal(runtime.forward([[39]], 39)[0, 0], drafted)


def test_the_former_defaults_copy_goes_only_if_it_can_be_made_again(weights):
    old = first_format(FORMER_DEFAULT_MODEL)
    weights.add(DEFAULT_MODEL)
    load(DEFAULT_MODEL)
    assert old.exists()
    weights.add(FORMER_DEFAULT_MODEL)
    load(DEFAULT_MODEL)
    assert not old.exists()


@pytest.mark.parametrize("is_online", [True, False])
def test_setup_downloads_the_weights_if_it_can(weights, monkeypatch, tmp_path, capsys, is_online):
    from wellform.cli.main import main

    def download(checkpoint, _):
        if not is_online:
            raise ModelError("the hub cannot be reached")
        weights.add(checkpoint.name)
        return checkpoint.on_disk()

    old = first_format(NAME)
    monkeypatch.setattr(Checkpoint, "_download", download)
    monkeypatch.chdir(tmp_path)
    assert main(["setup", "--generator=lm", f"--model={NAME}"]) == 0
    assert ("onnx-v1" in capsys.readouterr().out) == old.exists() != is_online


def test_the_former_default_is_used_if_it_is_all_that_there_is(tmp_path):
    def wellform(*arguments):
        command = [sys.executable, "-m", "wellform", *arguments, "--generator=lm"]
        offline = os.environ | {"HF_HOME": str(tmp_path), "HF_HUB_OFFLINE": "1"}
        done = subprocess.run(command, env=offline, cwd=tmp_path, capture_output=True, text=True)
        return done.stdout + done.stderr

    made_by_the_release = tmp_path / "onnx-v1" / "SmolLM2-360M-Instruct-6bcaa5691b24"
    assert first_format(FORMER_DEFAULT_MODEL) == made_by_the_release
    assert f"{FORMER_DEFAULT_MODEL} is ready" in wellform("setup")
    assert f"{FORMER_DEFAULT_MODEL} loads and writes" in wellform("doctor")
    assert f"{DEFAULT_MODEL} cannot be loaded" in wellform("setup", "--model", DEFAULT_MODEL)
