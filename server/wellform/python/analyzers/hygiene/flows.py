"""What a finding's trace says of its worth."""

import ast
import re
from itertools import dropwhile

from wellform.core.findings import Finding, Level
from wellform.python.analyzers.flow.domain.strings import INSERTED
from wellform.python.analyzers.flow.domain.taints import (
    CHECKED,
    FIELD,
    GUESSED,
    JOINED,
    KEPT_IN,
    PASSED,
    RETURNED,
    STORED,
)
from wellform.python.analyzers.flow.findings import LEADS_THERE, LETS_THROUGH, MAY_REACH
from wellform.python.analyzers.hygiene import senders
from wellform.python.analyzers.hygiene.inputs import has_neighbours
from wellform.python.analyzers.hygiene.places import Place
from wellform.python.files.conventions import is_template
from wellform.python.library_models import kinds
from wellform.python.library_models.weaknesses import WEAKNESSES
from wellform.python.semantics.calls import last_name
from wellform.python.semantics.project_file import ProjectFile

_INJECTIONS = [each for each in WEAKNESSES.values() if each.dangers & kinds.INJECTIONS]
_NO_INJECTIONS = {code for each in WEAKNESSES.values() for code in (each.code, *each.synonyms)} - {
    code for each in _INJECTIONS for code in (each.code, *each.synonyms)
}
_SCRIPTING, _LOGGED_SECRET = WEAKNESSES["html"].code, WEAKNESSES["logged-secret"].code
_FAST_HASH = WEAKNESSES["fast-hash"].code
_OF_HTML = frozenset({_SCRIPTING, "B308", "B703", "B704"})
_PATH, _REQUEST = WEAKNESSES["path"].code, WEAKNESSES["request"].code
_COMPILED = frozenset(WEAKNESSES[each].code for each in ("template", "regex"))
_OF_LOCATIONS = frozenset(WEAKNESSES[each].code for each in ("path", "redirect", "request"))
"""A path or a URL that is checked before it is stored is seldom still of use at its sink."""
_OF_PAGES = _OF_HTML | _OF_LOCATIONS
_FEEBLE = re.compile(r"(?:such as|checks let) '(?:/?\\\\'|red;)")
"""A backslash alone only breaks a script, and a style runs none."""
_UNLIKELY_STEP = re.compile(
    rf"{GUESSED} `\w*(?:saniti[sz]e|bleach|secure|slug|escape|(?<!un)safe_)"
    rf"|{FIELD} `(?!path`|query`|url`)"
)
"""A library's function that is named for cleaning, or a field of an object that was looked up."""
_SECOND_STRING = re.compile(r"""\}\}.*["'].*["'].*\{\{""")
_OF_THE_PATH = re.compile(r"request\.path(?:_info)?`")
_OF_A_HEADER = re.compile(r"request\.(?:headers|META)`")
_CHECKS_A_SIGNATURE = re.compile(r"unsign|compare_digest|constant_time_compare|\w*verify_sig\w*")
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
    """A test's server has no visitors, and nothing to give away."""
    if where is Place.TEST and finding.code in _OF_PAGES:
        return True
    if _count(finding, CHECKED) and finding.code in _OF_LOCATIONS:
        return True
    if _FEEBLE.search(finding.message) and (_count(finding, KEPT_IN) or _is_a_lone_output(finding)):
        return True
    return _is_an_order(finding)


def is_dangerous_in_itself(finding: Finding) -> bool:
    """Whether it stands at a call that Bandit flags, which needs no good trace."""
    is_at_its_sink = bool(finding.synonyms) or not finding.trace[-1].path
    return is_at_its_sink and not finding.code.startswith("WF")


def is_open_to_attack(source: ProjectFile, finding: Finding) -> bool:
    """Whether an attacker can choose the data, and the program does not mean them to."""
    code, start, is_stored = finding.code, finding.trace[0], _count(finding, KEPT_IN)
    if code in _OF_HTML and not is_stored and _OF_THE_PATH.search(start.message):
        return not senders.has_a_fixed_path(source, finding)
    if not has_neighbours(source):
        return True
    if code in _OF_HTML and not is_stored and _OF_A_HEADER.search(start.message):
        return "refer" in start.line.lower()  # no link chooses another header of its victim
    if code in _COMPILED and _is_only_compiled(source, finding):
        return False
    if code == "B301" and _has_a_signature(source, finding):
        return False
    is_chosen_whole = code == _PATH and not (_count(finding, JOINED) or _count(finding, INSERTED))
    is_a_feature = is_chosen_whole or code in {_REQUEST, *_COMPILED}
    if is_a_feature or (is_stored and code in _OF_LOCATIONS):
        return not senders.is_from_an_operator(source, finding)
    return True


