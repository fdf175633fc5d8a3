"""Wires settings into an engine, and loads the model when it is first needed."""

from collections.abc import Callable
from functools import cache

from wellform.core.errors import ModelError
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


def _no_model() -> Generator:
    raise ModelError("this work was not given a model")


def engine(settings: Settings, generator: Callable[[], Generator] = _no_model) -> Engine:
    return Engine(Python(settings.line_length), generator, settings)


def lazy_engine(settings: Settings, progress: Progress) -> Engine:
    """Loads the model if and when the work calls for it."""
    return engine(settings, cache(lambda: load_model(settings, progress)))
