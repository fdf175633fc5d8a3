"""Suggestions as ghost text, and as a list for clients without it."""

import asyncio
import re
import time
from collections.abc import Callable
from dataclasses import replace
from threading import Event
from typing import Any
from zlib import crc32

from lsprotocol import types

from wellform.core.candidates import Suggestion
from wellform.core.errors import SourceError, StoppedError, WellformError
from wellform.core.text import Edit, Snapshot, apply_edits, line_start
from wellform.engine.pipeline import Engine, Silence
from wellform.lsp import ghost_text
from wellform.lsp.arguments import ACCEPT
from wellform.lsp.documents import Document
from wellform.lsp.files import File
from wellform.lsp.markdown import documentation, plain_documentation
from wellform.lsp.prefetcher import Prefetcher
from wellform.lsp.session import Session
from wellform.lsp.status import STILL_LOADING
from wellform.lsp.worker import COMPLETIONS, Kind
from wellform.settings import Settings

_Outcome = list[Suggestion] | str
"""Suggestions, or why there are none."""
_Suggest = Callable[[Engine, Snapshot, int, Event], _Outcome]
_BURST_SECONDS = 0.08
"""Keys that come faster than this are held down or pasted, so more are on their way."""
_IMPORT_ATTEMPTS = 50
_RETRY_SECONDS = 0.05
_WORD_BEFORE = re.compile(r"\w*\Z")


