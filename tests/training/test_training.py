import json
import shutil
from itertools import product
from threading import Event

import pytest
import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import BertConfig, BertModel, DistilBertConfig, DistilBertModel

from wellform.app import load_translator
from wellform.cli.main import main
from wellform.core.comment_requests import Intent
from wellform.core.errors import ModelError, WellformError
from wellform.models.tree import storage
from wellform.models.tree.network import Network
from wellform.settings import Settings
from wellform.training import trainer
from wellform.training.corpus import Data, Pair
from wellform.training.recipe import recipe
from wellform.training.run import train
from wellform.transitions.substitution import Sentence

TEMPLATES = {"measure `{}`": "len({})", "drop `{}`": "del {}", "say '{}'": "print('{}')"}
PAIRS = [
    Pair(intent.format(f"name{number}"), code.format(f"name{number}"))
    for number, (intent, code) in enumerate([*TEMPLATES.items()] * 9)
]
DATA = Data(PAIRS[3:], PAIRS[:3])
TINY = {"embedding-size": 64, "hidden-size": 64, "attention-size": 64, "rank": 2, "dropout": 0.1}
BRISK = {**TINY, "encoder": "bilstm", "learning-rate": 0.005, "batch-size": 4, "epochs": 12}


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    """A real BERT, only tiny and untrained."""
    folder = tmp_path_factory.mktemp("bert")
    words = ["[UNK]", "[CLS]", "[SEP]", "measure", "drop", "say", "`", "'"]
    tokenizer = Tokenizer(models.WordLevel({w: n for n, w in enumerate(words)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    tokenizer.save(str(folder / "tokenizer.json"))
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    torch.manual_seed(0)
    BertModel(BertConfig(vocab_size=8, num_hidden_layers=1, **sizes)).save_pretrained(folder)
    return str(folder)


def trained(folder, progress=lambda step, share: None, data=DATA, **changes):
    said = []
    chosen = recipe("small", {**BRISK, "patience": 99, **changes})
    train(chosen, data, folder, Settings(), trainer.Console(progress, said.append))
    return said


def answer(folder, sentence):
    model = load_translator(Settings.model_validate({"tree-model": str(folder)}), lambda *_: None)
    return model.translate(Intent(sentence), Event())[0].text


@pytest.mark.parametrize("switches", list(product((True, False), repeat=4)), ids=str)
def test_every_combination_learns(tmp_path, bert, switches):
    substitution, pretrained, grammar, pointer = switches
    encoder = bert if pretrained else "bilstm"
    trained(tmp_path, substitution=substitution, encoder=encoder, grammar=grammar, pointer=pointer)
    # With neither substitution nor a pointer, a new name is out of reach.
    name = "fresh" if substitution or pointer else "x"
    assert answer(tmp_path, "measure `fresh`") == f"len({name})"


@pytest.mark.parametrize(("kind", "rank"), [("bilstm", 0), ("bert", 0), ("bert", 2), ("other", 2)])
def test_inference_gives_the_likelihood_that_training_saw(tmp_path, bert, kind, rank):
    encoder = None if kind == "bilstm" else shutil.copytree(bert, tmp_path / kind)
    if kind == "other":
        sizes = {"dim": 16, "hidden_dim": 16, "n_heads": 2, "n_layers": 1}
        DistilBertModel(DistilBertConfig(vocab_size=8, **sizes)).save_pretrained(encoder)
    trained(folder := tmp_path / "model", encoder=str(encoder or kind), rank=rank, epochs=3)
    network = Network(storage.read_blueprint(folder), encoder).eval()
    network.load_state_dict(load_file(folder / storage.WEIGHTS), strict=False)
    model = load_translator(Settings.model_validate({"tree-model": str(folder)}), lambda *_: None)
    pieces = network.numbering.source(Sentence.of("drop `x` say", substitute=True)).pieces
    decoding, fitting = model._read(pieces), network.numbering.fitting[[1]]
    generating, copying = decoding.chances(decoding.step([4], [1], decoding.start), fitting)

    decoder, one = network.decoder, torch.tensor([1])
    memory, state = network.begin(torch.tensor([pieces]), torch.ones(1, len(pieces), dtype=bool))
    attentional = decoder.step(decoder.inputs(4 * one, one), state, memory).attentional
    gate, copied = decoder.copying(attentional[None], memory)
    generated = gate[0] + decoder.generating(attentional, network.fitting[one])
    assert generating == pytest.approx(generated.exp().detach().numpy(), abs=1e-5)
    assert copying == pytest.approx(copied[0].exp().detach().numpy(), abs=1e-5)


def test_a_killed_run_ends_as_an_unbroken_one(tmp_path, bert, monkeypatch):
    def kill(step, share):
        if share and share > 0.55:
            raise KeyboardInterrupt

    options = {"encoder": bert, "epochs": 4, "data": Data(DATA.train, DATA.dev, PAIRS)}
    trained(tmp_path / "whole", **options)
    monkeypatch.setattr(trainer, "_SECONDS_BETWEEN_SAVES", 0)
    with pytest.raises(KeyboardInterrupt):
        trained(tmp_path / "broken", kill, **options)
    assert "Resuming at step 20 of 38" in trained(tmp_path / "broken", **options)
    whole, broken = (
        (tmp_path / n / "weights.safetensors").read_bytes() for n in ("whole", "broken")
    )
    assert whole == broken


def test_training_stops_when_dev_no_longer_gains(tmp_path):
    said = trained(tmp_path, epochs=50, patience=2, **{"learning-rate": 1e-9})
    assert said[-2].startswith("Epoch 3:") and said[-1].startswith("Kept epoch 3")


def test_a_finished_model_is_never_overwritten(tmp_path):
    trained(tmp_path, epochs=1)
    assert trained(tmp_path, epochs=1) == [f"{tmp_path} holds this run already"]
    with pytest.raises(WellformError, match="other data or settings"):
        trained(tmp_path, epochs=2)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 2}, "needs a newer Wellform"),
        ({"symbols": 7}, "damaged: `symbols`"),
        ({"words": []}, "cannot load the tree model"),
        ({"base": "0" * 64}, "not the one that"),
    ],
)
def test_a_bad_checkpoint_is_refused_with_its_cause(tmp_path, change, cause):
    trained(tmp_path, epochs=1)
    path = tmp_path / "model.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(ModelError, match=cause):
        answer(tmp_path, "drop `x`")


