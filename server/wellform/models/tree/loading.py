"""Loads a tree model from its checkpoint folder."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from threading import Event
from typing import Any, Protocol

import ml_dtypes  # noqa: F401  # teaches numpy bfloat16
import numpy as np
from safetensors import safe_open

from wellform.core.comment_requests import Intent
from wellform.core.errors import ModelError
from wellform.core.installation import explaining_missing_libraries
from wellform.core.progress import Progress
from wellform.models.tree import storage
from wellform.models.tree.architecture import Blueprint
from wellform.models.tree.generator import TreeModel
from wellform.models.tree.inference import Decoding
from wellform.models.tree.layers import Floats, Layers
from wellform.models.tree.numbering import Numbering, Subwords, Words
from wellform.models.tree.reading import WORD_VECTORS, BertReader, BiLstmReader
from wellform.settings import Settings


class _SentenceReader(Protocol):
    @property
    def splitter(self) -> Words | Subwords: ...

    def __call__(self, pieces: list[int], /) -> Floats: ...


def load(settings: Settings, progress: Progress) -> TreeModel:
    """Downloads the encoder the first time. After that it needs no network."""
    folder = storage.chosen_folder(settings)
    blueprint = storage.read_blueprint(folder)
    encoder = storage.encoder_folder(blueprint.architecture, progress)
    if storage.encoder_digest(encoder) != blueprint.base:
        raise ModelError(f"the encoder in {encoder} is not the one that {folder} was trained on")
    progress("Loading the tree model", None)
    try:
        trained = _layers([folder / storage.WEIGHTS])
        read, decoder = (
            _reader(blueprint, trained.under("encoder."), encoder),
            trained.under("decoder."),
        )
        numbering = Numbering(blueprint, read.splitter)
        # Its steps are too small to share out, and each would wait for any core that is busy.
        model = TreeModel(numbering, lambda p: Decoding(decoder, read(p)), settings.threads or 1)
        model.translate(Intent("print `x`"), Event())  # fail now, not at the first request
    except Exception as error:  # each library on this path has errors of its own
        cause = " ".join(str(error).split()) or type(error).__name__
        raise ModelError(f"cannot load the tree model in {folder}: {cause}") from error
    return model


def _reader(blueprint: Blueprint, trained: Layers, encoder: Path | None) -> _SentenceReader:
    if encoder is None:
        return BiLstmReader(trained, blueprint.words)
    config = json.loads((encoder / "config.json").read_bytes())
    paths = list(encoder.glob("model*.safetensors"))
    if BertReader.can_read(base := _layers(paths, prefix="bert."), config):
        return BertReader(trained, base, _WordVectors(paths), encoder, config)
    with explaining_missing_libraries():
        from wellform.models.tree.encoders import TorchReader

        return TorchReader(trained, blueprint.architecture, encoder)


def _layers(paths: Iterable[Path], prefix: str = "") -> Layers:
    return Layers(
        {
            name.removeprefix(prefix): np.asarray(file.get_tensor(name), np.float32)
            for name, file in _tensors(paths)
            if name.removeprefix(prefix) != WORD_VECTORS
        }
    )


def _tensors(paths: Iterable[Path]) -> Iterator[tuple[str, Any]]:
    """The name of each, with its open file."""
    for path in paths:
        file: Any = safe_open(path, "np")
        yield from ((name, file) for name in file.keys())  # noqa: SIM118


class _WordVectors:
    """Left on disk, since they are half of the encoder and a sentence needs only a few."""

    def __init__(self, paths: Iterable[Path]) -> None:
        tables = (file.get_slice(n) for n, file in _tensors(paths) if n.endswith(WORD_VECTORS))
        [self._table] = tables

    def __len__(self) -> int:
        return int(self._table.get_shape()[0])

    def __getitem__(self, word: int) -> Floats:
        return np.asarray(self._table[word : word + 1][0], np.float32)
