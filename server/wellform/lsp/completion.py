"""Suggestions as ghost text, and as a list for clients without it."""

import re
from collections.abc import Callable
from dataclasses import replace
from threading import Event
from typing import Any
from zlib import crc32

from lsprotocol import types

from wellform.core.candidates import Suggestion
from wellform.core.errors import SourceError, StoppedError, WellformError
from wellform.core.text import Edit, apply_edits, line_start
from wellform.engine.pipeline import Engine, Silence
from wellform.lsp.documents import Document
from wellform.lsp.markdown import documentation, plain_documentation
from wellform.lsp.session import Session
from wellform.lsp.worker import COMPLETIONS, Kind

ACCEPT = "wellform.accept"

_Outcome = list[Suggestion] | Suggestion | Silence
_WORD_BEFORE = re.compile(r"\w*\Z")


class Completion:
    def __init__(self, session: Session) -> None:
        self._session = session

    async def inline(self, params: types.InlineCompletionParams) -> types.InlineCompletionList:
        document = self._session.documents.get(params.text_document.uri)
        if document is None:
            return types.InlineCompletionList([])
        invoked = params.context.trigger_kind == types.InlineCompletionTriggerKind.Invoked

        def work(engine: Engine, stop: Event) -> _Outcome:
            chosen = _selection(document, params)
            snapshot = replace(
                document.snapshot, text=apply_edits(document.snapshot.text, [chosen])
            )
            suggest = engine.complete if invoked else engine.volunteer
            return suggest(snapshot, chosen.start + len(chosen.text), stop)

        found = await self._suggest(document, Kind.INVOKED if invoked else Kind.AUTOMATIC, work)
        return types.InlineCompletionList(
            [_inline_item(document, _selection(document, params), each) for each in found]
        )

    async def listed(self, params: types.CompletionParams) -> types.CompletionList:
        document = self._session.documents.get(params.text_document.uri)
        if document is None:
            return types.CompletionList(False, [])

        def work(engine: Engine, stop: Event) -> _Outcome:
            offset = document.positions.offset(params.position)
            # The protocol calls a request that comes from typing a word invoked, too.
            if engine.in_prose(document.snapshot, offset):
                return Silence.PROSE
            return engine.complete(document.snapshot, offset, stop)

        found = await self._suggest(document, Kind.INVOKED, work)
        items = [self._list_item(document, rank, each) for rank, each in enumerate(found)]
        return types.CompletionList(is_incomplete=True, items=items)

    async def accept(self, accepted: dict[str, Any]) -> None:
        """Ghost text is one edit, so its imports follow once the user has taken it."""
        document = self._session.documents.get(accepted["uri"])
        edits = [Edit(at, at, text) for at, text in accepted["additions"]]
        if document and edits and _fingerprint(document, accepted["cursor"]) == accepted["above"]:
            # Without a version: typing on below the imports must not lose them.
            changes = {document.uri: list(map(document.positions.text_edit, edits))}
            await self._session.server.workspace_apply_edit_async(
                types.ApplyWorkspaceEditParams(types.WorkspaceEdit(changes), "Add imports")
            )

    async def _suggest(
        self, document: Document, kind: Kind, work: Callable[[Engine, Event], _Outcome]
    ) -> list[Suggestion]:
        session, model = self._session, self._session.model
        model.worker.withdraw(document.key, COMPLETIONS)
        settings = session.configuration.for_file(document.path)
        outcome: _Outcome | str
        if settings.excludes(document.path):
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
                outcome = await session.ask_model(document, kind, work) or Silence.NOTHING_FITS
            except StoppedError:
                return []
            except WellformError as error:
                outcome = str(error)
                if isinstance(error, SourceError) and kind is Kind.INVOKED:
                    session.messages.once(f"no suggestions: {error}")
        model.status.silence = str(outcome) if isinstance(outcome, str) else None
        if isinstance(outcome, str):
            return []
        return [outcome] if isinstance(outcome, Suggestion) else outcome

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