def is_far_fetched(source: ProjectFile, finding: Finding) -> bool:
    """Whether its trace says no more than that the input is unknown."""
    if has_neighbours(source) and _may_be_guarded(finding):
        return True
    if MAY_REACH not in finding.message:
        return False
    if any(_UNLIKELY_STEP.search(step.message) for step in finding.trace):
        return True
    guesses, calls = _count(finding, GUESSED), _count(finding, PASSED)
    if guesses and (end := finding.trace[-1]).path and is_template(end.path):
        return guesses > 1 or "safe" not in end.message
    if guesses and finding.code == _SCRIPTING and not _count(finding, INSERTED):
        return True  # what an unknown function gives a view is mostly a response, not its text
    if has_neighbours(source) and finding.code in _OF_PAGES and _ends_in_a_guess(finding):
        return True
    return guesses > 1 or calls > _MOST_CALLS


def is_roundabout(finding: Finding) -> bool:
    """A secret that gets deep into another file is mostly in an object, and not itself logged.

    A password that goes into a string, which is then handed on and hashed, is part of a key.
    """
    if finding.code == _FAST_HASH:
        steps = dropwhile(lambda step: INSERTED not in step.message, finding.trace)
        return sum(PASSED in step.message for step in steps) > 1
    is_deep = finding.code == _LOGGED_SECRET and _crossings(finding) > _MOST_CALLS
    return is_deep and bool(finding.trace[-1].path)


def _may_be_guarded(finding: Finding) -> bool:
    """Whether the project's own functions have worked on the data in ways that were not followed.

    Checks of a path, a URL or HTML are often too intricate to be shown to hold.
    """
    is_checked = LETS_THROUGH in finding.message and finding.code in _OF_PAGES
    return is_checked and bool(_count(finding, RETURNED))


def _ends_in_a_guess(finding: Finding) -> bool:
    """A library that gives a whole path, URL or page is mostly there to make a proper one."""
    steps = (each.message for each in reversed(finding.trace))
    return GUESSED in next((s for s in steps if GUESSED in s or INSERTED in s or JOINED in s), "")


def _is_only_compiled(source: ProjectFile, finding: Finding) -> bool:
    """Whether a template or a pattern is made and dropped, which tests its syntax."""
    end = finding.trace[-1]
    file = source.file(end.path)
    call = file.flagged(end.span, ast.Call)
    if call is None or not isinstance(file.parent(call), ast.Expr):
        return False
    return last_name(call.func) in ("Template", "from_string", "compile")


def _has_a_signature(source: ProjectFile, finding: Finding) -> bool:
    """Whether the function that loads the data has checked one first."""
    end = finding.trace[-1]
    file = source.file(end.path)
    function = (call := file.flagged(end.span, ast.Call)) and file.function(call)
    calls = (n for n in ast.walk(function or ast.Pass()) if isinstance(n, ast.Call))
    earlier = (each for each in calls if each.lineno < end.span.start.line)
    return any(_CHECKS_A_SIGNATURE.fullmatch(last_name(each.func)) for each in earlier)


def _is_an_order(finding: Finding) -> bool:
    """What is typed into an interactive program and handed round it is meant to steer it."""
    most = _MOST_CALLS_IF_TYPED.get(finding.code)
    return finding.severity is Level.MEDIUM and most is not None and _crossings(finding) > most


def _is_a_lone_output(finding: Finding) -> bool:
    """A backslash that escapes one string's quote would make code of an output in the next."""
    end = finding.trace[-1]
    return bool(end.path and is_template(end.path)) and not _SECOND_STRING.search(end.line)


def _crossings(finding: Finding) -> int:
    return sum(_count(finding, each) for each in (PASSED, RETURNED, STORED))


def _count(finding: Finding, words: str) -> int:
    return sum(words in step.message for step in finding.trace)
