"""Keeps the server's one `Project` in step with the editor's folders, buffers and file events."""

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from wellform.lsp.capabilities import client_can
from wellform.lsp.documents import path_of
from wellform.lsp.files import Cells, File
from wellform.python.files.conventions import TEMPLATE_SUFFIXES
from wellform.python.semantics.project import Project

SETTINGS_FILES = ("pyproject.toml", ".bandit", "ruff.toml", ".ruff.toml")
_WATCHERS = [
    *(
        types.FileSystemWatcher(f"**/{name}")
        for name in (*SETTINGS_FILES, ".gitignore", ".git/HEAD")
    ),
    types.FileSystemWatcher("**/*.{py,pyw,json,yaml,yml}", types.WatchKind.Change),
    types.FileSystemWatcher(
        f"**/*.{{{','.join(each[1:] for each in TEMPLATE_SUFFIXES)}}}", types.WatchKind.Change
    ),
    # A folder that is moved or deleted is one event, whatever files it holds.
    types.FileSystemWatcher("**/*", types.WatchKind.Create | types.WatchKind.Delete),
]


class Workspace:
    def __init__(self, server: LanguageServer) -> None:
        self._server = server
        self._is_watched = False
        self.project = Project()

    def current(self) -> Project:
        """The project for a new request. Without file events, the disk may always have changed."""
        if not self._is_watched:
            self.project.files.disk_changed()
        return self.project

    def watch(self) -> None:
        if client_can(self._server, "workspace.did_change_watched_files.dynamic_registration"):
            options = types.DidChangeWatchedFilesRegistrationOptions(_WATCHERS)
            watch = types.Registration(
                "project-files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options
            )
            self._server.client_register_capability(types.RegistrationParams([watch]))
            self._is_watched = True

    def read_folders(self) -> None:
        workspace = self._server.workspace
        uris = [folder.uri for folder in workspace.folders.values()] or [workspace.root_uri or ""]
        self.project.files.folders = tuple(filter(None, map(path_of, uris)))

    def put(self, file: File) -> None:
        if file.path and not isinstance(file, Cells):
            self.project.files.set_buffer(file.path, file.documents[0].source)

    def remove(self, file: File) -> None:
        if file.path:
            self.project.files.close_buffer(file.path)
