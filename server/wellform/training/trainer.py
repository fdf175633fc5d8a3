"""The training loop. Each step has its own seed, so resuming does not change the result."""

import math
import os
import time
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors.torch import save_file

from wellform.core.errors import WellformError
from wellform.core.progress import Progress
from wellform.models.tree import storage
from wellform.models.tree.architecture import BILSTM
from wellform.models.tree.encoders import LowRank
from wellform.models.tree.network import Network
from wellform.training import resuming
from wellform.training.examples import Encoded, batches
from wellform.training.objective import StepScores, teacher_forced
from wellform.training.recipe import Recipe

# Each shape of batch has kernels compiled for it, and by default too few of them are kept.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "16384")

_WARM_UP = 0.04
_MAX_GRADIENT = 5.0
_SECONDS_BETWEEN_SAVES = 60


@dataclass(frozen=True)
class Console:
    progress: Progress
    say: Callable[[str], object]


class Trainer:
    def __init__(
        self,
        recipe: Recipe,
        network: Network,
        parts: Mapping[str, Sequence[Encoded]],
        folder: Path,
        state: resuming.RunState,
    ) -> None:
        self._recipe, self._network, self._folder = recipe, network, folder
        self._state, self._dev = state, parts["dev"]
        self._pretraining = recipe.pretraining_epochs if parts["pretraining"] else 0
        self._epochs = [parts["pretraining"]] * self._pretraining + [parts["train"]] * recipe.epochs
        self._steps = sum(math.ceil(len(epoch) / recipe.batch_size) for epoch in self._epochs)
        self._weights, self._device = network.learned(), network.fitting.device.type
        is_pretrained = recipe.encoder != BILSTM
        encoder_rate = recipe.encoder_learning_rate if is_pretrained else recipe.learning_rate
        groups = [
            {"params": network.encoder.parameters(), "peak": encoder_rate},
            {"params": network.decoder.parameters(), "peak": recipe.learning_rate},
        ]
        self._adam = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.05, fused=True)
        self._saved_at = time.monotonic()
        self._in_bfloat16 = _has_bfloat16(self._device)
        for layer in network.modules() if self._in_bfloat16 else ():
            if isinstance(layer, LowRank):
                layer.base.bfloat16()  # or autocast would convert it again at every step

    def run(self, console: Console) -> None:
        state, recipe, planned = self._state, self._recipe, 0
        if state.step:
            resuming.restore(self._folder, self._weights, self._adam)
            console.say(f"Resuming at step {state.step:,} of {self._steps:,}")
        self._folder.mkdir(parents=True, exist_ok=True)
        storage.write_blueprint(self._folder, self._network.blueprint)
        self._save()
        for epoch, items in enumerate(self._epochs, 1 - self._pretraining):
            plan = batches(items, recipe.batch_size, f"{recipe.seed} {epoch}")
            left, planned = plan[state.step - planned :], planned + len(plan)
            if not left:
                continue
            losses = []
            for batch in left:
                if time.monotonic() - self._saved_at > _SECONDS_BETWEEN_SAVES:
                    self._save()
                losses.append(self._step(batch))
                console.progress("Training", state.step / self._steps)
            if epoch > 0:
                accuracy = self._validate(epoch)
                loss = sum(losses) / len(losses)
                console.say(f"Epoch {epoch}: loss {loss:.2f}, {accuracy:.1%} of dev steps right")
            if epoch - state.best_epoch >= recipe.patience:
                break
        state.finished = True
        self._save()
        console.say(f"Kept epoch {state.kept_epoch} in {self._folder}")

    def _step(self, batch: Sequence[Encoded]) -> float:
        step = self._state.step
        torch.manual_seed(zlib.crc32(f"{self._recipe.seed} {step}".encode()))
        share = (step + 0.5) / self._steps
        for group in self._adam.param_groups:
            group["lr"] = group["peak"] * min(share / _WARM_UP, (1 - share) / (1 - _WARM_UP))
        self._network.train()
        loss = self._forward(batch).loss(self._recipe.smoothing) / len(batch)
        if not loss.isfinite():
            raise WellformError(f"training diverged at step {step}; lower the learning rate")
        self._adam.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(self._weights.values(), _MAX_GRADIENT, foreach=True)
        self._adam.step()
        self._state.step += 1
        return loss.item()

    def _forward(self, batch: Sequence[Encoded]) -> StepScores:
        with torch.autocast(self._device, torch.bfloat16, enabled=self._in_bfloat16):
            return teacher_forced(self._network, Encoded.stacked(batch, self._device))

    @torch.no_grad()
    def _validate(self, epoch: int) -> float:
        """Keep the weights if dev accuracy is at its best. Loss worsens long before code does."""
        self._network.eval()
        plan = batches(self._dev, self._recipe.batch_size, "dev")
        chances = torch.cat([self._forward(batch).log_probability for batch in plan]).exp()
        accuracy = (chances > 0.5).float().mean().item()
        if accuracy > self._state.best_accuracy:
            self._state.best_accuracy, self._state.best_epoch = accuracy, epoch
        # A small dev set is all right long before the model has learned the rest.
        if accuracy == self._state.best_accuracy:
            self._state.kept_epoch = epoch
            halves = {name: weight.detach().half() for name, weight in self._weights.items()}
            storage.replace_file(
                self._folder / storage.WEIGHTS, lambda path: save_file(halves, path)
            )
        return accuracy

    def _save(self) -> None:
        resuming.save(self._folder, self._state, self._weights, self._adam)
        self._saved_at = time.monotonic()


def _has_bfloat16(device: str) -> bool:
    if device == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())
