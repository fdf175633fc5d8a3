"""The output formats of `wellform check`. All but `text` print outcomes as they arrive."""

from collections.abc import Callable, Iterable, Iterator

from wellform.checking.outcome import Outcome
from wellform.cli.reports import github, gitlab, json_list, sarif, statistics, text

_Formats = dict[str, Callable[[Iterable[Outcome]], Iterator[str]]]

FORMATS: _Formats = {
    "text": text.render,
    "concise": text.render_concise,
    "json": json_list.render,
    "sarif": sarif.render,
    "github": github.render,
    "gitlab": gitlab.render,
}
STATISTICS: _Formats = {
    "text": statistics.render,
    "concise": statistics.render,
    "json": statistics.render_json,
}
FOR_PEOPLE = ("text", "concise")
WITH_FINGERPRINTS = ("sarif", "gitlab")
