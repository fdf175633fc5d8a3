"""One flow that several files lead to is one finding."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from pathlib import Path

from wellform.checking.file_settings import FileSettings
from wellform.checking.outcome import Outcome
from wellform.core.findings import Finding
from wellform.engine.selection import leaves_out_minor


class Repeats:
    def __init__(self, settings: FileSettings) -> None:
        self._settings, self._seen = settings, set[Hashable]()

    def applied(self, outcome: Outcome) -> Outcome:
        """Count as minor the findings whose flows have all been reported."""
        if not (outcome.entries and leaves_out_minor(self._settings.settings(outcome.path))):
            return outcome
        entries, minor = [], list(outcome.minor)
        for entry in outcome.entries:
            flows = _flows(outcome.path.absolute(), entry.finding)
            if flows and flows <= self._seen:
                minor.append(entry.finding)
            else:
                entries.append(entry)
            self._seen |= flows
        return replace(outcome, entries=tuple(entries), minor=tuple(minor))


def _flows(path: Path, finding: Finding) -> set[Hashable]:
    """Each pair of a source and a sink. A misuse, such as a fixed salt, has no source."""
    sources, sinks = (
        [(step.path or path, step.cell, step.span) for step in steps]
        for steps in (finding.sources, finding.sinks)
    )
    grade = finding.code, finding.grade, finding.confidence
    starts: Sequence[Hashable] = sources or (None,)
    return {(grade, start, sink) for start in starts for sink in sinks}
