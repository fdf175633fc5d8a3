"""Which units of one file have a cue."""

import re
from collections.abc import Iterable, Iterator

from wellform.python.analyzers.flow.relevance.cues import Cue
from wellform.python.analyzers.flow.relevance.words import without_prose, words
from wellform.python.semantics.index.units import Unit

_LOGIN_OR_OPERAND = re.compile(r"""://[^/\s]*:[^/\s]*@|(?:=|like) ?'%?(?:[{%]|"\s*\+)""")
_VERB = re.compile(r"""["'(]\s*(?:select|insert|update|delete)\s""")


def has_telling_string(code: str) -> bool:
    """Whether it may hold a query, or a URL with a password."""
    code = code.lower()
    may_have_query = "select" in code or "insert" in code or "update" in code or "delete" in code
    return bool((may_have_query and _VERB.search(code)) or _LOGIN_OR_OPERAND.search(code))


def with_cues(units: Iterable[Unit], cues: Iterable[Cue]) -> Iterator[Unit]:
    cues = list(cues)
    first_words = {cue.words[0] for cue in cues}
    for unit in units if cues else ():
        own = words(without_prose(unit.text))
        if not own.isdisjoint(first_words) and any(own.issuperset(cue.words) for cue in cues):
            yield unit
