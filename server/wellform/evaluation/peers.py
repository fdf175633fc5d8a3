"""The next line from transformers on the same weights, for the benchmark to be compared with."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from wellform.models.lm.vocabulary import Vocabulary


def transformers_seconds(
    folder: Path, vocabulary: Vocabulary, prompts: Sequence[list[int]], limit: int, threads: int
) -> Iterator[float]:
    """Time greedy `generate` in fp32 to the end of the line, with no KV cache between calls."""
    import torch
    from transformers import AutoModelForCausalLM

    torch.set_num_threads(threads)
    model: Any = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    ends = sorted(_line_ends(vocabulary))
    for prompt in prompts:
        ids, started = torch.tensor([prompt]), time.perf_counter()
        model.generate(
            ids,
            attention_mask=torch.ones_like(ids),
            do_sample=False,
            max_new_tokens=limit,
            eos_token_id=ends,
            pad_token_id=ends[0],
        )
        yield time.perf_counter() - started


def _line_ends(vocabulary: Vocabulary) -> set[int]:
    with_newline = (token for token in range(vocabulary.size) if "\n" in vocabulary.decode([token]))
    return {*with_newline, *vocabulary.stops}
