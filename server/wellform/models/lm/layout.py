"""The transformers that can be converted to ONNX, as their `config.json` describes them."""

import json
import math
from pathlib import Path
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import AliasChoices, BaseModel, Field, ValidationError

from wellform.core.errors import ModelError


class _Rotary(BaseModel):
    kind: Literal["default", "linear", "llama3"] = Field(
        default="default", validation_alias=AliasChoices("rope_type", "type")
    )
    rope_theta: float | None = None
    factor: float = 1
    low_freq_factor: float = 1
    high_freq_factor: float = 4
    original_max_position_embeddings: int = 8192
    partial_rotary_factor: float = Field(default=1, ge=1, le=1)

    def stretched(self, frequencies: NDArray[np.float64]) -> NDArray[np.float64]:
        """Llama 3 leaves the high frequencies as they are, and blends those in between."""
        if self.kind != "llama3":
            return frequencies / (self.factor if self.kind == "linear" else 1)
        turns = self.original_max_position_embeddings * frequencies / math.tau
        kept = np.interp(turns, [self.low_freq_factor, self.high_freq_factor], [0, 1])
        return frequencies * (kept + (1 - kept) / self.factor)


class Layout(BaseModel):
    """A field with one allowed value rules out what the graph would get wrong."""

    architectures: tuple[Literal["LlamaForCausalLM", "Qwen2ForCausalLM", "Qwen3ForCausalLM"]]
    hidden_act: Literal["silu"] = "silu"
    use_sliding_window: Literal[False] = False
    quantization_config: None = None
    hidden_size: int
    intermediate_size: int
    num_hidden_layers: int
    num_attention_heads: int
    num_key_value_heads: int | None = None
    head_dim: int | None = None
    max_position_embeddings: int
    rms_norm_eps: float = 1e-6
    rope_theta: float = 10_000
    rope_parameters: _Rotary | None = None
    rope_scaling: _Rotary | None = None

    @classmethod
    def of(cls, folder: Path) -> Self | None:
        """None for a model that does not convert."""
        path = folder / "config.json"
        try:
            return cls.model_validate(json.loads(path.read_bytes()))
        except ValidationError:
            return None
        except (OSError, ValueError) as error:
            raise ModelError(f"cannot read {path}: {error}") from None

    @property
    def head_size(self) -> int:
        return self.head_dim or self.hidden_size // self.num_attention_heads

    @property
    def key_heads(self) -> int:
        return self.num_key_value_heads or self.num_attention_heads

    def angles(self) -> NDArray[np.float64]:
        """Those of the rotary position embedding, by position and pair of dimensions."""
        rotary, size = self.rope_scaling or self.rope_parameters or _Rotary(), self.head_size
        frequencies = (rotary.rope_theta or self.rope_theta) ** -(np.arange(0, size, 2) / size)
        return np.outer(np.arange(self.max_position_embeddings), rotary.stretched(frequencies))
