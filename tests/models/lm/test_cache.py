"""No prompt is read twice, and drafting tokens changes nothing but the time."""

import random
import re
import zlib
from contextlib import suppress
from dataclasses import replace
from threading import Event

import numpy as np
import pytest

from marked import engine_with, request, split
from scripted import FakeRuntime, byte_tokenizer
from wellform.core.errors import StoppedError
from wellform.models.lm.branches import Branches
from wellform.models.lm.cache import PromptCache
from wellform.models.lm.drafting import Drafter
from wellform.models.lm.generator import LanguageModel
from wellform.models.lm.pace import Pace
from wellform.models.lm.prompt import Prompt
from wellform.models.lm.vocabulary import Vocabulary

FIELDS = "class Box:\n    def __init__(self, left_edge, right_edge, top_edge):\n"
FIELDS += "        self.left_edge = float(left_edge)\n        self.right_edge = float(right_edge)\n"


def checksummer():
    return FakeRuntime(lambda row: [zlib.crc32(bytes(row)) % 10**6])


def test_each_of_several_files_is_read_once():
    cache = PromptCache(runtime := checksummer())
    for typed in range(5):
        for file in range(3):
            cache.read([file] * 200 + [9] * typed, Event())
    assert runtime.tokens_read == 3 * (200 + 4)


def test_a_short_prompt_is_kept_while_a_long_one_is_read_ahead():
    cache = PromptCache(runtime := checksummer())
    for typed in range(5):
        cache.read([1] * 30 + [9] * typed, Event())
        cache.read([2] * 100 * (typed + 1), Event())
    assert runtime.tokens_read == 34 + 500


def test_reading_ahead_gets_on_though_each_key_stops_it_at_once():
    cache, stop, long, left = PromptCache(checksummer()), Event(), [2] * 200, []
    stop.set()
    for typed in range(4):
        cache.read([1] * 30 + [9] * typed, Event())
        with suppress(StoppedError):
            cache.read(long, stop)
        left.append(cache.unread(long))
    assert left == [136, 72, 8, 0]


def test_what_was_written_after_a_prompt_outlasts_the_reading_of_another():
    cache = PromptCache(runtime := checksummer())
    written = [[1] * 30 + [9] * count for count in range(5)]
    first = [cache.read(each, Event()) for each in written]
    cache.read([2] * 100, Event())
    passes = runtime.passes
    assert [cache.read(each, Event()) for each in written] == first
    assert runtime.passes == passes


def test_the_pace_is_that_of_the_quickest_passes():
    pace = Pace()
    cautious = pace.token_share
    pace.record(64, 0.64)
    assert pace.token_share == cautious > 0.25, "a prefill alone must not make drafts look cheap"
    for tokens, seconds in [(2, 0.04), (64, 3), (2, 1)]:
        pace.record(tokens, seconds)
    assert pace.token_share == pytest.approx(0.25)


def test_the_cache_stays_within_its_budget_and_drops_the_oldest():
    cache = PromptCache(checksummer(), max_bytes=2 * 250 * 8)
    for file in range(5):
        cache.read([file] * 200, Event())
    assert [cache.unread([file] * 200) for file in range(5)] == [200, 200, 0, 0, 0]


def test_room_is_made_before_a_prompt_is_copied(monkeypatch):
    cache, kept = PromptCache(runtime := checksummer(), max_bytes=2 * 250 * 8), []
    save = runtime.save
    monkeypatch.setattr(runtime, "save", lambda n: kept.append(len(cache._saved)) or save(n))
    for file in range(5):
        cache.read([file] * 200, Event())
    assert kept == [0, 1, 1, 1]


def test_any_order_of_prompts_gives_the_logits_of_a_fresh_reading():
    chance, cache = random.Random(0), PromptCache(checksummer(), max_bytes=5000)
    for _ in range(300):
        parts = [
            [chance.randrange(3)] * chance.choice([1, 60]) for _ in range(chance.randint(1, 4))
        ]
        tokens = [token for part in parts for token in part]
        assert cache.read(tokens, Event()) == checksummer().predict(tokens)


def test_any_branches_give_the_logits_of_a_fresh_reading_and_leave_the_trunk():
    def text():
        return [chance.randrange(2) for _ in range(chance.randrange(5))]

    chance, runtime, prompt, trunk = random.Random(0), checksummer(), [7, 8], [0, 1, 0]
    runtime.forward(prompt + trunk, 0)
    branches = Branches(runtime, prompt, trunk, Event())
    for _ in range(300):
        texts = [(text(), text()) for _ in range(chance.randint(1, 3))]
        for (start, more), logits in zip(texts, branches.read(texts, [text()]), strict=True):
            longer = (prompt + start + more[:taken] for taken in range(len(more) + 1))
            assert logits.tolist() == list(map(runtime.predict, longer))
        assert runtime.rows[0] == prompt + trunk


