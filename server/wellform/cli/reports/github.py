"""GitHub Actions' workflow commands, which show as annotations on a pull request."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from wellform.checking.file_settings import in_repository
from wellform.checking.outcome import FileLocation, Outcome
from wellform.cli.reports.text import failure_line, finding_line
from wellform.cli.terminal import printable

_COMMANDS = {"notice": "notice", "low": "warning", "medium": "error", "high": "error"}
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def render(outcomes: Iterable[Outcome]) -> Iterator[str]:
    """A message names its place again, since the log shows none of the properties."""
    for outcome in (each for each in outcomes if each.entries or each.failures):
        path = in_repository(outcome.path)
        for entry in outcome.entries:
            finding = entry.finding
            message = "\n".join(filter(None, (finding_line(path, entry), finding.advice)))
            yield _command(_COMMANDS[finding.grade], finding.code, path, entry.place, message)
        for failure in outcome.failures:
            yield _command("error", failure.stage, path, failure.place, failure_line(path, failure))


def _command(name: str, code: str, path: Path, place: FileLocation | None, message: str) -> str:
    file = printable(path.as_posix())
    properties: dict[str, object] = {"title": f"Wellform ({code})", "file": file}
    if place:
        start, end = place.saved.start, place.saved.end
        properties |= {"line": start.line, "endLine": end.line}
        if start.line == end.line:  # GitHub takes no columns otherwise
            properties |= {"col": start.column, "endColumn": end.column}
    listed = (f"{key}={str(value).translate(_IN_PROPERTY)}" for key, value in properties.items())
    return f"::{name} {','.join(listed)}::{message.translate(_IN_MESSAGE)}\n"
