"""Prefer the candidate that defines a name which the code just below the cursor lacks."""

import re
from dataclasses import replace

from wellform.core.candidates import Candidate
from wellform.core.findings import Report
from wellform.engine.writer import Writer

_REACH_IN_LINES = 12


def definitions_first(found: list[Candidate], writer: Writer, baseline: Report) -> list[Candidate]:
    """Reorder `found`. A request on an empty line above such a name is most likely for it."""
    site = writer.site
    line = site.snapshot.point(site.start).line
    undefined = sorted(each.span for each in baseline.findings if each.invented and each.span)
    span = next((each for each in undefined if 0 < each.start.line - line <= _REACH_IN_LINES), None)
    if span is None or not (opening := site.opening_to_define(span)):
        return found
    name = re.compile(rf"\b{re.escape(opening.split()[0])}\b")
    defining = [each for each in found if name.search(each.text)] or writer.starting_with(opening)
    ordered = [*defining, *(each for each in found if each not in defining)]
    return [replace(each, index=index) for index, each in enumerate(ordered)]
