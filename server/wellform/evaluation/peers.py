"""Other ways to get the next line from the same weights, for the benchmark to be compared with."""

import json
import time
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from wellform.core.errors import WellformError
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


def llama_cpp_seconds(
    folder: Path, vocabulary: Vocabulary, pairs: Sequence[list[list[int]]], limit: int, threads: int
) -> Iterator[float]:
    """Time greedy 8-bit decoding of a line. A pair's first prompt only fills the KV cache."""
    from llama_cpp import Llama

    with TemporaryDirectory(prefix="wellform-") as scratch:
        write_gguf(folder, path := Path(scratch, "model.gguf"))
        context = max(len(prompt) for pair in pairs for prompt in pair) + limit + 1
        model = Llama(
            str(path), n_ctx=context, n_threads=threads, n_threads_batch=threads, verbose=False
        )
        ends = _line_ends(vocabulary)
        for earlier, prompt in pairs:
            next(model.generate(earlier, temp=0))
            started = time.perf_counter()
            next(filter(ends.__contains__, islice(model.generate(prompt, temp=0), limit)), None)
            yield time.perf_counter() - started
        model.close()


def _line_ends(vocabulary: Vocabulary) -> set[int]:
    with_newline = (token for token in range(vocabulary.size) if "\n" in vocabulary.decode([token]))
    return {*with_newline, *vocabulary.stops}


def write_gguf(folder: Path, path: Path) -> None:
    """Convert a model of the Llama architecture to GGUF, quantized as Q8_0."""
    import gguf
    from safetensors.torch import load_file

    config, tokenizer = (
        json.loads((folder / f"{n}.json").read_bytes()) for n in ("config", "tokenizer")
    )
    if config["model_type"] != "llama":
        raise WellformError("only a model of the Llama architecture is compared with llama.cpp")
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    pieces, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    writer.add_token_list(sorted(pieces, key=pieces.get))
    kinds, special = gguf.TokenType, {each["id"] for each in tokenizer["added_tokens"]}
    writer.add_token_types(
        [kinds.CONTROL if n in special else kinds.NORMAL for n in range(len(pieces))]
    )
    writer.add_token_merges([each if isinstance(each, str) else " ".join(each) for each in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for file in folder.glob("model*.safetensors"):
        for name, tensor in load_file(file).items():
            array = tensor.float().numpy()
            if count := heads.get(name.split(".")[-2]):
                # llama.cpp rotates neighbouring pairs, and transformers the two halves.
                array = (
                    array.reshape(count, 2, -1, array.shape[1]).swapaxes(1, 2).reshape(array.shape)
                )
            kind = gguf.GGMLQuantizationType["Q8_0" if array.ndim > 1 else "F32"]
            own_name = str(names.get_name(name, try_suffixes=(".weight",)))
            writer.add_tensor(own_name, gguf.quantize(array, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
