"""The handshake, and changes to settings, folders and files on disk."""

import os
import threading
import time

import psutil
from lsprotocol import types

from wellform.lsp.diagnostics import Diagnostics
from wellform.lsp.documents import path_of
from wellform.lsp.session import Session
from wellform.lsp.workspace import SETTINGS_FILES
from wellform.python.files.conventions import TEMPLATE_SUFFIXES
from wellform.python.files.walk import FOREIGN_FOLDERS, MODULE_SUFFIXES

_READ_SUFFIXES = (*MODULE_SUFFIXES, *TEMPLATE_SUFFIXES, ".yaml", ".yml")
"""Modules, templates, library models, and Bandit's `configfile`."""


class Lifecycle:
    def __init__(self, session: Session, diagnostics: Diagnostics) -> None:
        self._session = session
        self._diagnostics = diagnostics
        self.was_shut_down = False

    def initialize(self, params: types.InitializeParams) -> None:
        session = self._session
        session.workspace.read_folders()
        session.configuration.initial = params.initialization_options
        session.model.status.model = session.configuration.for_file(None).model
        # A client in another container sends a number that means nothing here.
        if params.process_id and psutil.pid_exists(params.process_id):
            threading.Thread(target=_exit_with, args=(params.process_id,), daemon=True).start()

    async def initialized(self, _: types.InitializedParams) -> None:
        self._session.workspace.watch()
        await self._reconfigure()

    async def settings_changed(self, params: types.DidChangeConfigurationParams) -> None:
        await self._reconfigure(params.settings)

    async def folders_changed(self, _: types.DidChangeWorkspaceFoldersParams) -> None:
        self._session.workspace.read_folders()
        self._session.workspace.project.files.disk_changed()
        self._diagnostics.disk_changed()
        await self._reconfigure()

    def files_changed(self, params: types.DidChangeWatchedFilesParams) -> None:
        self._session.workspace.project.files.disk_changed()
        if any(change.uri.rpartition("/")[2] in SETTINGS_FILES for change in params.changes):
            self._refresh()
        elif any(map(self._may_change_findings, params.changes)):
            self._diagnostics.disk_changed()

    def shutdown(self, _: None) -> None:
        self.was_shut_down = True

    def _may_change_findings(self, change: types.FileEvent) -> bool:
        """A folder gets one event for all that it holds, and what is gone may have been one."""
        if (path := path_of(change.uri)) is None:
            return False
        root = self._session.workspace.project.files.root(path) or path.parent
        if not FOREIGN_FOLDERS.isdisjoint(path.relative_to(root).parts):
            return False
        if not os.path.isfile(path) or path.suffix in _READ_SUFFIXES:  # noqa: PTH113
            return True
        settings, files = self._session.configuration.for_file, self._session.files.all()
        return any(path == settings(each.path).baseline_for(each.path) for each in files)

    async def _reconfigure(self, pushed: object = None) -> None:
        configuration = self._session.configuration
        before = configuration.from_editor
        configuration.push(pushed)
        await configuration.pull()
        if configuration.from_editor != before:
            self._refresh()
        await self._session.model.choose(configuration.for_file(None))

    def _refresh(self) -> None:
        self._session.model.status.forget_silence()
        self._diagnostics.refresh()


def _exit_with(process_id: int) -> None:
    while psutil.pid_exists(process_id):
        time.sleep(2)
    os._exit(1)
