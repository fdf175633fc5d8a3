"""Code actions. A rule's fix comes with its edit; the model writes only once it is picked."""

from collections.abc import Iterable, Iterator
from dataclasses import astuple
from functools import partial
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from wellform.core.errors import SourceError, StoppedError, WellformError
from wellform.core.findings import Factor, Finding, Report
from wellform.core.fixes import Fix, Safety
from wellform.engine.pipeline import Engine
from wellform.lsp.arguments import REPAIR
from wellform.lsp.diagnostics import Diagnostics, diagnostic
from wellform.lsp.documents import Document
from wellform.lsp.files import Cells, File
from wellform.lsp.next_edits import NextEditOffers
from wellform.lsp.session import Session
from wellform.lsp.spanning_edits import spanning_edit
from wellform.lsp.worker import Kind

QUICK_FIX = types.CodeActionKind.QuickFix.value
FIX_ALL = "source.fixAll.wellform"
REWRITE = "refactor.rewrite.wellform"
KINDS = [QUICK_FIX, FIX_ALL, REWRITE]

# Each fix is verified by a scan, and "select all" must not set off hundreds of them.
_MAX_FINDINGS = 20
_GENERATE_TITLE = "Generate code from this comment"
_EVERYWHERE_TITLE = "Make this change everywhere"


