"""JSON for scripts: one list, with one item a line. A failure is an item too."""

from collections.abc import Iterable, Iterator

from wellform.checking.outcome import FileLocation, Outcome
from wellform.cli.terminal import printable_json


def render(outcomes: Iterable[Outcome]) -> Iterator[str]:
    yield from streamed(item for outcome in outcomes for item in _items(outcome))
    yield "\n"


def streamed(items: Iterable[object]) -> Iterator[str]:
    """Yield a JSON list piece by piece, without holding it in memory."""
    opener = "["
    for item in items:
        yield f"{opener}\n  {printable_json(item)}"
        opener = ","
    yield "[]" if opener == "[" else "\n]"


def _items(outcome: Outcome) -> Iterator[dict[str, object]]:
    path = {"path": str(outcome.path)}
    for entry in outcome.entries:
        fix = entry.fix and {"title": entry.fix.title, "safety": entry.fix.safety}
        yield path | entry.finding.to_json(outcome.path) | _position(entry.place) | {"fix": fix}
    for failure in outcome.failures:
        yield path | {"code": failure.stage, "message": failure.reason} | _position(failure.place)


def _position(place: FileLocation | None) -> dict[str, object]:
    return {
        "line": place and place.span.start.line,
        "column": place and place.span.start.column,
        "end_line": place and place.span.end.line,
        "end_column": place and place.span.end.column,
        "cell": place and place.cell,
    }
