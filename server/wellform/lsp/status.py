"""What the model is doing, told to the client as it changes."""

from typing import Literal

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from wellform.lsp.capabilities import client_can

STATUS = "wellform/status"
STILL_LOADING = "the model is still loading"

State = Literal["loading", "ready", "degraded"]


class Status:
    def __init__(self, server: LanguageServer) -> None:
        self._server = server
        self._bars = 0
        self._bar: str | None = None
        self.state: State = "loading"
        self.model = ""
        self.detail = "Starting"
        self.percent: int | None = None
        self.silence: str | None = None
        """Why the last completion request got nothing."""

    def to_json(self) -> dict[str, object]:
        return {
            "state": self.state,
            "model": self.model,
            "detail": self.detail,
            "percent": self.percent,
            "silence": self.silence,
        }

    def set(self, state: State, detail: str, share: float | None = None) -> None:
        before = self.to_json()
        if state != self.state and self.silence in (self.detail, STILL_LOADING):
            self.silence = None
        self.state, self.detail = state, detail
        self.percent = None if share is None else int(share * 100)
        if self.to_json() != before:
            self._server.protocol.notify(STATUS, self.to_json())
            self._update_bar()

    def forget_silence(self) -> None:
        """The reason may have been a setting that has changed."""
        if self.silence:
            self.silence = None
            self._server.protocol.notify(STATUS, self.to_json())

    def _update_bar(self) -> None:
        """The protocol's own progress, for clients that know nothing of `wellform/status`."""
        progress = self._server.work_done_progress
        if self.state != "loading":
            if self._bar:
                progress.end(self._bar, types.WorkDoneProgressEnd())
            self._bar = None
        elif self._bar:
            report = types.WorkDoneProgressReport(message=self.detail, percentage=self.percent)
            progress.report(self._bar, report)
        elif client_can(self._server, "window.work_done_progress"):
            self._bars += 1
            self._bar = f"wellform-loading-{self._bars}"
            progress.create(self._bar)
            progress.begin(self._bar, types.WorkDoneProgressBegin("Wellform", message=self.detail))
