"""The output formats of `wellform check`. Each turns outcomes into text as they arrive."""

from collections.abc import Callable, Iterable, Iterator

from wellform.checking.outcome import Outcome
from wellform.cli.reports import json_list, sarif, text

FORMATS: dict[str, Callable[[Iterable[Outcome]], Iterator[str]]] = {
    "text": text.render,
    "json": json_list.render,
    "sarif": sarif.render,
}
