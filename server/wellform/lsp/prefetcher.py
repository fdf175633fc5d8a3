"""Use the model's idle time: prefill the prompt, index the project, and write what comes next."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import replace
from functools import partial
from os.path import commonprefix
from threading import Event

from wellform.core.candidates import Suggestion
from wellform.core.errors import StoppedError, WellformError
from wellform.core.text import Edit, Snapshot, apply_edits
from wellform.engine.pipeline import Engine
from wellform.engine.type_through import RecentSuggestions
from wellform.lsp.files import File
from wellform.lsp.session import Session
from wellform.lsp.worker import Kind
from wellform.settings import Settings

_QUIET_SECONDS = 0.4


class Prefetcher:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._offers = RecentSuggestions()
        self._reading: asyncio.Task[None] | None = None
        self._writing: asyncio.Task[None] | None = None
        self._writing_after: object = None

    def recall(self, file: File, settings: Settings, offset: int) -> Suggestion | None:
        return self._offers.rest((file.key, settings), file.snapshot.text, offset)

    def touched(self, file: File, earlier: File | None) -> None:
        """A file was opened or edited. If things stay quiet, the model reads up to the cursor."""
        self._read(file, partial(_likely_cursor, file, earlier), _QUIET_SECONDS)

    def answered(self, file: File, settings: Settings, at: int, found: list[Suggestion]) -> None:
        for suggestion in reversed(found):
            self._offers.add((file.key, settings), file.snapshot.text, suggestion)
        if found:
            self.shown(file, settings, found[0])
        else:
            self._read(file, lambda: at, 0)

    def shown(self, file: File, settings: Settings, suggestion: Suggestion) -> None:
        """Write the part or the line after a suggestion, unless that is known or under way."""
        if suggestion.next_part:
            return
        accepted = replace(file.snapshot, text=apply_edits(file.snapshot.text, [suggestion.edit]))
        if self._writing_after != (after := (accepted, settings)):
            self._writing_after, end = after, suggestion.edit.start + len(suggestion.edit.text)
            writing = self._write(file, settings, accepted, end, suggestion.candidate.is_unfinished)
            self._writing = _instead_of(self._writing, writing)

    def _read(self, file: File, cursor: Callable[[], int], delay: float) -> None:
        def work(engine: Engine, stop: Event) -> None:
            engine.prefill(file.snapshot, offset := cursor(), stop)
            engine.update_index(file.snapshot, offset, stop)

        async def read() -> None:
            await asyncio.sleep(delay)
            with suppress(StoppedError, WellformError):
                settings = self._session.configuration.for_file(file.path)
                if self._session.files.holding(file.documents[0].uri) and _is_welcome(
                    file, settings
                ):
                    await self._session.model.run(file, settings, Kind.IDLE, work)

        self._reading = _instead_of(self._reading, read())

    async def _write(
        self, file: File, settings: Settings, accepted: Snapshot, end: int, is_partial: bool
    ) -> None:
        def work(engine: Engine, stop: Event) -> tuple[str, list[Suggestion] | str]:
            enter = Edit(end, end, "") if is_partial else engine.language.line_after(accepted, end)
            opened = replace(accepted, text=apply_edits(accepted.text, [enter]))
            cursor = enter.start + len(enter.text)
            engine.prefill(opened, cursor, stop)
            return opened.text, engine.complete_automatic(opened, cursor, stop)

        if not _is_welcome(file, settings):
            return
        try:
            text, found = await self._session.model.run(file, settings, Kind.IDLE, work)
        except (StoppedError, WellformError):
            self._writing_after = None
        else:
            for suggestion in () if isinstance(found, str) else found:
                self._offers.add((file.key, settings), text, suggestion)


def _is_welcome(file: File, settings: Settings) -> bool:
    """With automatic suggestions off, the user expects no work that they did not ask for."""
    return settings.automatic and not settings.excludes(file.path)


def _likely_cursor(file: File, earlier: File | None) -> int:
    """The end of the last edit, or of a file that was just opened."""
    text = file.snapshot.text
    if earlier is None:
        return len(text)
    return len(text) - len(commonprefix([text[::-1], earlier.snapshot.text[::-1]]))  # noqa: RUF071


def _instead_of(
    old: asyncio.Task[None] | None, new: Coroutine[None, None, None]
) -> asyncio.Task[None]:
    if old:
        old.cancel()
    return asyncio.create_task(new)