def test_a_kept_branch_is_not_read_again():
    (runtime := checksummer()).forward([7], 0)
    branches = Branches(runtime, [7], [], Event())
    branches.read([([1], [1] * 20)])
    branches.read([([2], [])], kept=[[1] * 21])
    branches.read([([1] * 22, [])])
    assert runtime.tokens_read == 1 + 21 + 1 + 1


def test_a_real_cache_is_saved_and_restored(small_model):
    boxes = request(f"{FIELDS * 2}        self.top_edge = |\n")
    first = small_model.generate(boxes)
    small_model.generate(request("import sys\n" * 30 + "x = |\n", count=3))
    assert small_model.unread(boxes) == 0
    assert small_model.generate(boxes) == first != []


def test_a_cold_automatic_request_reads_a_short_context_until_the_long_one_is_read(small_model):
    marked = "".join(f"value_{n} = {n}\n" for n in range(70)) + "value_70 = |\n"
    engine, whole = engine_with(small_model), request(marked)
    assert engine.complete_automatic(*split(marked), Event())[0].edit.text == "70"
    assert small_model.unread(whole) > 500
    engine.prefill(*split(marked), Event())
    assert small_model.unread(whole) == 0


def copier(seed, zeal):
    """A model that mostly says again what followed the last twelve bytes."""
    vocabulary = Vocabulary(byte_tokenizer())

    def predict(row):
        logits = np.random.default_rng([seed, *row]).standard_normal(vocabulary.size)
        logits[vocabulary.separator] = -99
        for match in re.finditer(re.escape(bytes(row[-12:])), bytes(row[:-1])):
            logits[row[match.end()]] += zeal
        return logits

    return LanguageModel(FakeRuntime(predict), vocabulary)


@pytest.mark.parametrize(("count", "zeal"), [(1, 5), (3, 12)])
def test_drafting_takes_fewer_passes_to_the_same_text(monkeypatch, count, zeal):
    wanted = replace(request(f"{FIELDS}        self.|\n", count), max_tokens=60)
    drafting, plain = ([copier(seed, zeal) for seed in range(12)] for _ in range(2))
    texts = [model.generate(wanted) for model in drafting]
    monkeypatch.setattr(Drafter, "after", lambda *_: [])
    assert texts == [model.generate(wanted) for model in plain]
    assert max(map(len, texts)) >= min(count, 2)
    assert sum(m.runtime.passes for m in drafting) < sum(m.runtime.passes for m in plain)


@pytest.mark.parametrize("seed", range(6))
def test_the_first_of_several_candidates_is_the_one_written_alone_and_is_not_read_again(seed):
    def wanted(count):
        return replace(request(f"{FIELDS}        self.|\n", count), max_tokens=40, suffix="")

    fresh, warm = copier(seed, 12), copier(seed, 12)
    alone = warm.generate(wanted(1))
    before = warm.runtime.tokens_read
    several = warm.generate(wanted(3))
    assert several == fresh.generate(wanted(3))
    assert several[:1] == alone != []
    assert warm.runtime.tokens_read - before < fresh.runtime.tokens_read - len(FIELDS)


@pytest.mark.parametrize("line", ["|", "self.left_edge = |", "self.area = |"])
def test_drafting_leaves_the_real_models_text_alone(small_model, monkeypatch, line):
    wanted = replace(request(f"{FIELDS}        {line}\n"), max_tokens=24)
    drafted = small_model.generate(wanted)
    monkeypatch.setattr(Drafter, "after", lambda *_: [])
    assert drafted == small_model.generate(wanted) != []


def test_typing_what_the_model_wrote_takes_no_pass(small_model, monkeypatch):
    marked = f"{FIELDS}        self.top|\n"
    [whole] = small_model.generate(replace(request(marked), max_tokens=24))
    monkeypatch.setattr(small_model.runtime, "extend", lambda *_: pytest.fail("it ran a pass"))
    typed, rest = whole.text.split(" = ")
    [again] = small_model.generate(request(marked.replace("|", f"{typed} = |")))
    assert again.text == rest


def test_typing_above_other_code_keeps_the_cache_of_a_model_that_fills_in_the_middle():
    vocabulary = Vocabulary(byte_tokenizer("<|fim_prefix|>", "<|fim_suffix|>", "<|fim_middle|>"))
    cache, text = PromptCache(runtime := FakeRuntime(lambda _: [0])), "x = 1\n" * 40
    for typed in range(100, len(text)):
        cache.read(Prompt.of(vocabulary, text[:typed], "y = 2\n" * 20, 999).tokens, Event())
    assert runtime.tokens_read < 5 * len(text)
