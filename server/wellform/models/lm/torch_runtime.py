"""The reference runtime, also used for GPUs and for architectures that do not convert."""

from collections.abc import Sequence
from pathlib import Path

import torch
import transformers

from wellform.core.errors import ModelError
from wellform.models.lm.runtime import Layer, Logits


class TorchRuntime:
    def __init__(self, folder: Path, device: str, threads: int) -> None:
        if not torch.get_device_module(device).is_available():
            raise ModelError(f"torch {torch.__version__} finds no {device} device")
        torch.set_num_threads(threads)
        transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        self._device = torch.device(device)
        precision = torch.float32 if device == "cpu" else "auto"
        model: torch.nn.Module
        model = transformers.AutoModelForCausalLM.from_pretrained(
            folder, dtype=precision, trust_remote_code=False, use_safetensors=True
        )
        self.description = f"{str(model.dtype).removeprefix('torch.')} on torch ({device})"
        self.context_length: int = getattr(model.config, "max_position_embeddings", 2048)
        self._model = model.to(self._device)
        self._cache = transformers.DynamicCache()

    @torch.inference_mode()
    def forward(self, tokens: Sequence[Sequence[int]], start: int, last: int = 1) -> Logits:
        if start == 0:
            self._cache = transformers.DynamicCache()
        elif surplus := self._cache.get_seq_length() - start:
            self._cache.crop(-surplus)
        ids = torch.tensor(tokens, device=self._device)
        output = self._model(input_ids=ids, cache=self._cache, use_cache=True, logits_to_keep=last)
        logits: Logits = output.logits[:, -last:].float().cpu().numpy()
        return logits

    @torch.inference_mode()
    def select(self, rows: Sequence[int]) -> None:
        self._cache.batch_select_indices(torch.tensor(rows, device=self._device))

    @torch.inference_mode()
    def save(self, length: int) -> Sequence[Layer]:
        pairs = (layer[:2] for layer in self._cache)
        return [part[:1, :, :length].clone() for pair in pairs for part in pair]

    @torch.inference_mode()
    def restore(self, layers: Sequence[Layer]) -> None:
        self._cache = transformers.DynamicCache(zip(layers[::2], layers[1::2], strict=True))
