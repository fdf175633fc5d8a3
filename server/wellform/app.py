"""Wires settings into an engine, and loads the model when it is first needed."""

from collections.abc import Callable

from wellform.core.progress import Progress
from wellform.core.protocols import Generator
from wellform.engine.pipeline import Engine
from wellform.python.language import Python
from wellform.settings import USER_ONLY, Settings

Loader = Callable[[Settings, Progress], Generator]


def load_model(settings: Settings, progress: Progress) -> Generator:
    # Imported here, so that work without a model never pays for numpy or a runtime.
    from wellform.models.lm.loading import load

    return load(settings, progress)


def model_choice(settings: Settings) -> dict[str, object]:
    """The settings whose change calls for another model."""
    return settings.model_dump(include=set(USER_ONLY))


class App:
    """Holds one model at a time. Only one thread may use the model; any may use the rest."""

    def __init__(self, progress: Progress, load: Loader = load_model) -> None:
        self._progress = progress
        self._load = load
        self._loaded: tuple[dict[str, object], Generator] | None = None

    def engine(self, settings: Settings) -> Engine:
        return Engine(Python(settings.line_length), lambda: self.generator(settings), settings)

    def generator(self, settings: Settings) -> Generator:
        choice = model_choice(settings)
        if self._loaded is None or self._loaded[0] != choice:
            self._loaded = None  # free the old model before the new one takes its memory
            self._loaded = choice, self._load(settings, self._progress)
        return self._loaded[1]
