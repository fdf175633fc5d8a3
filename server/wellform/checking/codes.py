"""Looks up the analyzers' codes, and tells a user about one that does not exist."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from wellform.core.errors import WellformError
from wellform.core.findings import Factor, Rule
from wellform.engine.selection import stands_for
from wellform.python.checker import ANALYZERS
from wellform.settings import Settings


def rule(code: str) -> Rule:
    """Of two analyzers that share a code, the later one describes it."""
    for is_security in (True, False):
        if found := {each.code: each for each in _rules(is_security=is_security)}.get(code):
            return found
    raise WellformError(_unknown(code))


def is_whole(code: str) -> bool:
    """Whether it is one of the security codes, and not just the start of some."""
    return any(each.code == code for each in _rules(is_security=True))


def is_about_security(start: str) -> bool:
    return _exists(start, is_security=True)


def problems(settings: Settings) -> Iterator[str]:
    per_file = [code for codes in settings.per_file_ignores.values() for code in codes]
    listed = {"select": settings.select, "ignore": settings.ignore, "per-file-ignores": per_file}
    for key, start in ((key, start) for key, starts in listed.items() for start in starts):
        if not (_exists(start, is_security=True) or _exists(start, is_security=False)):
            yield f"`{key}`: {_unknown(start)}"
        elif key == "select" and not (settings.ruff_diagnostics or is_about_security(start)):
            yield f"`select`: {start} is Ruff's, so it needs `ruff-diagnostics`"
    if settings.select and set(settings.select) <= set(settings.ignore):
        yield "`ignore` has all of `select`, so nothing would be reported"


def _rules(*, is_security: bool) -> Iterator[Rule]:
    """Ruff's take a process to list, so they are asked for apart."""
    chosen = (each for each in ANALYZERS if (Factor.SECURITY in each.factors) == is_security)
    return (rule for each in chosen for rule in each.rules())


def _exists(start: str, *, is_security: bool) -> bool:
    return any(stands_for(start, each.code) for each in _rules(is_security=is_security))


def _unknown(code: str) -> str:
    # Ruff writes Bandit's codes with an S, and an O is often meant for a zero.
    meant = re.sub(r"^S(?=\d)", "B", re.sub(r"O(?=\d|$)", "0", code[:20].upper()))

    def likeness(other: Rule) -> float:
        return SequenceMatcher(None, meant, other.code).ratio()

    nearest = max([*_rules(is_security=True), *_rules(is_security=False)], key=likeness)
    return f"there is no code {code!r}; the nearest is {nearest.code} ({nearest.title})"
