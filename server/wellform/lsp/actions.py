"""Quick fixes. The model writes a repair only when the user has picked one."""

from dataclasses import astuple
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from wellform.core.errors import StoppedError, WellformError
from wellform.core.findings import Factor, Finding
from wellform.lsp.diagnostics import Diagnostics, diagnostic
from wellform.lsp.documents import Document
from wellform.lsp.session import Session
from wellform.lsp.worker import Kind

REPAIR = "wellform.repair"
KINDS = [types.CodeActionKind.QuickFix]


class Actions:
    def __init__(self, session: Session, diagnostics: Diagnostics) -> None:
        self._session = session
        self._diagnostics = diagnostics

    async def offer(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        document = self._session.documents.get(params.text_document.uri)
        only = params.context.only
        if document is None or (only and types.CodeActionKind.QuickFix not in only):
            return []
        report = await self._diagnostics.report(document)
        if not report.findings or report.gaps or self._session.model.status.state == "degraded":
            return []
        selection = document.positions.span(params.range)
        return [
            self._model_repair(document, finding)
            for finding in report.findings
            if finding.span and finding.span.shares_lines(selection)
            if not finding.notice and finding.factor != Factor.STYLE
        ]

    async def resolve(self, action: types.CodeAction) -> types.CodeAction:
        if action.data and not action.edit:
            action.command = None
            try:
                action.edit = await self._repair(action.data)
            except WellformError as error:
                action.disabled = types.CodeActionDisabled(str(error))
                self._session.messages.show(str(error))
        return action

    async def repair(self, target: dict[str, Any]) -> None:
        """For clients that cannot resolve an action."""
        try:
            edit = await self._repair(target)
        except WellformError as error:
            self._session.messages.show(str(error))
        else:
            params = types.ApplyWorkspaceEditParams(edit, f"Repair {target['code']}")
            await self._session.server.workspace_apply_edit_async(params)

    def _model_repair(self, document: Document, finding: Finding) -> types.CodeAction:
        title = f"Repair {finding.code} with the model"
        target = {"uri": document.uri, "version": document.version, **_address(finding)}
        target["model"] = True
        resolving = self._session.client_can("text_document.code_action.resolve_support")
        can_resolve = resolving and "edit" in resolving.properties
        return types.CodeAction(
            title,
            types.CodeActionKind.QuickFix,
            [diagnostic(document, finding)],
            command=None if can_resolve else types.Command(title, REPAIR, arguments=[target]),
            data=target,
        )

    async def _repair(self, target: dict[str, Any]) -> types.WorkspaceEdit:
        document = self._session.documents.get(target["uri"])
        if document is None or document.version != target["version"]:
            raise _text_moved_on()
        report = await self._diagnostics.report(document)
        finding = next((f for f in report.findings if _address(f).items() <= target.items()), None)
        if finding is None:
            raise _text_moved_on()
        try:
            repair = await self._session.ask_model(
                document, Kind.REPAIR, lambda e, stop: e.repair(document.snapshot, finding, stop)
            )
        except StoppedError:
            raise _text_moved_on() from None
        if not self._session.documents.is_current(document):
            raise _text_moved_on()
        if repair is None:
            raise WellformError(
                f"the model wrote no repair of {finding.code} that passed the checks"
            )
        return self._session.workspace_edit(document, repair.edits)


def _address(finding: Finding) -> dict[str, object]:
    """Tells a finding from the others in the same version of its document."""
    return {"code": finding.code, "at": finding.span and list(astuple(finding.span.start))}


def _text_moved_on() -> JsonRpcException:
    return JsonRpcException(
        "the text has changed since the repair was offered", types.LSPErrorCodes.ContentModified
    )
