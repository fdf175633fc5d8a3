"""Findings as diagnostics, pushed or pulled. They never wait for the model."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from lsprotocol import types

from wellform.app import engine
from wellform.core.errors import SourceError
from wellform.core.findings import Finding, Gap, Level, Report
from wellform.core.text import Span
from wellform.lsp.documents import Document
from wellform.lsp.session import Session
from wellform.settings import Settings

SOURCE = "wellform"

_TYPING_PAUSE_SECONDS = 0.2
_TOP = types.Range(types.Position(0, 0), types.Position(0, 0))
_SEVERITY = {
    Level.LOW: types.DiagnosticSeverity.Information,
    Level.MEDIUM: types.DiagnosticSeverity.Warning,
    Level.HIGH: types.DiagnosticSeverity.Error,
}


class Diagnostics:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._thread = ThreadPoolExecutor(1, "analysis")
        self._scans: dict[str, tuple[Document, Settings, asyncio.Future[Report]]] = {}
        self._pushes: dict[str, asyncio.Task[None]] = {}

    async def report(self, document: Document) -> Report:
        """One scan serves every request about the same version."""
        settings = self._session.configuration.for_file(document.path)
        scan = self._scans.get(document.key)
        if scan is None or scan[0] is not document or scan[1] != settings:
            future = asyncio.wrap_future(self._thread.submit(self._scan, document, settings))
            scan = self._scans[document.key] = document, settings, future
        return await asyncio.shield(scan[2])

    async def pull(
        self, params: types.DocumentDiagnosticParams
    ) -> types.RelatedFullDocumentDiagnosticReport:
        while document := self._session.documents.get(params.text_document.uri):
            report = await self.report(document)
            if self._session.documents.is_current(document):
                return types.RelatedFullDocumentDiagnosticReport(_diagnostics(document, report))
        return types.RelatedFullDocumentDiagnosticReport([])

    def changed(self, document: Document, *, typing: bool) -> None:
        if not self._client_pulls:
            self._stop_push(document)
            self._pushes[document.key] = asyncio.create_task(self._push(document, typing))

    def closed(self, document: Document) -> None:
        self._scans.pop(document.key, None)
        self._stop_push(document)
        if not self._client_pulls:
            self._publish(types.PublishDiagnosticsParams(document.uri, []))

    def refresh(self) -> None:
        """For when the rules have changed, rather than the text."""
        self._scans.clear()
        for document in self._session.documents:
            self.changed(document, typing=False)
        if self._client_pulls and self._session.client_can("workspace.diagnostics.refresh_support"):
            self._session.server.workspace_diagnostic_refresh(None)

    @property
    def _client_pulls(self) -> bool:
        return self._session.client_can("text_document.diagnostic") is not None

    def _scan(self, document: Document, settings: Settings) -> Report:
        if settings.excludes(document.path):
            return Report()
        try:
            if not self._session.documents.is_current(document):
                raise SourceError("the text has changed")
            return engine(settings).diagnose(document.snapshot)
        except SourceError as error:
            return Report(gaps=(Gap(str(error)),))

    def _stop_push(self, document: Document) -> None:
        if push := self._pushes.pop(document.key, None):
            push.cancel()

    async def _push(self, document: Document, typing: bool) -> None:
        await asyncio.sleep(_TYPING_PAUSE_SECONDS * typing)
        found = _diagnostics(document, await self.report(document))
        self._publish(types.PublishDiagnosticsParams(document.uri, found, document.version))

    def _publish(self, params: types.PublishDiagnosticsParams) -> None:
        self._session.server.text_document_publish_diagnostics(params)


def diagnostic(document: Document, finding: Finding) -> types.Diagnostic:
    return types.Diagnostic(
        _range(document, finding.span),
        finding.message,
        types.DiagnosticSeverity.Hint if finding.notice else _SEVERITY[finding.severity],
        finding.code,
        types.CodeDescription(finding.url) if finding.url else None,
        SOURCE,
    )


def _diagnostics(document: Document, report: Report) -> list[types.Diagnostic]:
    unchecked = [
        types.Diagnostic(
            _range(document, gap.span),
            f"Not {'fully ' if gap.span else ''}checked: {gap.reason}",
            types.DiagnosticSeverity.Information if gap.span else types.DiagnosticSeverity.Warning,
            "unchecked",
            source=SOURCE,
        )
        for gap in report.gaps
    ]
    return [*(diagnostic(document, finding) for finding in report.findings), *unchecked]


def _range(document: Document, span: Span | None) -> types.Range:
    return document.positions.range(span) if span else _TOP
