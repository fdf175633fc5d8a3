"""Findings as diagnostics, pushed or pulled. They never wait for the model."""

import asyncio
from collections.abc import Callable

from lsprotocol import types

from wellform.checking.saved_reports import saved_report
from wellform.core.errors import SourceError
from wellform.core.findings import Finding, Gap, Level, Report, Step
from wellform.core.text import Span
from wellform.engine.pipeline import Engine
from wellform.lsp.documents import Document
from wellform.lsp.files import Cells, File
from wellform.lsp.positions import first_line_range
from wellform.lsp.session import Session
from wellform.settings import Settings

SOURCE = "wellform"

_TYPING_PAUSE_SECONDS = 0.2
_OTHER_FILES_PAUSE_SECONDS = 1.0
_PAUSE_SECONDS_A_CHARACTER = 1e-6
"""A scan takes a core from the model, and for longer in a longer file. So that one waits longer."""
_TOP = types.Range(types.Position(0, 0), types.Position(0, 0))
_SEVERITY = {
    Level.LOW: types.DiagnosticSeverity.Information,
    Level.MEDIUM: types.DiagnosticSeverity.Warning,
    Level.HIGH: types.DiagnosticSeverity.Error,
}


class Diagnostics:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._scans: dict[str, tuple[File, Settings, asyncio.Future[Report]]] = {}
        self._pushes: dict[str, asyncio.Task[None]] = {}
        self._outdated: set[str] = set()
        self._catching_up: asyncio.TimerHandle | None = None

    async def report(self, file: File) -> Report:
        """One scan serves every request about the same version."""
        settings = self._session.configuration.for_file(file.path)
        scan = self._scans.get(file.key)
        if scan is None or scan[0] is not file or scan[1] != settings:
            future = self._session.analyse(file, lambda engine: self._scan(file, engine))
            scan = self._scans[file.key] = file, settings, future
        return await asyncio.shield(scan[2])

    async def pull(
        self, params: types.DocumentDiagnosticParams
    ) -> types.RelatedFullDocumentDiagnosticReport:
        files = self._session.files
        while (held := files.holding(params.text_document.uri)) and not isinstance(held[0], Cells):
            file, document = held
            if file.key in self._scans and self._scans[file.key][0] is not file:
                await asyncio.sleep(_pause_for_length(file))
                if not files.is_current(file):
                    continue
            report = await self.report(file)
            if files.is_current(file):
                found = _diagnostics(file, document, report)
                return types.RelatedFullDocumentDiagnosticReport(found)
        return types.RelatedFullDocumentDiagnosticReport([])

    def changed(self, file: File, *, typing: bool) -> None:
        self._start_push(file, _TYPING_PAUSE_SECONDS + _pause_for_length(file) if typing else 0)
        self._outdate(lambda report: file.path in report.rests_on, but=file)

    def disk_changed(self) -> None:
        """A new file may be the one that an import names, so any report may be out of date."""
        self._outdate(lambda _: True)

    def closed(self, file: File) -> None:
        self._scans.pop(file.key, None)
        self._stop_push(file)
        self._outdate(lambda report: file.path in report.rests_on)
        for document in file.documents if self._is_pushed(file) else ():
            self.clear(document)

    def clear(self, document: Document) -> None:
        self._publish(types.PublishDiagnosticsParams(document.uri, []))

    def refresh(self) -> None:
        """Scan every open file again, because the settings have changed."""
        self._scans.clear()
        for file in self._session.files.all():
            self.changed(file, typing=False)
        self._ask_to_pull()

    def _outdate(self, is_stale: Callable[[Report], bool], but: File | None = None) -> None:
        """Drop the scans that rest on a changed file, and show new ones once the changes pause."""
        for key, (_, _, scan) in [*self._scans.items()]:
            is_known = scan.done() and not scan.cancelled() and not scan.exception()
            if key != (but and but.key) and (not is_known or is_stale(scan.result())):
                del self._scans[key]
                self._outdated.add(key)
        if self._outdated:
            if self._catching_up:
                self._catching_up.cancel()
            loop = asyncio.get_running_loop()
            self._catching_up = loop.call_later(_OTHER_FILES_PAUSE_SECONDS, self._catch_up)

    def _catch_up(self) -> None:
        keys, self._outdated = self._outdated, set()
        for file in self._session.files.all():
            if file.key in keys:
                self._start_push(file, 0)
        self._ask_to_pull()

    def _ask_to_pull(self) -> None:
        if self._client_pulls and self._session.client_can("workspace.diagnostics.refresh_support"):
            self._session.server.workspace_diagnostic_refresh(None)

    def _start_push(self, file: File, pause: float) -> None:
        if self._is_pushed(file):
            self._stop_push(file)
            self._pushes[file.key] = asyncio.create_task(self._push(file, pause))

    @property
    def _client_pulls(self) -> bool:
        return self._session.client_can("text_document.diagnostic") is not None

    def _is_pushed(self, file: File) -> bool:
        # A client pulls for the cell that was edited, though the findings in others change too.
        return isinstance(file, Cells) or not self._client_pulls

    def _scan(self, file: File, engine: Engine) -> Report:
        if engine.settings.excludes(file.path):
            return Report()
        try:
            if not self._session.files.is_current(file):
                raise SourceError("the text has changed")
            if report := saved_report(
                file.snapshot, engine.settings, self._session.workspace.project
            ):
                return engine.fixer.shown(file.snapshot, report)
            return engine.diagnose(file.snapshot, incremental=True)
        except SourceError as error:
            return Report(gaps=(Gap(str(error)),))

    def _stop_push(self, file: File) -> None:
        if push := self._pushes.pop(file.key, None):
            push.cancel()

    async def _push(self, file: File, pause: float) -> None:
        await asyncio.sleep(pause)
        reports = file.reports(await self.report(file))
        for document, report in zip(file.documents, reports, strict=True):
            found = _diagnostics(file, document, report)
            self._publish(types.PublishDiagnosticsParams(document.uri, found, document.version))

    def _publish(self, params: types.PublishDiagnosticsParams) -> None:
        self._session.server.text_document_publish_diagnostics(params)