def test_the_papers_preset_has_its_sizes():
    bert, lstm = recipe("paper", {}), recipe("paper", {"encoder": "bilstm"})
    assert (bert.encoder, bert.hidden_size, bert.rank) == ("google-bert/bert-base-uncased", 512, 0)
    assert (lstm.embedding_size, lstm.hidden_size, lstm.attention_size) == (128, 256, 300)


@pytest.fixture
def files(tmp_path, monkeypatch):
    rows = [{"intent": p.intent, "snippet": p.snippet} for p in [*PAIRS, Pair("old", "print 1")]]
    (tmp_path / "team.jsonl").write_text("\n".join(map(json.dumps, rows)))
    (tmp_path / "brisk.toml").write_text("\n".join(f"{k} = {v!r}" for k, v in BRISK.items()))
    monkeypatch.chdir(tmp_path)


def test_a_team_trains_and_uses_its_own_model(files, capsys):
    assert main(["train", "team.jsonl", "--output", "own", "--config", "brisk.toml"]) == 0
    assert (
        "Skipped 1 row: the snippet does not parse (first: team.jsonl:28)"
        in capsys.readouterr().out
    )
    assert main(["generate", "drop `old`", "--generator=tree", "--tree-model=./own", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["candidates"][0]["code"] == "del old"
    assert main(["eval", "conala", "team.jsonl", "--tree-model=./own", "--profile=paper"]) == 0
    assert (
        "| 28 | " in (report := capsys.readouterr().out) and "| 96.4% | 100.0% | 0.0% |" in report
    )


def test_the_ablation_has_a_row_for_each_switch(files, bert, capsys):
    recipe_flags = ["--config=brisk.toml", f"--encoder={bert}"]
    assert main(["eval", "ablation", "team.jsonl", "--output=grid", *recipe_flags]) == 0
    rows = [line.split(" | ") for line in capsys.readouterr().out.splitlines()[2:]]
    assert [" ".join(row).count("off") for row in rows] == [0, 1, 1, 1, 1]
    assert all(row[-1] == "100.0 |" for row in rows if row[2] == "on")


def test_a_bad_recipe_names_its_key(files, capsys):
    assert main(["train", "team.jsonl", "--output=own", "--epochs=0"]) == 2
    assert "`epochs` = 0" in capsys.readouterr().err
