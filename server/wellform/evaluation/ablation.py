"""The paper's ablation: what each of the four switches is worth."""

import ast
from collections.abc import Callable, Sequence
from itertools import product
from pathlib import Path
from statistics import mean, stdev
from typing import NamedTuple

from wellform.app import load_translator
from wellform.core.progress import Progress
from wellform.evaluation import translation
from wellform.evaluation.translation import Scores
from wellform.models.tree.architecture import BILSTM
from wellform.settings import Settings
from wellform.training.corpus import Data
from wellform.training.recipe import Recipe

HEADER = ("Substitution", "Pretrained", "Grammar", "Pointer", "BLEU", "Exact, %", "Valid, %")


class Switches(NamedTuple):
    substitution: bool
    pretrained: bool
    grammar: bool
    pointer: bool

    @property
    def name(self) -> str:
        return "-".join(f"no-{name}" for name, on in self._asdict().items() if not on) or "all"

    @property
    def keys(self) -> dict[str, object]:
        """The recipe keys that set these switches."""
        keys: dict[str, object] = self._asdict()
        return keys if keys.pop("pretrained") else {**keys, "encoder": BILSTM}


def grid(*, full: bool) -> list[Switches]:
    """Everything on and each switch off alone, or else all 16 combinations."""
    every = map(Switches._make, product((True, False), repeat=len(Switches._fields)))
    return [switches for switches in every if full or switches.count(False) <= 1]


def trial(
    recipe: Recipe,
    data: Data,
    folder: Path,
    settings: Settings,
    progress: Progress,
    say: Callable[[str], object],
) -> Scores:
    from wellform.training.run import train
    from wellform.training.trainer import Console

    train(recipe, data, folder, settings, Console(progress, say))
    model = load_translator(settings.model_copy(update={"tree_model": str(folder)}), progress)
    answer = translation.model_only(model, blocks=("def", "while"))
    return translation.scores(answer, data.dev, ast.unparse, progress)


def row(switches: Switches, scores: Sequence[Scores]) -> list[str]:
    """Format each score as its mean over the seeds, with the standard deviation if several."""
    *columns, _ = zip(*scores, strict=True)
    figures = (f"{mean(c):.1f}" + (f" ± {stdev(c):.1f}" if len(c) > 1 else "") for c in columns)
    return [*("on" if on else "off" for on in switches), *figures]
