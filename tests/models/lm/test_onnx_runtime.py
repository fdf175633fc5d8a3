"""The real runtime gives a text the same logits, however it comes to read it."""

import random
from itertools import pairwise

import numpy as np
import pytest

from editor import SMALL_MODEL
from wellform.app import load_model
from wellform.models.lm.runtime import Row, log_softmax
from wellform.settings import Settings

TEXT = "def size(path):\n    return sum(each.stat().st_size for each in os.scandir(path))\n\n\n"


@pytest.fixture(scope="module")
def model():
    """Not the one that other tests share, whose cache would not know what these do."""
    return load_model(Settings(model=SMALL_MODEL, threads=2), lambda step, share: None)


@pytest.mark.parametrize("seed", range(3))
def test_chunks_of_any_size_give_the_same_bits(model, seed):
    runtime, tokens = model.runtime, model.vocabulary.encode(TEXT * 4)
    whole = runtime.forward(tokens, 0, len(tokens))
    cuts = {0, len(tokens) - 1, len(tokens), *random.Random(seed).sample(range(len(tokens)), 9)}
    for start, end in pairwise(sorted(cuts)):
        assert np.array_equal(runtime.forward(tokens[start:end], start)[0], whole[end - 1])


def test_rows_that_share_the_cache_do_not_see_each_other(model):
    runtime, prompt = model.runtime, model.vocabulary.encode(f"{TEXT}x =")
    texts = " os.path.join", " sys.argv[1", " size(path)"
    rows = [model.vocabulary.encode(text)[:4] for text in texts]
    alone, start = [runtime.forward(prompt + row, 0)[0] for row in rows], len(prompt)
    runtime.extend([Row(0, start, row[:end], 1) for row, end in zip(rows, (1, 2, 4), strict=True)])
    last = runtime.extend([Row(2, start + 3, rows[2][3:], 1), Row(0, start + 1, rows[0][1:], 1)])
    chances = (np.exp(log_softmax(np.vstack(each))) for each in ([alone[2], alone[0]], last))
    assert np.abs(np.subtract(*chances)).max() < 0.05
