"""Conversion, the store and both runtimes, on a tiny random Qwen2 that can fill in the middle."""

import errno
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from types import SimpleNamespace

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import save_file

from scripted import byte_tokenizer
from wellform.app import load_model
from wellform.core.errors import ModelError
from wellform.core.protocols import Done, Request, Verdict
from wellform.models.lm import loading
from wellform.models.lm.checkpoint import Checkpoint
from wellform.models.lm.prompt import Prompt
from wellform.models.lm.runtime import Row
from wellform.models.lm.store import ConvertedCopy
from wellform.models.lm.vocabulary import Vocabulary
from wellform.settings import Settings

QWEN = ("<|fim_prefix|>", "<|fim_suffix|>", "<|fim_middle|>")
STARCODER = ("<fim_prefix>", "<fim_suffix>", "<fim_middle>")


def save(config, folder):
    torch.manual_seed(0)
    model = transformers.AutoModelForCausalLM.from_config(config)
    model.lm_head.weight.data[94:] = 0  # only printable ASCII, since random bytes are no UTF-8
    model.save_pretrained(folder)
    tokenizer = byte_tokenizer(*QWEN)
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
    return folder


def load(folder, steps=None, **settings):
    report = (steps if steps is not None else []).append
    return load_model(Settings(model=str(folder), threads=1, **settings), lambda s, _: report(s))


@pytest.fixture(scope="module")
def qwen(tmp_path_factory):
    """Converted by two servers that start together."""
    sizes = {"hidden_size": 128, "intermediate_size": 256, "num_hidden_layers": 2}
    heads = {"num_attention_heads": 4, "num_key_value_heads": 2, "max_position_embeddings": 512}
    ends = {"bos_token_id": 256, "eos_token_id": 256}
    config = transformers.Qwen2Config(
        vocab_size=320, initializer_range=0.1, **sizes, **heads, **ends
    )
    folder, steps = save(config, tmp_path_factory.mktemp("qwen")), []
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WELLFORM_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        with ThreadPoolExecutor(2) as servers:
            list(servers.map(lambda _: load(folder, steps), range(2)))
        assert sum(step.startswith("Converting") for step in steps) == 1
        yield folder


@pytest.fixture
def converted(qwen, tmp_path):
    """The converted copy, which is put back after the test has damaged it."""
    folder = ConvertedCopy(Checkpoint.of(str(qwen))).folder
    shutil.copytree(folder, tmp_path / "sound")
    yield folder
    shutil.copytree(tmp_path / "sound", folder, dirs_exist_ok=True)


@pytest.mark.parametrize("markers", [QWEN, STARCODER])
def test_the_prompt_for_filling_in_the_middle(markers):
    tokenizer = byte_tokenizer(*markers)
    vocabulary = Vocabulary(tokenizer)

    def spelled(prefix, suffix):
        tokens = Prompt.of(vocabulary, prefix, suffix, 99).tokens
        return tokenizer.decode(tokens, skip_special_tokens=False)

    above = "x = 1 + 2 + 3 + 4 + 5678\n"  # one step, with a token for each character
    assert spelled(f"{above}f(a", ")\n") == "{1}{0}{2})\n{3}f(".format(above, *markers)
    assert spelled("f(a", ")\n") == "{}{})\n{}f(".format(*markers)
    assert spelled("f(a", "\n") == "f("


def test_the_two_runtimes_agree_while_rows_part_and_the_cache_is_cut(qwen):
    def logits(model):
        runtime, prompt = model.runtime, Prompt.of(model.vocabulary, "x = f(a", ")\n", 99).tokens
        steps, end = [runtime.forward(prompt, 0)], len(prompt)
        for rows in (
            [Row(0, end), Row(0, end - 2, [1, 2, 3], 2), Row(0, end - 4, [4], 1)],
            [Row(0, end), Row(2, end - 3, [5, 6], 2), Row(1, end, [7], 1), Row(1, end + 1, [8], 1)],
            [Row(0, end), Row(1, end - 1, [9], 1)],
        ):
            steps += runtime.extend(rows)
        return np.concatenate([*steps, runtime.forward([6], end), runtime.forward([7, 8], 3)])

    tuned, reference = load(qwen), load(qwen, runtime="torch")
    assert "ONNX" in tuned.description
    assert "torch" in reference.description
    expected = logits(reference)
    assert np.abs(logits(tuned) - expected).mean(axis=1).max() < 0.1 * expected.std()


def test_both_runtimes_write_the_same_and_heed_the_suffix(qwen):
    two_characters = SimpleNamespace(
        judge=lambda text: Done(text) if len(text) > 1 else Verdict.OPEN,
        finish=Done,
        cut_back=str,
    )

    def written(model, suffix):
        request = Request("x = f(a", suffix, two_characters, 1, 8, 99, Event())
        return model.generate(request)[0].text

    suffixes = [")\n", ", b)\n", ") + 1\nprint(x)\n"]
    tuned, reference = (
        [written(model, suffix) for suffix in suffixes]
        for model in (load(qwen), load(qwen, runtime="torch"))
    )
    assert tuned == reference
    assert len(set(tuned)) > 1


