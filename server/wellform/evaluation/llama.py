"""llama.cpp on the same weights, through the C interface that llama-cpp-python binds."""

import json
import re
import time
from collections.abc import Sequence
from os.path import commonprefix
from pathlib import Path

import numpy as np

from wellform.core.errors import WellformError

_BATCH = 512
_LOOKUP_NGRAM = 3


class LlamaCpp:
    def __init__(self, path: Path, context: int, threads: int, *, flash_attention: bool) -> None:
        import llama_cpp

        self._c = llama_cpp
        self._model = llama_cpp.Llama(
            str(path),
            n_ctx=context,
            n_threads=threads,
            n_threads_batch=threads,
            flash_attn=flash_attention,
            verbose=False,
        )
        self._batch = llama_cpp.llama_batch_init(_BATCH, 0, 1)
        self._held: list[int] = []

    def close(self) -> None:
        self._c.llama_batch_free(self._batch)
        self._model.close()

    def seconds(self, prompt: list[int], cached: int, text: list[int], drafts: int) -> float:
        """Time the writing of `text`, with the first `cached` tokens of `prompt` in the cache.

        Each choice is made and then overruled by `text`, so that rounding cannot send it another
        way. Its own prompt lookup drafts up to `drafts` tokens for each pass.
        """
        from llama_cpp.llama_speculative import LlamaPromptLookupDecoding

        lookup = LlamaPromptLookupDecoding(_LOOKUP_NGRAM, drafts)
        whole, start = [*prompt, *text], min(cached, len(prompt) - 1)
        shared = len(commonprefix([self._held, prompt[:start]]))  # noqa: RUF071
        self._read(prompt[shared:start], shared, 0)
        known, started = len(prompt), time.perf_counter()
        while known < len(whole):
            draft = lookup(np.array(whole[:known], np.intc)).tolist() if drafts else []
            draft = draft[: len(whole) - known - 1]
            self._read([*whole[start:known], *draft], start, 1 + len(draft))
            accepted = len(commonprefix([draft, whole[known:]]))  # noqa: RUF071
            for row in range(-1 - len(draft), accepted - len(draft)):
                logits = self._c.llama_get_logits_ith(self._model.ctx, row)
                np.ctypeslib.as_array(logits, [self._model.n_vocab()]).argmax()
            start, known = known + accepted, known + accepted + 1
        return time.perf_counter() - started

    def _read(self, tokens: Sequence[int], start: int, last: int) -> None:
        """Put `tokens` in the cache from `start` on, with logits for the `last` of them."""
        context, batch = self._model.ctx, self._batch
        self._c.llama_memory_seq_rm(self._c.llama_get_memory(context), 0, start, -1)
        self._held[start:] = tokens
        # The first batch is the short one, so that all the logits come from the last.
        for end in range(len(tokens), 0, -_BATCH)[::-1]:
            places = range(max(end - _BATCH, 0), end)
            batch.n_tokens = len(places)
            for row, place in enumerate(places):
                batch.token[row], batch.pos[row] = tokens[place], start + place
                batch.n_seq_id[row], batch.seq_id[row][0] = 1, 0
                batch.logits[row] = place >= len(tokens) - last
            if status := self._c.llama_decode(context, batch):
                raise WellformError(f"llama.cpp could not decode: status {status}")


def built_with() -> list[str]:
    """The instruction sets and options that it was compiled for."""
    import llama_cpp

    return re.findall(r"(\w+) = 1\b", llama_cpp.llama_print_system_info().decode())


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
