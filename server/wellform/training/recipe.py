"""The one configuration of a training run."""

from collections.abc import Mapping

from pydantic import Field, ValidationError

from wellform.core.errors import WellformError
from wellform.models.tree.architecture import BILSTM, Architecture

PRESETS = ("small", "paper")

_PAPER_BERT = {
    "encoder": "google-bert/bert-base-uncased",
    "embedding-size": 512,
    "hidden-size": 512,
    "attention-size": 512,
    "learning-rate": 5e-5,
    "encoder-learning-rate": 5e-5,
}
_PAPER_BILSTM = {
    "embedding-size": 128,
    "hidden-size": 256,
    "attention-size": 300,
    "learning-rate": 5e-3,
}
_PAPER = {"rank": 0, "glimpse": 0, "smoothing": 0.0, "epochs": 100}


class Recipe(Architecture):
    seed: int = Field(default=1, ge=0)
    epochs: int = Field(default=32, ge=1)
    pretraining_epochs: int = Field(default=2, ge=1)
    patience: int = Field(default=12, ge=1)
    """Training stops after this many epochs with no gain on the dev set."""
    batch_size: int = Field(default=24, ge=1)
    learning_rate: float = Field(default=2e-3, gt=0)
    encoder_learning_rate: float = Field(default=1e-3, gt=0)
    """The learning rate of a pretrained encoder."""
    dropout: float = Field(default=0.3, ge=0, lt=1)
    smoothing: float = Field(default=0.1, ge=0, lt=1)

    @property
    def architecture(self) -> Architecture:
        keys = set(Architecture.model_fields)
        return Architecture.model_validate(self.model_dump(include=keys, by_alias=True))


def recipe(preset: str, changes: Mapping[str, object]) -> Recipe:
    sizes = _PAPER_BILSTM if changes.get("encoder") == BILSTM else _PAPER_BERT
    defaults = {**_PAPER, **sizes} if preset == "paper" else {}
    try:
        return Recipe.model_validate({**defaults, **changes})
    except ValidationError as error:
        first = error.errors()[0]
        problem = "there is no such key" if first["type"] == "extra_forbidden" else first["msg"]
        raise WellformError(f"`{first['loc'][0]}` = {first['input']!r}: {problem}") from None
