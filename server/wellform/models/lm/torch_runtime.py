"""The reference runtime, also used for GPUs and for architectures that do not convert."""

from collections.abc import Sequence
from pathlib import Path

import torch
import transformers

from wellform.core.errors import ModelError
from wellform.models.lm.runtime import Layer, Logits, Row, Runtime


class TorchRuntime(Runtime):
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
        self.context_length = getattr(model.config, "max_position_embeddings", 2048)
        self._model = model.to(self._device)
        self._cache = transformers.DynamicCache()

    @torch.inference_mode()
    def extend(self, rows: Sequence[Row]) -> list[Logits]:
        """New tokens start in one column, behind a masked gap, which is closed after the pass."""
        past, new = max(row.start for row in rows), max(len(row.tokens) for row in rows)
        self._keep([row.parent for row in rows], past)
        mask = [[at < row.start for at in range(past)] + [True] * new for row in rows]
        output = self._model(
            input_ids=self._tensor([[*r.tokens] + [0] * (new - len(r.tokens)) for r in rows]),
            attention_mask=self._tensor(mask),
            position_ids=self._tensor([[row.start + at for at in range(new)] for row in rows]),
            cache=self._cache,
            use_cache=True,
            logits_to_keep=max(new - len(row.tokens) + row.last for row in rows if row.last),
        )
        logits, found = output.logits.float().cpu().numpy(), []
        for at, row in enumerate(rows):
            end = logits.shape[1] - new + len(row.tokens)
            found.append(logits[at, end - row.last : end])
            for part in self._parts() if row.start < past else ():
                part[at, :, row.start : row.start + new] = part[at, :, past:].clone()
        return found

    @torch.inference_mode()
    def save(self, length: int) -> Sequence[Layer]:
        return [part[:1, :, :length].clone() for part in self._parts()]

    @torch.inference_mode()
    def restore(self, layers: Sequence[Layer]) -> None:
        self._cache = transformers.DynamicCache(zip(layers[::2], layers[1::2], strict=True))

    def _keep(self, rows: Sequence[int], length: int) -> None:
        if not length:
            self._cache = transformers.DynamicCache()
            return
        if surplus := self._cache.get_seq_length() - length:
            self._cache.crop(-surplus)
        if list(rows) != list(range(len(self._parts()[0]))):
            self._cache.batch_select_indices(self._tensor(rows))

    def _parts(self) -> list[torch.Tensor]:
        """The keys and the values of each layer."""
        return [part for layer in self._cache for part in layer[:2]]

    def _tensor(self, values: Sequence[object]) -> torch.Tensor:
        return torch.tensor(values, dtype=torch.long, device=self._device)
