"""Which handler answers which method, and the server's process."""

import logging
import os
from collections.abc import Callable
from functools import partial
from typing import Any, NoReturn

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from wellform import __version__
from wellform.app import Loader, load_model
from wellform.core.streams import private_stdin, private_stdout
from wellform.lsp.action_commands import ActionCommands
from wellform.lsp.actions import KINDS, Actions
from wellform.lsp.arguments import (
    ACCEPT,
    ACCEPT_NEXT_EDIT,
    APPLY,
    DISMISS_NEXT_EDIT,
    INLINE_EDIT,
    REPAIR,
)
from wellform.lsp.completion import Completion
from wellform.lsp.diagnostics import Diagnostics
from wellform.lsp.lifecycle import Lifecycle
from wellform.lsp.next_edits import DID_FOCUS, DID_SHOW, NextEditOffers
from wellform.lsp.prefetcher import Prefetcher
from wellform.lsp.protocol import Protocol
from wellform.lsp.session import Session
from wellform.lsp.status import STATUS
from wellform.lsp.sync import NOTEBOOKS, Sync
from wellform.settings.layers import Layer


def serve(flags: Layer, load: Loader = load_model) -> NoReturn:
    """Talk to a client over standard input and output until it leaves."""
    logging.basicConfig(level=logging.WARNING, format="%(levelname)s %(name)s: %(message)s")
    logging.getLogger("pygls").setLevel(logging.ERROR)  # it warns of every late cancellation
    server = LanguageServer(
        "wellform", __version__, notebook_document_sync=NOTEBOOKS, protocol_cls=Protocol
    )
    lifecycle = _register(Session(server, flags, load))
    server.start_io(private_stdin(), private_stdout())
    # A normal exit would wait for the model's thread, which may be in a long download.
    os._exit(0 if lifecycle.was_shut_down else 1)


def _register(session: Session) -> Lifecycle:
    server = session.server
    diagnostics = Diagnostics(session)
    lifecycle = Lifecycle(session, diagnostics)
    prefetcher = Prefetcher(session)
    offers = NextEditOffers(session)
    sync = Sync(session, diagnostics, prefetcher, offers)
    completion = Completion(session, prefetcher)
    actions = Actions(session, diagnostics, offers)
    commands = ActionCommands(session, actions)

    def on(method: str, handler: Callable[..., Any], options: object = None) -> None:
        server.feature(method, options)(partial(handler))  # pygls cannot mark a bound method

    instead_of_pygls: dict[str, Callable[..., None]] = {
        types.TEXT_DOCUMENT_DID_OPEN: sync.opened,
        types.TEXT_DOCUMENT_DID_CHANGE: sync.changed,
        types.TEXT_DOCUMENT_DID_CLOSE: sync.closed,
        types.NOTEBOOK_DOCUMENT_DID_OPEN: sync.notebook_opened,
        types.NOTEBOOK_DOCUMENT_DID_CHANGE: sync.notebook_changed,
        types.NOTEBOOK_DOCUMENT_DID_CLOSE: sync.notebook_closed,
    }
    for method, handler in instead_of_pygls.items():
        del server.protocol.fm.builtin_features[method]
        on(method, handler)
    on(types.INITIALIZE, lifecycle.initialize)
    on(types.INITIALIZED, lifecycle.initialized)
    on(types.SHUTDOWN, lifecycle.shutdown)
    on(types.WORKSPACE_DID_CHANGE_CONFIGURATION, lifecycle.settings_changed)
    on(types.WORKSPACE_DID_CHANGE_WATCHED_FILES, lifecycle.files_changed)
    on(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS, lifecycle.folders_changed)
    on(types.TEXT_DOCUMENT_INLINE_COMPLETION, completion.inline, types.InlineCompletionOptions())
    on(types.TEXT_DOCUMENT_COMPLETION, completion.listed)
    across_files = types.DiagnosticOptions(
        inter_file_dependencies=True, workspace_diagnostics=False
    )
    on(types.TEXT_DOCUMENT_DIAGNOSTIC, diagnostics.pull, across_files)
    on(types.TEXT_DOCUMENT_CODE_ACTION, commands.offer, types.CodeActionOptions(KINDS, None, True))
    on(types.CODE_ACTION_RESOLVE, actions.resolve)
    on(INLINE_EDIT, offers.inline_edit)
    on(DID_SHOW, offers.shown)
    on(DID_FOCUS, lambda _: None)
    on(STATUS, lambda _: session.model.status.to_json())
    # From Python 3.13 on, pygls fails on an argument that is annotated as `dict[str, Any]`.
    server.command(ACCEPT)(partial(completion.accept))
    server.command(REPAIR)(partial(actions.repair))
    server.command(APPLY)(partial(commands.apply))
    server.command(ACCEPT_NEXT_EDIT)(partial(offers.accepted))
    server.command(DISMISS_NEXT_EDIT)(partial(offers.dismissed))
    return lifecycle
