"""What the model is doing, told to the client as it changes."""

from typing import Literal

from pygls.lsp.server import LanguageServer

from wellform.lsp.progress_bar import ProgressBar

STATUS = "wellform/status"
STILL_LOADING = "the model is still loading"

State = Literal["loading", "ready", "degraded"]


class Status:
    def __init__(self, server: LanguageServer) -> None:
        self.server = server
        self._bar = ProgressBar(server, "loading")
        """For clients that know nothing of `wellform/status`."""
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
            self.server.protocol.notify(STATUS, self.to_json())
            if state == "loading":
                self._bar.show(detail, share)
            else:
                self._bar.hide()

    def forget_silence(self) -> None:
        """The reason may have been a setting that has changed."""
        if self.silence:
            self.silence = None
            self.server.protocol.notify(STATUS, self.to_json())