LLAMA_3 = {"rope_type": "llama3", "factor": 8.0, "original_max_position_embeddings": 64}
LLAMA_3 |= {"low_freq_factor": 1.0, "high_freq_factor": 4.0}


@pytest.mark.parametrize(
    ("kind", "options", "runtime"),
    [
        ("llama", {"attention_bias": True, "mlp_bias": True, "intermediate_size": 100}, "ONNX"),
        ("llama", {"rope_parameters": LLAMA_3, "tie_word_embeddings": True}, "ONNX"),
        ("llama", {"rope_parameters": {"rope_type": "linear", "factor": 4.0}}, "ONNX"),
        ("qwen2", {"rope_theta": 50.0}, "ONNX"),
        ("qwen3", {"head_dim": 48}, "ONNX"),
        ("qwen3", {"rope_parameters": {"rope_type": "yarn", "factor": 4.0}}, "torch"),
        ("llama", {"hidden_act": "gelu"}, "torch"),
    ],
)
def test_each_layout_gives_the_logits_of_transformers(
    tmp_path, monkeypatch, kind, options, runtime
):
    sizes = {"hidden_size": 128, "intermediate_size": 128, "num_hidden_layers": 2}
    heads = {"num_attention_heads": 4, "num_key_value_heads": 2, "max_position_embeddings": 128}
    config = transformers.AutoConfig.for_model(kind, vocab_size=320, **sizes | heads | options)
    torch.manual_seed(0)
    model = transformers.AutoModelForCausalLM.from_config(config)
    for name, weight in model.named_parameters():  # biases and norms start out doing nothing
        weight.data.normal_(float("norm" in name), 0.3 if weight.ndim == 1 else 0.1)
    model.bfloat16().save_pretrained(tmp_path, max_shard_size="200KB")
    save_file({"model.norm.weight": torch.zeros(128)}, tmp_path / "model_old.safetensors")
    byte_tokenizer().save(str(tmp_path / "tokenizer.json"))
    monkeypatch.setenv("WELLFORM_CACHE_DIR", str(tmp_path / "cache"))
    tuned, reference = load(tmp_path), load(tmp_path, runtime="torch")
    logits, expected = (m.runtime.forward(range(100), 0, 3) for m in (tuned, reference))
    assert runtime in tuned.description
    assert np.abs(logits - expected).mean() < 0.05 * expected.std()


def test_an_architecture_that_does_not_convert_runs_on_torch(tmp_path):
    config = transformers.GPT2Config(vocab_size=320, n_embd=32, n_layer=1, n_head=2)
    assert "torch" in load(save(config, tmp_path)).description
    with pytest.raises(ModelError, match="does not convert"):
        load(tmp_path, runtime="onnx")


def test_a_damaged_copy_is_converted_again(qwen, converted, tmp_path, monkeypatch):
    def convert(_, target):
        shutil.copytree(tmp_path / "sound", target, dirs_exist_ok=True)
        (target / "manifest.json").unlink()

    monkeypatch.setattr("wellform.models.lm.converted.convert", convert)
    (converted / "model.onnx").write_bytes(b"damaged")
    assert loading.prepared_folder(Settings(model=str(qwen))) is None
    steps = []
    assert "ONNX" in load(qwen, steps).description
    assert "damaged" in steps[0]


def test_with_only_an_old_copy_and_no_network_the_message_says_what_to_do(tmp_path):
    old = tmp_path / "onnx-v1" / "SmolLM2-360M-Instruct-6bcaa5691b24"
    old.mkdir(parents=True)
    (old / "manifest.json").write_text('{"format": 1, "files": {}}')
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-m", "wellform", "setup"],
        env=os.environ | offline | {"WELLFORM_CACHE_DIR": str(tmp_path)},
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode
    assert f"cannot read the format of {old}; `wellform setup` converts" in done.stderr
    assert "hub cannot be reached" in done.stderr


def test_a_full_disk_is_named_and_leaves_nothing_behind(qwen, tmp_path, monkeypatch):
    def convert(_, target):
        (target / "model.onnx").write_bytes(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("wellform.models.lm.converted.convert", convert)
    monkeypatch.setenv("WELLFORM_CACHE_DIR", str(tmp_path))
    with pytest.raises(ModelError, match="No space left on device"):
        load(qwen)
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and path.suffix != ".lock"]


def test_a_models_own_code_is_never_run(tmp_path):
    (tmp_path / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (tmp_path / "config.json").write_text(
        '{"model_type": "custom", "auto_map": {"AutoConfig": "custom.Config"}}'
    )
    (tmp_path / "model.safetensors").touch()
    byte_tokenizer().save(str(tmp_path / "tokenizer.json"))
    with pytest.raises(ModelError, match="custom code"):
        load(tmp_path)
    assert not (tmp_path / "ran").exists()


def test_a_folder_that_is_no_model_says_what_it_lacks(tmp_path):
    with pytest.raises(ModelError, match=r"has no config\.json"):
        load(tmp_path)
