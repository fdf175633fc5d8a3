"""The routes that use a form or a serializer."""

import re
from typing import NamedTuple

from wellform.python.analyzers.web.endpoints import HAS_ROUTES, Endpoint
from wellform.python.analyzers.web.surroundings import Surroundings
from wellform.python.semantics.index.units import Unit


class Use(NamedTuple):
    endpoint: Endpoint
    code: str
    """The function that names it, or the statement of a generic view."""


def uses(around: Surroundings, header: Unit) -> list[Use] | None:
    """None if nothing in the project names the class, as when it is still being written."""
    endpoints, reader = around.endpoints, around.endpoints.reader
    word = re.compile(rf"\b{header.name}\b")
    others = around.search(word.pattern)
    texts = {path: reader.codebase.text(path) or "" for path in (header.path, *(others or ()))}
    if others == [] and len(word.findall(texts[header.path])) == 1:
        return None
    found = list[Use]()
    for path in (path for path, text in texts.items() if HAS_ROUTES.search(text)):
        for each in endpoints.of(path):
            statements = (s.unit for s, _, _ in reader.body(each.view)) if each.view else ()
            units = (*(function.unit for function in each.functions), *statements)
            found += (Use(each, unit.text) for unit in units if word.search(unit.text))
    return found
