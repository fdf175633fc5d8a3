"""Saves and restores a training run's state, so that a killed run can resume."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file

from wellform.core.errors import WellformError
from wellform.models.tree import storage

_STATE = "training.safetensors"


@dataclass
class RunState:
    identity: str
    """A hash of the recipe and the data."""
    step: int = 0
    best_accuracy: float = -1.0
    best_epoch: int = 0
    kept_epoch: int = 0
    """The last epoch that was as good as the best."""
    finished: bool = False


def read_state(folder: Path, identity: str) -> RunState:
    """Read the state of the run in `folder`. Refuse a folder that holds a different run."""
    path, found = folder / _STATE, None
    if path.exists():
        try:
            with safe_open(path, "pt") as file:
                found = RunState(**json.loads(file.metadata()["standing"]))
        except (SafetensorError, LookupError, TypeError, ValueError) as error:
            raise WellformError(f"{path} is damaged ({error}); remove {folder}") from None
    elif not (folder / storage.WEIGHTS).exists():
        return RunState(identity)
    if found is None or found.identity != identity:
        raise WellformError(
            f"{folder} holds a model of other data or settings; choose a new folder"
        )
    return found


def save(
    folder: Path, state: RunState, weights: Mapping[str, torch.Tensor], adam: torch.optim.Optimizer
) -> None:
    tensors: dict[str, torch.Tensor] = {}
    for name, weight in {} if state.finished else weights.items():
        parts = {"weight": weight, **adam.state[weight]}
        tensors |= {f"{name}/{part}": tensor.detach() for part, tensor in parts.items()}
    metadata = {"standing": json.dumps(asdict(state))}
    storage.replace_file(folder / _STATE, lambda path: save_file(tensors, path, metadata))


def restore(folder: Path, weights: Mapping[str, torch.Tensor], adam: torch.optim.Optimizer) -> None:
    for key, tensor in load_file(folder / _STATE).items():
        name, _, part = key.partition("/")
        if part == "weight":
            weights[name].detach().copy_(tensor)
        else:
            adam.state[weights[name]][part] = tensor.to(weights[name].device, copy=True)
