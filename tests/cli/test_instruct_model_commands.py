"""What the commands do about `instruct-model`. None of this may fetch the large one."""

import pytest

from command import wellform
from editor import SMALL_MODEL
from wellform.app import load_instruct_model
from wellform.core.errors import ModelError
from wellform.models.lm import footprint
from wellform.models.lm.checkpoint import Checkpoint
from wellform.settings import Settings


def loaded(**settings):
    steps = []
    chosen = Settings.model_validate({k.replace("_", "-"): v for k, v in settings.items()})
    return load_instruct_model(chosen, lambda step, _: steps.append(step)), " ".join(steps)


def test_only_setup_fetches_the_default(monkeypatch, tmp_path):
    monkeypatch.setenv("WELLFORM_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(Checkpoint, "on_disk", lambda _: None)
    monkeypatch.setattr(Checkpoint, "fetch", lambda *_: pytest.fail("it was fetched"))
    monkeypatch.setattr(footprint, "_free_memory", lambda: 10**10)
    model, said = loaded()
    assert model is None and "`wellform setup`" in said
    assert (
        footprint.gigabytes(footprint.Footprint.of(Settings().for_instruct_model).download)
        == "3.4 GB"
    )


@pytest.mark.usefixtures("small_model")
def test_a_model_that_does_not_fit_in_memory_is_not_loaded(monkeypatch):
    monkeypatch.setattr(footprint, "_free_memory", lambda: 500_000_000)
    model, said = loaded(instruct_model=SMALL_MODEL)
    assert model is None and "0.5 GB is free" in said


def test_a_named_model_that_is_not_there_is_an_error():
    with pytest.raises(ModelError, match="there is no folder"):
        loaded(instruct_model="/no/such/folder")


@pytest.mark.usefixtures("small_model")
def test_generate_needs_only_the_instruct_model():
    models = "--model=/no/such/folder", "--instruct-model", SMALL_MODEL, "--threads=1"
    status, out, _ = wellform("generate", "get the length of `rows`", "-n", 1, *models)
    assert status == 0 and out.startswith("1. Q ") and "rows" in out
