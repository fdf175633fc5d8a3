"""Loads a tree model from its checkpoint folder."""

import torch
from safetensors.torch import load_file

from wellform.core.errors import ModelError
from wellform.core.progress import Progress
from wellform.models.tree import storage
from wellform.models.tree.generator import TreeModel
from wellform.models.tree.network import Network
from wellform.settings import Settings


def load(settings: Settings, progress: Progress) -> TreeModel:
    """Downloads the encoder the first time. After that it needs no network."""
    folder = storage.chosen_folder(settings)
    blueprint = storage.read_blueprint(folder)
    encoder = storage.encoder_folder(blueprint.architecture, progress)
    if storage.encoder_digest(encoder) != blueprint.base:
        raise ModelError(f"the encoder in {encoder} is not the one that {folder} was trained on")
    progress("Loading the tree model", None)
    try:
        network = Network(blueprint, encoder)
        weights = load_file(folder / storage.WEIGHTS)
        with torch.no_grad():
            for name, weight in network.learned().items():
                weight.copy_(weights[name].view_as(weight))
    except Exception as error:  # each library on this path has errors of its own
        cause = " ".join(str(error).split()) or type(error).__name__
        raise ModelError(f"cannot load the tree model in {folder}: {cause}") from error
    # Its steps are too small to share out, and each would wait for any core that is busy.
    return TreeModel(network.eval(), settings.threads or 1)
