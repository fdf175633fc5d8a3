"""Suggestions as ghost text, and as a list for clients without it."""

import re
from collections.abc import Callable
from functools import partial
from threading import Event
from typing import Any
from zlib import crc32

from lsprotocol import types

from wellform.core.candidates import Suggestion
from wellform.core.errors import SourceError, StoppedError, WellformError
from wellform.core.text import Edit, Snapshot, line_start
from wellform.engine.pipeline import Engine, Silence
from wellform.lsp.documents import Document
from wellform.lsp.files import File
from wellform.lsp.markdown import documentation, plain_documentation
from wellform.lsp.session import Session
from wellform.lsp.worker import COMPLETIONS, Kind

ACCEPT = "wellform.accept"

_Outcome = list[Suggestion] | str
"""Suggestions, or why there are none."""
_WORD_BEFORE = re.compile(r"\w*\Z")


class Completion:
    def __init__(self, session: Session) -> None:
        self._session = session

    async def inline(self, params: types.InlineCompletionParams) -> types.InlineCompletionList:
        held = self._session.files.holding(params.text_document.uri)
        if held is None:
            return types.InlineCompletionList([])
        invoked = params.context.trigger_kind == types.InlineCompletionTriggerKind.Invoked
        file, document = held

        def work(engine: Engine, stop: Event) -> _Outcome:
            chosen = _selection(document, params)
            suggest = engine.complete if invoked else engine.volunteer
            cursor = chosen.start + len(chosen.text)
            return _at(*file.edited(document, chosen), cursor, partial(suggest, stop=stop))

        found = await self._suggest(file, Kind.INVOKED if invoked else Kind.AUTOMATIC, work)
        return types.InlineCompletionList(
            [_inline_item(document, _selection(document, params), each) for each in found]
        )

    async def listed(self, params: types.CompletionParams) -> types.CompletionList:
        held = self._session.files.holding(params.text_document.uri)
        if held is None:
            return types.CompletionList(False, [])
        file, document = held

        def work(engine: Engine, stop: Event) -> _Outcome:
            def suggest(snapshot: Snapshot, offset: int) -> _Outcome:
                # The protocol calls a request that comes from typing a word invoked, too.
                if engine.in_prose(snapshot, offset):
                    return Silence.PROSE
                return engine.complete(snapshot, offset, stop)

            return _at(file, document, document.positions.offset(params.position), suggest)

        found = await self._suggest(file, Kind.INVOKED, work)
        items = [self._list_item(document, rank, each) for rank, each in enumerate(found)]
        return types.CompletionList(is_incomplete=True, items=items)

    async def accept(self, accepted: dict[str, Any]) -> None:
        """Ghost text is one edit, so its imports follow once the user has taken it."""
        _, document = self._session.files.holding(accepted["uri"]) or (None, None)
        edits = [Edit(at, at, text) for at, text in accepted["additions"]]
        if document and edits and _fingerprint(document, accepted["cursor"]) == accepted["above"]:
            # Without a version: typing on below the imports must not lose them.
            changes = {document.uri: list(map(document.positions.text_edit, edits))}
            await self._session.server.workspace_apply_edit_async(
                types.ApplyWorkspaceEditParams(types.WorkspaceEdit(changes), "Add imports")
            )

    async def _suggest(
        self, file: File, kind: Kind, work: Callable[[Engine, Event], _Outcome]
    ) -> list[Suggestion]:
        session, model = self._session, self._session.model
        model.worker.withdraw(file.key, COMPLETIONS)
        settings = session.configuration.for_file(file.path)
        outcome: _Outcome
        if settings.excludes(file.path):
            outcome = "the file is excluded by the `exclude` setting"
        elif kind is Kind.AUTOMATIC and not settings.automatic:
            outcome = "the `automatic` setting is off"
        elif model.status.state == "degraded":
            outcome = model.status.detail
        elif kind is Kind.AUTOMATIC and model.status.state == "loading":
            outcome = "the model is still loading"
        elif kind is Kind.AUTOMATIC and model.worker.has_long_job:
            outcome = "the model was busy with something that you asked for"
        else:
            try:
                outcome = await session.ask_model(file, kind, work) or Silence.NOTHING_FITS
            except StoppedError:
                return []
            except WellformError as error:
                outcome = str(error)
                if isinstance(error, SourceError) and kind is Kind.INVOKED:
                    session.messages.once(f"no suggestions: {error}")
        model.status.silence = str(outcome) if isinstance(outcome, str) else None
        return [] if isinstance(outcome, str) else outcome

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


def _at(
    file: File, document: Document, cursor: int, suggest: Callable[[Snapshot, int], _Outcome]
) -> _Outcome:
    """Suggestions for a place in a document, made with its whole file in view."""
    offset = file.offset(document, cursor)
    if offset is None:
        return "the cursor is in a magic or a shell command"
    outcome = suggest(file.snapshot, offset)
    if isinstance(outcome, str):
        return outcome
    return list(filter(None, (file.suggestion(document, each) for each in outcome)))


def _selection(document: Document, params: types.InlineCompletionParams) -> Edit:
    """The item that is selected in the editor's own list, which ghost text has to extend."""
    offset, selected = document.positions.offset, params.context.selected_completion_info
    if selected is None:
        return Edit(offset(params.position), offset(params.position), "")
    return Edit(offset(selected.range.start), offset(selected.range.end), selected.text)


def _inline_item(
    document: Document, chosen: Edit, suggestion: Suggestion
) -> types.InlineCompletionItem:
    own = suggestion.edit
    whole = Edit(chosen.start, chosen.end + own.end - own.start, chosen.text + own.text)
    edit = document.positions.text_edit(whole)
    accepted = {
        **suggestion.to_json(),
        "notes": suggestion.notes,
        "uri": document.uri,
        "additions": [(addition.start, addition.text) for addition in suggestion.additions],
        "cursor": whole.start,
        "above": _fingerprint(document, whole.start),
    }
    command = types.Command(suggestion.verdict, ACCEPT, arguments=[accepted])
    return types.InlineCompletionItem(edit.new_text, range=edit.range, command=command)


def _fingerprint(document: Document, end: int) -> int:
    return crc32(document.snapshot.text[:end].encode())
