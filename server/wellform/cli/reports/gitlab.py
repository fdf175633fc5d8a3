"""GitLab's Code Quality report, which shows in a merge request."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from wellform.checking.file_settings import in_repository
from wellform.checking.outcome import FileLocation, Outcome
from wellform.cli.reports.fingerprints import fingerprint, with_fingerprints
from wellform.cli.reports.json_list import streamed

_SEVERITIES = {"notice": "info", "low": "minor", "medium": "major", "high": "critical"}


def render(outcomes: Iterable[Outcome]) -> Iterator[str]:
    reported = (each for each in outcomes if each.entries or each.failures)
    yield from streamed(issue for each in reported for issue in _issues(each))
    yield "\n"


def _issues(outcome: Outcome) -> Iterator[dict[str, object]]:
    path = in_repository(outcome.path)
    for entry, name in with_fingerprints(outcome, path):
        finding = entry.finding
        what = _issue(finding.code, finding.message, _SEVERITIES[finding.grade], name)
        yield what | _location(path, entry.place)
    for number, failure in enumerate(outcome.failures):
        what = _issue(failure.stage, failure.reason, "blocker", fingerprint(path, number))
        yield what | _location(path, failure.place)


def _issue(code: str, message: str, severity: str, name: str) -> dict[str, object]:
    described = {"description": f"{code}: {message}", "check_name": code}
    return {**described, "severity": severity, "fingerprint": name}


def _location(path: Path, place: FileLocation | None) -> dict[str, object]:
    begin, end = (place.saved.start.line, place.saved.end.line) if place else (1, 1)
    return {"location": {"path": path.as_posix(), "lines": {"begin": begin, "end": end}}}