class Completion:
    def __init__(self, session: Session, prefetcher: Prefetcher) -> None:
        self._session = session
        self._prefetcher = prefetcher
        self._last_keystroke = 0.0

    async def inline(self, params: types.InlineCompletionParams) -> types.InlineCompletionList:
        held = self._session.files.holding(params.text_document.uri)
        if held is None:
            return types.InlineCompletionList([])
        invoked = params.context.trigger_kind == types.InlineCompletionTriggerKind.Invoked
        kind = Kind.INVOKED if invoked else Kind.AUTOMATIC
        selected, document = params.context.selected_completion_info, held[1]
        # Ghost text has to extend the item that is selected in the editor's own list.
        chosen = types.TextEdit(selected.range, selected.text) if selected else _at(params.position)
        suggest = Engine.complete if invoked else Engine.complete_automatic
        found = await self._suggest(*held, chosen, kind, suggest)
        items = (_inline_item(document, document.positions.edit(chosen), each) for each in found)
        return types.InlineCompletionList(list(filter(None, items)))

    async def listed(self, params: types.CompletionParams) -> types.CompletionList:
        held = self._session.files.holding(params.text_document.uri)
        if held is None:
            return types.CompletionList(False, [])
        found = await self._suggest(
            *held, _at(params.position), Kind.INVOKED, Engine.complete_in_code
        )
        items = [self._list_item(held[1], rank, each) for rank, each in enumerate(found)]
        return types.CompletionList(is_incomplete=True, items=items)

    async def accept(self, accepted: Any) -> None:
        """Ghost text is one edit, so its imports follow once the user has taken it."""
        edits = [Edit(at, at, text) for at, text in accepted["additions"]]
        # An editor refuses an edit that crosses a keystroke on its way.
        for _ in range(_IMPORT_ATTEMPTS if edits else 0):
            document = (self._session.files.holding(accepted["uri"]) or (None, None))[1]
            if not document or _fingerprint(document, accepted["cursor"]) != accepted["above"]:
                return
            # Without a version: typing on below the imports must not lose them.
            changes = {document.uri: list(map(document.positions.text_edit, edits))}
            params = types.ApplyWorkspaceEditParams(types.WorkspaceEdit(changes), "Add imports")
            if (await self._session.server.workspace_apply_edit_async(params)).applied:
                return
            await asyncio.sleep(_RETRY_SECONDS)
        if edits:
            self._session.messages.show("the editor refused the suggestion's imports")

    async def _suggest(
        self, file: File, document: Document, chosen: types.TextEdit, kind: Kind, suggest: _Suggest
    ) -> list[Suggestion]:
        """The suggestions for the place after `chosen`, with edits to `document` alone."""
        session = self._session
        session.model.worker.withdraw(file.key, COMPLETIONS)
        settings = session.configuration.for_file(file.path)
        outcome: _Outcome
        try:
            if not (outcome := self._obstacle(file, settings, kind)):
                edit = document.positions.edit(chosen)
                file, document = file.edited(document, edit)
                cursor = edit.start + len(edit.text)
                outcome = await self._outcome(file, document, cursor, settings, kind, suggest)
        except StoppedError:
            return []
        except WellformError as error:
            outcome = str(error)
            if isinstance(error, SourceError) and kind is Kind.INVOKED:
                session.messages.once(f"no suggestions: {error}")
        session.model.status.silence = str(outcome) if isinstance(outcome, str) else None
        return [] if isinstance(outcome, str) else outcome

    def _obstacle(self, file: File, settings: Settings, kind: Kind) -> str:
        model, is_automatic = self._session.model, kind is Kind.AUTOMATIC
        if settings.excludes(file.path):
            return "the file is excluded by the `exclude` setting"
        if settings.may_lack_exclusions and settings.endpoint:
            return "the `exclude` setting cannot be read, so no code is sent to the endpoint"
        if is_automatic and not settings.automatic:
            return "the `automatic` setting is off"
        if model.status.state == "degraded" and not settings.endpoint:
            return model.status.detail
        if is_automatic and model.status.state == "loading":
            return STILL_LOADING
        if is_automatic and model.worker.has_long_job:
            return "the model was busy with something that you asked for"
        return ""

    async def _outcome(
        self,
        file: File,
        document: Document,
        cursor: int,
        settings: Settings,
        kind: Kind,
        suggest: _Suggest,
    ) -> _Outcome:
        if (offset := file.offset(document, cursor)) is None:
            return "the cursor is in a magic or a shell command"
        pause, closers = 0.0, ""
        if kind is Kind.AUTOMATIC:
            if ghost_text.tab_should_indent(document, cursor):
                return "the cursor is in the indentation, where Tab indents"
            previous, self._last_keystroke = self._last_keystroke, time.monotonic()
            if rest := self._prefetcher.recall(file, settings, offset):
                self._prefetcher.shown(file, settings, rest)
                return _placed(file, document, [rest])
            if self._last_keystroke - previous < _BURST_SECONDS:
                pause = _BURST_SECONDS
            if settings.partial_suggestions:
                closers = ghost_text.pending_closers(document.snapshot.text, cursor)
                file, document = file.edited(document, Edit(cursor, cursor + len(closers), ""))
        found = await self._session.model.run(
            file, settings, kind, suggest, file.snapshot, offset, pause=pause
        )
        self._prefetcher.answered(file, settings, offset, [] if isinstance(found, str) else found)
        if isinstance(found, str) or not found:
            return found or Silence.NOTHING_FITS
        return [
            replace(each, edit=replace(each.edit, end=each.edit.end + len(closers)))
            for each in _placed(file, document, found)
        ]

    def _list_item(
        self, document: Document, rank: int, suggestion: Suggestion
    ) -> types.CompletionItem:
        text, edit = document.snapshot.text, suggestion.edit
        # Clients filter the list by the word at the cursor, so the edit has to include it.
        typed = text[line_start(text, edit.start) : edit.start]
        word = _WORD_BEFORE.findall(typed[-200:])[0]
        code = word + edit.text
        first, _, more = code.strip().partition("\n")
        formats = self._session.client_can(
            "text_document.completion.completion_item.documentation_format"
        )
        shown = (typed + edit.text).strip("\n")
        if types.MarkupKind.Markdown in (formats or ()):
            details = types.MarkupContent(
                types.MarkupKind.Markdown, documentation(suggestion, shown)
            )
        else:
            plain = plain_documentation(suggestion, shown)
            details = types.MarkupContent(types.MarkupKind.PlainText, plain)
        return types.CompletionItem(
            label=first + (" …" if more else ""),
            kind=types.CompletionItemKind.Text,
            detail=suggestion.verdict,
            documentation=details,
            sort_text=f"{rank:02}",
            filter_text=word or None,
            insert_text_format=types.InsertTextFormat.PlainText,
            insert_text_mode=types.InsertTextMode.AsIs,
            text_edit=document.positions.text_edit(Edit(edit.start - len(word), edit.end, code)),
            additional_text_edits=list(map(document.positions.text_edit, suggestion.additions)),
        )


def _at(position: types.Position) -> types.TextEdit:
    return types.TextEdit(types.Range(position, position), "")


def _placed(file: File, document: Document, found: list[Suggestion]) -> list[Suggestion]:
    return list(filter(None, (file.suggestion(document, each) for each in found)))


def _inline_item(
    document: Document, chosen: Edit, suggestion: Suggestion
) -> types.InlineCompletionItem | None:
    inserted = ghost_text.insertion(apply_edits(document.snapshot.text, [chosen]), suggestion)
    if inserted is None:
        return None
    own = inserted.edit
    whole = Edit(chosen.start, chosen.end + own.end - own.start, chosen.text + own.text)
    edit = document.positions.text_edit(whole)
    accepted = {
        **suggestion.to_json(document.snapshot.path),
        "notes": suggestion.notes,
        "closers": inserted.closers,
        "uri": document.uri,
        "additions": [(addition.start, addition.text) for addition in suggestion.additions],
        "cursor": whole.start,
        "above": _fingerprint(document, whole.start),
    }
    command = types.Command(suggestion.verdict, ACCEPT, arguments=[accepted])
    return types.InlineCompletionItem(edit.new_text, range=edit.range, command=command)


def _fingerprint(document: Document, end: int) -> int:
    return crc32(document.snapshot.text[:end].encode())