class Actions:
    def __init__(self, session: Session, diagnostics: Diagnostics, offers: NextEditOffers) -> None:
        self._session = session
        self._diagnostics = diagnostics
        self._offers = offers

    async def offer(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        held = self._session.files.holding(params.text_document.uri)
        if held is None:
            return []
        file, document = held
        report, only = await self._diagnostics.report(file), params.context.only

        def quick_fixes(engine: Engine) -> list[types.CodeAction]:
            selected = list(_selected(file, document, params.range, report))[:_MAX_FINDINGS]
            offers = (self._quick_fixes(engine, file, document, f, report) for f in selected)
            return sorted((action for offer in offers for action in offer), key=_prominence)

        actions = []
        if report.findings and (not only or _asks_for(only, QUICK_FIX)):
            actions += await self._session.analyse(file, quick_fixes)
        if report.findings and only and _asks_for(only, FIX_ALL):
            actions += await self._session.analyse(file, lambda engine: self._fix_all(engine, file))
        if not only or _asks_for(only, REWRITE):
            offer = partial(self._generation, file=file, document=document, at=params.range.start)
            actions += await self._session.analyse(file, offer)
            actions += await self._everywhere(file, document)
        return actions if self._session.files.is_current(file) else []

    async def resolve(self, action: types.CodeAction) -> types.CodeAction:
        if action.data and not action.edit:
            action.command = None
            try:
                action.edit = await self._written(action.data)
            except WellformError as error:
                action.disabled = types.CodeActionDisabled(str(error))
                self._session.messages.show(str(error))
        elif action.data:
            self._still_current(action.data)
        return action

    async def repair(self, target: Any) -> None:
        """Run a model's action as a command, for clients that cannot resolve one."""
        try:
            edit = await self._written(target)
        except WellformError as error:
            self._session.messages.show(str(error))
        else:
            label = f"Repair {target['code']}" if "code" in target else _GENERATE_TITLE
            params = types.ApplyWorkspaceEditParams(edit, label)
            await self._session.server.workspace_apply_edit_async(params)

    def _quick_fixes(
        self, engine: Engine, file: File, document: Document, finding: Finding, report: Report
    ) -> Iterator[types.CodeAction]:
        placed = file.finding(finding)
        assert placed
        underline, version = [diagnostic(file, *placed)], _version(document)

        def action(fix: Fix, *, preferred: bool) -> Iterator[types.CodeAction]:
            if edit := spanning_edit(self._session, file, fix.edits, fix.elsewhere):
                yield types.CodeAction(
                    fix.title, QUICK_FIX, underline, preferred, edit=edit, data=version
                )

        for rank, fix in enumerate(engine.fixer.fixes(file.snapshot, finding, report)):
            yield from action(fix, preferred=rank == 0 and fix.safety is not Safety.MANUAL)
        if engine.has_model_repair(finding) and self._model_may_try(finding, report):
            title = f"Repair {finding.code} with the model"
            yield self._deferred(title, QUICK_FIX, {**version, **_address(finding)}, underline)
        if suppression := engine.checker.suppression(file.snapshot, finding):
            yield from action(suppression, preferred=False)

    def _model_may_try(self, finding: Finding, report: Report) -> bool:
        """Nothing can be verified beside a gap."""
        is_worth_it = (
            finding.is_rewritable and not finding.notice and finding.factor != Factor.STYLE
        )
        return is_worth_it and not report.gaps and self._session.model.status.state != "degraded"

    def _fix_all(self, engine: Engine, file: File) -> list[types.CodeAction]:
        tidy = not isinstance(file, Cells)
        fixed = engine.fixer.fix_all(file.snapshot, unsafe=False, only=file.is_real, tidy=tidy)
        if not (fixed.edits or fixed.elsewhere):
            return []
        edit = spanning_edit(self._session, file, fixed.edits, fixed.elsewhere)
        return [types.CodeAction("Apply all safe repairs", FIX_ALL, edit=edit)] if edit else []

    def _generation(
        self, engine: Engine, file: File, document: Document, at: types.Position
    ) -> list[types.CodeAction]:
        if self._session.model.status.state == "degraded" or engine.settings.excludes(file.path):
            return []
        try:
            offset = file.offset(document, document.positions.offset(at))
            if offset is None or not engine.language.line_under_comment(file.snapshot, offset):
                return []
        except SourceError:  # the diagnostics say what is wrong with the file
            return []
        return [self._deferred(_GENERATE_TITLE, REWRITE, {**_version(document), "comment": offset})]

    async def _everywhere(self, file: File, document: Document) -> list[types.CodeAction]:
        """Verifying every place takes a while, so that waits until the action is picked."""
        if not await self._offers.can_spread(file):
            return []
        action = types.CodeAction(_EVERYWHERE_TITLE, REWRITE, data=_version(document))
        if not self._can_resolve:
            action.edit = await self._offers.everywhere(file)
        return [action] if self._can_resolve or action.edit else []

    @property
    def _can_resolve(self) -> bool:
        resolving = self._session.client_can("text_document.code_action.resolve_support")
        return bool(resolving and "edit" in resolving.properties)

    def _deferred(
        self,
        title: str,
        kind: str,
        target: dict[str, object],
        underline: list[types.Diagnostic] | None = None,
    ) -> types.CodeAction:
        target = {**target, "model": True}
        command = None if self._can_resolve else types.Command(title, REPAIR, arguments=[target])
        return types.CodeAction(title, kind, underline, False, command=command, data=target)

    async def _written(self, target: dict[str, Any]) -> types.WorkspaceEdit:
        file = self._still_current(target)
        if "model" not in target:
            if edit := await self._offers.everywhere(file):
                return edit
            raise SourceError("the change passed the checks at no other place")
        settings, snapshot = self._session.configuration.for_file(file.path), file.snapshot
        run = self._session.model.run
        if "comment" in target:
            wanted = "code for the comment"
            work = run(file, settings, Kind.REPAIR, Engine.implement, snapshot, target["comment"])
        else:
            findings = (await self._diagnostics.report(file)).findings
            finding = next((f for f in findings if _address(f).items() <= target.items()), None)
            if finding is None:
                raise _text_moved_on()
            wanted = f"repair of {finding.code}"
            work = run(file, settings, Kind.REPAIR, Engine.repair, snapshot, finding)
        try:
            written = await work
        except StoppedError:
            raise _text_moved_on() from None
        if not self._session.files.is_current(file):
            raise _text_moved_on()
        if written and (edit := self._session.workspace_edit(file, written.edits)):
            return edit
        raise SourceError(f"the model wrote no {wanted} that passed the checks")

    def _still_current(self, target: dict[str, Any]) -> File:
        held = self._session.files.holding(target["uri"])
        if held is None or held[1].version != target["version"]:
            raise _text_moved_on()
        return held[0]


def _selected(
    file: File, document: Document, selection: types.Range, report: Report
) -> Iterator[Finding]:
    span = document.positions.span(selection)
    for finding in report.findings:
        holder, own = file.finding(finding) or (None, finding)
        if holder is document and own.span and own.span.shares_lines(span):
            yield finding


def _prominence(action: types.CodeAction) -> tuple[bool, bool]:
    return not action.is_preferred, action.title.startswith("Suppress")


def _asks_for(only: Iterable[str], kind: str) -> bool:
    """Kinds form a tree: `source` takes in `source.fixAll.wellform`."""
    return any(f"{kind}.".startswith(asked + ".") for asked in only)


def _version(document: Document) -> dict[str, object]:
    return {"uri": document.uri, "version": document.version}


def _address(finding: Finding) -> dict[str, object]:
    """Identify a finding within one version of its file."""
    return {"code": finding.code, "at": finding.span and list(astuple(finding.span.start))}


def _text_moved_on() -> JsonRpcException:
    return JsonRpcException(
        "the text has changed since the action was offered", types.LSPErrorCodes.ContentModified
    )