def _pause_for_length(file: File) -> float:
    return _PAUSE_SECONDS_A_CHARACTER * sum(len(each.source) for each in file.documents)


def diagnostic(file: File, document: Document, finding: Finding) -> types.Diagnostic:
    return types.Diagnostic(
        _range(document, finding.span),
        "\n".join(filter(None, (finding.message, finding.advice))),
        types.DiagnosticSeverity.Hint if finding.notice else _SEVERITY[finding.severity],
        finding.code,
        types.CodeDescription(finding.url) if finding.url else None,
        SOURCE,
        related_information=[_related(file, step) for step in finding.trace] or None,
    )


def _related(file: File, step: Step) -> types.DiagnosticRelatedInformation:
    document = file.documents[(step.cell or 1) - 1]
    if step.path:
        place = first_line_range(step.span, step.line, document.encoding)
        location = types.Location(step.path.as_uri(), place)
    else:
        location = types.Location(document.uri, document.positions.range(step.span))
    return types.DiagnosticRelatedInformation(location, step.message)


def _diagnostics(file: File, document: Document, report: Report) -> list[types.Diagnostic]:
    findings = [diagnostic(file, document, finding) for finding in report.findings]
    return findings + [_unchecked(document, gap) for gap in report.gaps]


def _unchecked(document: Document, gap: Gap) -> types.Diagnostic:
    severity = types.DiagnosticSeverity
    place, level = (
        _range(document, gap.span),
        severity.Information if gap.span else severity.Warning,
    )
    if gap.provisional and gap.span and document.typed_line in gap.span.lines:
        place, level = _TOP, severity.Hint  # still said, but not under the user's fingers
    message = f"Not {'fully ' if gap.span else ''}checked: {gap.reason}"
    return types.Diagnostic(place, message, level, "unchecked", source=SOURCE)


def _range(document: Document, span: Span | None) -> types.Range:
    return document.positions.range(span) if span else _TOP
