"""Text for people. Each entry starts with `path:line:column:`, which editors link to the code."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from wellform.checking.outcome import Failure, FileLocation, Outcome, ReportedFinding
from wellform.cli.reports.causes import by_cause
from wellform.cli.reports.excerpt import excerpt
from wellform.cli.terminal import printable


def render(outcomes: Iterable[Outcome]) -> Iterator[str]:
    """The gravest findings come first, so this waits for all files. Failures come last."""
    outcomes = list(outcomes)
    for (path, entry), *others in by_cause(outcomes):
        more = [f"{len(others)} more with the same sink or source:"] if others else []
        yield _block(finding_line(path, entry), entry.place, [*_notes(path, entry), *more])
        yield from (f"{finding_line(*each)}\n" for each in others)
        yield "\n"
    for outcome in outcomes:
        for failure in outcome.failures:
            yield _block(failure_line(outcome.path, failure), failure.place, []) + "\n"


def render_concise(outcomes: Iterable[Outcome]) -> Iterator[str]:
    for outcome in outcomes:
        yield from (f"{finding_line(outcome.path, each)}\n" for each in outcome.entries)
        yield from (f"{failure_line(outcome.path, each)}\n" for each in outcome.failures)


def finding_line(path: Path, entry: ReportedFinding) -> str:
    finding = entry.finding
    return _headline(path, entry.place, f"{finding.code} ({finding.grade}): {finding.message}")


def failure_line(path: Path, failure: Failure) -> str:
    return _headline(path, failure.place, f"{failure.stage.phrase}: {failure.reason}")


def _headline(path: Path, place: FileLocation | None, message: str) -> str:
    cell = f":cell {place.cell}" if place and place.cell else ""
    point = f":{place.span.start.line}:{place.span.start.column}" if place else ""
    # GitHub Actions takes a line that starts with `::` for a command.
    folder = "./" if str(path).lstrip().startswith("::") else ""
    return printable(f"{folder}{path}{cell}{point}: {message}")


def _notes(path: Path, entry: ReportedFinding) -> Iterator[str]:
    for step in entry.finding.trace:
        file, start = step.path or path, step.span.start
        cell = f":cell {step.cell}" if step.cell else ""
        yield f"trace: {step.message} ({file}{cell}:{start.line}:{start.column})"
    if entry.finding.advice:
        yield f"advice: {entry.finding.advice}"
    if entry.fix:
        yield f"{entry.fix.safety} fix: {entry.fix.title}"


def _block(headline: str, place: FileLocation | None, notes: Iterable[str]) -> str:
    number = f"{place.span.start.line if place else '':>4}"
    lines, margin = [headline], " " * len(number)
    if place:
        source, carets = excerpt(place)
        lines += [f"{number} | {source}", f"{margin} | {carets}"]
    lines += (f"{margin} = {printable(note)}" for note in notes)
    return "\n".join(lines) + "\n"
