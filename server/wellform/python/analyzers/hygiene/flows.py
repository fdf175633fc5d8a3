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
from wellform.python.analyzers.flow.findings import LEADS_THERE, MAY_REACH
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
_FEEBLE = re.compile(r"(?:such as|checks let) '(?:/?\\\\'|red;)")
"""A backslash alone only breaks a script, and a style runs none."""
_UNLIKELY_STEP = re.compile(
    rf"{GUESSED} `\w*(?:saniti[sz]e|bleach|secure|slug|escape|(?<!un)safe_)"
    rf"|{FIELD} `(?!path`|query`|url`)"
)
"""A library's function that is named for cleaning, or a field of an object that was looked up."""
_MOST_CALLS = 2
_MOST_CALLS_IF_TYPED = {WEAKNESSES["program"].code: 0, WEAKNESSES["sql"].code: _MOST_CALLS}
"""A flow under these codes is of medium severity only if it starts at a terminal."""


def is_injection(finding: Finding) -> bool:
    """Whether data from outside is traced to it. SQL with an unknown value has a trace too."""
    is_pasted = finding.severity is Level.MEDIUM and finding.confidence < Level.HIGH
    has_source = bool(finding.trace) and finding.trace[0].message != LEADS_THERE
    is_traced = has_source and not (is_pasted and finding.code == "B608")
    return is_traced and finding.severity > Level.LOW and finding.code not in _NO_INJECTIONS


def is_minor(finding: Finding, where: Place) -> bool:
    """A test's server has no visitors. A call that is dangerous in itself needs no good guess."""
    if where is Place.TEST and finding.code in _AGAINST_VISITORS:
        return True
    if _count(finding, CHECKED) and finding.code in _OF_LOCATIONS:
        return True
    if _FEEBLE.search(finding.message) and (_count(finding, KEPT_IN) or _is_a_lone_output(finding)):
        return True
    is_at_its_sink = finding.synonyms or not finding.trace[-1].path
    stands_alone = is_at_its_sink and not finding.code.startswith("WF")
    return _is_an_order(finding) or (is_far_fetched(finding) and not stands_alone)


def is_far_fetched(finding: Finding) -> bool:
    """Whether it is a guess that says no more than that the input is unknown."""
    if MAY_REACH not in finding.message:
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
    is_deep = finding.code == _LOGGED_SECRET and _crossings(finding) > _MOST_CALLS
    return is_deep and bool(finding.trace[-1].path)


def _is_an_order(finding: Finding) -> bool:
    """What is typed into an interactive program and handed round it is meant to steer it."""
    most = _MOST_CALLS_IF_TYPED.get(finding.code)
    return finding.severity is Level.MEDIUM and most is not None and _crossings(finding) > most


def _is_a_lone_output(finding: Finding) -> bool:
    """Beside a second one, a backslash that escapes the first's quote would make that code."""
    end = finding.trace[-1]
    return bool(end.path and is_template(end.path)) and end.line.count("{{") == 1


def _crossings(finding: Finding) -> int:
    return sum(_count(finding, each) for each in (PASSED, RETURNED, STORED))


def _count(finding: Finding, words: str) -> int:
    return sum(words in step.message for step in finding.trace)
