"""The tree model in the server: loaded when a comment first calls for it, and dispensable."""

import logging
from collections.abc import Callable
from concurrent.futures import Future
from threading import Event, Thread

from wellform.app import load_translator
from wellform.core.candidates import Candidate
from wellform.core.comment_requests import Intent, Translator
from wellform.core.errors import StoppedError
from wellform.settings import Settings

_POLL_SECONDS = 0.05


class LazyTranslator:
    """Loads the tree model in the background. If that fails, the language model answers alone."""

    def __init__(self, settings: Settings, complain: Callable[[str], object]) -> None:
        self.folder = settings.tree_model
        self._settings = settings
        self._complain = complain
        self._model: Future[Translator | None] = Future()
        self._loading = Thread(target=self._load, name="tree model", daemon=True)

    def waited_for(self) -> Translator:
        if self._loading.ident is None:
            self._loading.start()
        return self

    def if_ready(self) -> Translator | None:
        """The translator if it has loaded. An automatic request never waits for that."""
        translator = self.waited_for()
        return translator if self._model.done() else None

    def translate(self, intent: Intent, stop: Event) -> list[Candidate]:
        while not self._model.done():
            if stop.wait(_POLL_SECONDS):
                raise StoppedError
        model = self._model.result()
        try:
            return model.translate(intent, stop) if model else []
        except StoppedError:
            raise
        except Exception as error:
            self._give_up(error)
            return []

    def _load(self) -> None:
        try:
            self._model.set_result(load_translator(self._settings, lambda step, share: None))
        except Exception as error:  # even a broken install of torch
            self._give_up(error)
            self._model.set_result(None)

    def _give_up(self, error: Exception) -> None:
        logging.getLogger(__name__).warning("the tree model failed", exc_info=error)
        self._complain(f"{error}. The language model answers comments alone.")
