"""Messages that pop up in the editor."""

from lsprotocol import types
from pygls.lsp.server import LanguageServer


class Messages:
    def __init__(self, server: LanguageServer) -> None:
        self._server = server
        self._shown: set[str] = set()

    def show(self, text: str, level: types.MessageType = types.MessageType.Info) -> None:
        self._server.window_show_message(types.ShowMessageParams(level, f"Wellform: {text}"))

    def once(self, text: str, level: types.MessageType = types.MessageType.Info) -> None:
        """Show a message only the first time, since every keystroke may raise it again."""
        if text not in self._shown:
            self._shown.add(text)
            self.show(text, level)
