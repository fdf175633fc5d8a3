"""Next edits: the history of the user's changes, and what is offered from it. No model is used."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar
from uuid import uuid4

from lsprotocol import types

from wellform import app
from wellform.core.errors import SourceError
from wellform.core.history import Change, History
from wellform.core.lessons import Proposal
from wellform.core.text import Snapshot
from wellform.engine.next_edits import NextEdits
from wellform.lsp.arguments import ACCEPT_NEXT_EDIT, InlineEditParams
from wellform.lsp.files import File
from wellform.lsp.session import Session
from wellform.lsp.spanning_edits import document_for, spanning_edit
from wellform.python.files.source_file import SourceFile

T = TypeVar("T")

DID_SHOW = "textDocument/didShowInlineEdit"
DID_FOCUS = "textDocument/didFocus"


@dataclass
class _Offer:
    key: str
    proposal: Proposal
    lapses: bool = False
    """The client has shown it but cannot report a dismissal, so passing it over counts as one."""


class NextEditOffers:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._history = History()
        self._offer: _Offer | None = None
        self._thread = ThreadPoolExecutor(1, "next edits")

    def changed(self, earlier: File, file: File, cursors: int) -> None:
        """`cursors` is the number of places that the client says were changed."""
        try:
            change = Change(file.path, earlier.snapshot.text, file.snapshot.text, cursors)
        except SourceError:
            return
        if not self._is_on(file) or (change.is_typed and self._is_reload(file, change)):
            change = Change(change.path, change.before, change.after, cursors=0)
        offer, self._offer = self._offer, None
        if offer and self._ends(offer, change):
            self._history = self._history.refusing(offer.proposal.snapshot, offer.proposal.edit)
        self._history = self._history.after(change)

    async def inline_edit(self, params: InlineEditParams) -> dict[str, object]:
        held = self._session.files.holding(params.text_document.uri)
        if held is None or params.text_document.version not in (None, held[1].version):
            return {"edits": []}
        file, document = held

        def best(engine: NextEdits) -> Proposal | None:
            cursor = file.offset(document, document.positions.offset(params.position))
            return engine.best(file.snapshot, cursor or 0)

        found = await self._run(file, best)
        return {"edits": self._edits(file, found) if found else []}

    def shown(self, _: object) -> None:
        if self._offer:
            self._offer.lapses = True

    def accepted(self, _: Any) -> None:
        """The change itself tells that, also from the clients that skip the command."""

    def dismissed(self, argument: Any) -> None:
        if self._offer and self._offer.key == argument["key"]:
            proposal, self._offer = self._offer.proposal, None
            self._history = self._history.dismissing(proposal.snapshot, proposal.edit)

    async def can_spread(self, file: File) -> bool:
        return bool(await self._run(file, lambda engine: engine.spreadable(file.snapshot)))

    async def everywhere(self, file: File) -> types.WorkspaceEdit | None:
        changes = await self._run(file, lambda engine: engine.everywhere(file.snapshot)) or []
        own = [edit for each in changes if each.before is file.snapshot for edit in each.edits]
        others = [each for each in changes if each.before is not file.snapshot]
        return spanning_edit(self._session, file, own, others) if changes else None

    async def _run(self, file: File, work: Callable[[NextEdits], T]) -> T | None:
        """None if there is nothing to learn from, or if the user has typed on."""
        session, history = self._session, self._history
        if not (history.changes and self._is_on(file)):
            return None
        settings = session.configuration.for_file(file.path)
        engine = app.next_edits(settings, session.workspace.current(), history)

        def unless_outdated() -> T | None:
            try:
                return work(engine) if self._history is history else None
            except SourceError:  # the diagnostics say what is wrong with the file
                return None

        result = await asyncio.wrap_future(self._thread.submit(unless_outdated))
        return result if self._history is history and session.files.is_current(file) else None

    def _edits(self, file: File, proposal: Proposal) -> list[dict[str, object]]:
        version: int | None
        if proposal.snapshot is file.snapshot:
            if not (placed := file.edits([proposal.edit])):
                return []
            [(document, [edit])] = placed
            version = document.version
        elif found := document_for(self._session, proposal.snapshot, file.documents[0].encoding):
            (document, version), edit = found, proposal.edit
        else:
            return []
        if not self._offer or self._offer.proposal != proposal:
            self._offer = _Offer(uuid4().hex, proposal)
        sent = document.positions.text_edit(edit)
        command = types.Command(
            proposal.title, ACCEPT_NEXT_EDIT, arguments=[{"key": self._offer.key}]
        )
        identifier = {"uri": document.uri, "version": version}
        return [
            {
                "text": sent.new_text,
                "textDocument": identifier,
                "range": sent.range,
                "command": command,
            }
        ]

    def _is_on(self, file: File) -> bool:
        settings = self._session.configuration.for_file(file.path)
        return settings.next_edit and not (
            settings.excludes(file.path) or settings.may_lack_exclusions
        )

    def _ends(self, offer: _Offer, change: Change) -> bool:
        """Whether the offer was taken, or passed over. So an undo does not bring it back."""
        snapshot, changes = offer.proposal.snapshot, self._history.changes
        is_taken = change.after == snapshot.edited([offer.proposal.edit]).text
        return is_taken or (offer.lapses and not (changes and changes[-1].is_continued_by(change)))

    def _is_reload(self, file: File, change: Change) -> bool:
        """Whether the editor has taken the text from disk, as after a change of branch."""
        changes = self._history.changes
        if not file.path or (changes and changes[-1].is_continued_by(change)):
            return False
        try:
            return Snapshot.of(SourceFile.read(file.path).text).text == change.after
        except (OSError, SourceError):
            return False
