"""The paper's four switches, and the sizes of the network."""

from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict, Field

BILSTM = "bilstm"
SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


class Architecture(BaseModel):
    """Checkpoints store every one of these keys."""

    model_config = ConfigDict(
        alias_generator=lambda name: name.replace("_", "-"),
        allow_inf_nan=False,
        extra="forbid",
        frozen=True,
        strict=True,
    )

    substitution: bool = True
    encoder: str = SMALL_ENCODER
    """`bilstm`, or a model of the BERT family, named as the `model` setting names one."""
    grammar: bool = True
    pointer: bool = True
    embedding_size: int = Field(default=256, ge=2, le=4096)
    hidden_size: int = Field(default=256, ge=2, le=4096)
    attention_size: int = Field(default=256, ge=2, le=4096)
    rank: int = Field(default=32, ge=0, le=1024)
    """The LoRA rank for a pretrained encoder. With 0, all its weights are trained and stored."""
    glimpse: int = Field(default=4, ge=0)
    """How many pieces of a quotation the encoder reads after its placeholder."""


@dataclass(frozen=True)
class Blueprint:
    """Everything that is needed to build a network, except its weights."""

    architecture: Architecture
    base: str
    """The SHA-256 of the pretrained encoder's weights, which the trained ones only update."""
    grammar: list[str]
    """The ASDL rules of the Python that it was trained on."""
    symbols: list[str]
    words: list[str]
    """The vocabulary of a BiLSTM encoder."""
