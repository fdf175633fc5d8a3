"""What a finding's trace says of its worth."""

import re

from wellform.core.findings import Finding, Level
from wellform.python.analyzers.flow.domain.strings import INSERTED
from wellform.python.analyzers.flow.domain.taints import (
    CHECKED,
    FIELD,
    GUESSED,
    KEPT_IN,
    PASSED,
    RETURNED,
    STORED,
)
from wellform.python.analyzers.hygiene.places import Place
from wellform.python.files.conventions import is_template
from wellform.python.library_models import kinds
from wellform.python.library_models.weaknesses import WEAKNESSES

_INJECTIONS = [each for each in WEAKNESSES.values() if each.dangers & kinds.INJECTIONS]
_NO_INJECTIONS = {code for each in WEAKNESSES.values() for code in (each.code, *each.synonyms)} - {
    code for each in _INJECTIONS for code in (each.code, *each.synonyms)
}
_SCRIPTING, _LOGGED_SECRET = WEAKNESSES["html"].code, WEAKNESSES["logged-secret"].code
_AGAINST_VISITORS = frozenset({_SCRIPTING, WEAKNESSES["redirect"].code, "B308", "B703", "B704"})
_OF_LOCATIONS = frozenset(WEAKNESSES[each].code for each in ("path", "redirect", "request"))
"""A path or a URL that is checked before it is stored is seldom still of use at its sink."""
_FEEBLE = re.compile(r"such as '(?:\\\\'|red;)")
"""A backslash alone only breaks a script, and a style runs none."""
_UNLIKELY_STEP = re.compile(
    rf"{GUESSED} `\w*(?:saniti[sz]e|bleach|secure|slug|escape|(?<!un)safe_)"
    rf"|{FIELD} `(?!path`|query`|url`)"
)
"""A library's function that is named for cleaning, or a field of an object that was looked up."""
_MOST_CALLS = 2


def is_injection(finding: Finding) -> bool:
    """Whether data from outside is traced to it. SQL with an unknown value has a trace too."""
    is_pasted = finding.severity is Level.MEDIUM and finding.confidence < Level.HIGH
    is_traced = bool(finding.trace) and not (is_pasted and finding.code == "B608")
    return is_traced and finding.severity > Level.LOW and finding.code not in _NO_INJECTIONS


def is_minor(finding: Finding, where: Place) -> bool:
    """A test's server has no visitors. A guess counts if the call is dangerous in itself."""
    if where is Place.TEST and finding.code in _AGAINST_VISITORS:
        return True
    if _count(finding, CHECKED) and finding.code in _OF_LOCATIONS:
        return True
    if _count(finding, KEPT_IN) and _FEEBLE.search(finding.message):
        return True
    if finding.confidence > Level.LOW or not finding.code.startswith("WF"):
        return False
    if any(_UNLIKELY_STEP.search(step.message) for step in finding.trace):
        return True
    guesses, calls = _count(finding, GUESSED), _count(finding, PASSED)
    if guesses and (end := finding.trace[-1]).path and is_template(end.path):
        return guesses > 1 or "safe" not in end.message
    if guesses and finding.code == _SCRIPTING and not _count(finding, INSERTED):
        return True  # what an unknown function gives a view is mostly a response, not its text
    return guesses > 1 or calls > _MOST_CALLS


def is_roundabout(finding: Finding) -> bool:
    """A secret that gets deep into another file is mostly in an object, and not itself logged."""
    calls = sum(_count(finding, each) for each in (PASSED, RETURNED, STORED))
    return finding.code == _LOGGED_SECRET and calls > _MOST_CALLS and bool(finding.trace[-1].path)


def _count(finding: Finding, words: str) -> int:
    return sum(words in step.message for step in finding.trace)
