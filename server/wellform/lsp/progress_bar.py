"""The protocol's own progress, which every client can show."""

from itertools import count

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from wellform.lsp.capabilities import client_can

_serial = count(1)


class ProgressBar:
    def __init__(self, server: LanguageServer, name: str) -> None:
        """`name` is in its tokens, by which a client can tell the bars apart."""
        self._server, self._name = server, name
        self._token: str | None = None

    def show(self, step: str, share: float | None = None) -> None:
        progress = self._server.work_done_progress
        percent = None if share is None else int(share * 100)
        if self._token:
            report = types.WorkDoneProgressReport(message=step, percentage=percent)
            progress.report(self._token, report)
        elif client_can(self._server, "window.work_done_progress"):
            self._token = f"wellform-{self._name}-{next(_serial)}"
            progress.create(self._token)
            progress.begin(self._token, types.WorkDoneProgressBegin("Wellform", message=step))

    def hide(self) -> None:
        if self._token:
            self._server.work_done_progress.end(self._token, types.WorkDoneProgressEnd())
        self._token = None
