"""What a finding's trace says of its worth."""

import ast
import re
from itertools import dropwhile

from wellform.core.findings import Finding, FlowFacts, Level, StepKind
from wellform.python.analyzers.hygiene import senders
from wellform.python.analyzers.hygiene.inputs import has_neighbours
from wellform.python.analyzers.hygiene.places import Place
from wellform.python.files.conventions import is_template
from wellform.python.library_models import kinds
from wellform.python.library_models.weaknesses import WEAKNESSES
from wellform.python.semantics.calls import last_name
from wellform.python.semantics.project_file import ProjectFile

_PATH, _REQUEST, _SCRIPTING = "WF101", "WF103", "WF104"
_LOGGED_SECRET, _FAST_HASH = "WF115", "WF118"
_COMPILED = frozenset({"WF105", "WF112"})
_OF_LOCATIONS = frozenset({_PATH, "WF102", _REQUEST})
"""A path or a URL that is checked before it is stored is seldom still of use at its sink."""
_OF_PAGES = _OF_LOCATIONS | {_SCRIPTING}
_FEEBLE = re.compile(r"/?\\|red;.*")
"""A backslash alone only breaks a script, and a style runs none."""
_CLEANS = re.compile(r"saniti[sz]e|bleach|secure|slug|escape|(?<!un)safe_")
_SECOND_STRING = re.compile(r"""\}\}.*["'].*["'].*\{\{""")
_CHECKS_A_SIGNATURE = re.compile(r"unsign|compare_digest|constant_time_compare|\w*verify_sig\w*")
_FILLS_IN = re.compile(r"\.format\(| % ")
_HOST = re.compile(r"(?:\.format\(| % )\W*\w*(?:host|domain|server|instance)")
_MAKES_HTML = re.compile(r"<\w|markdown\(|dumps\(")
_CROSSINGS = StepKind.PASSED, StepKind.RETURNED, StepKind.SET
_BUILDS = StepKind.INSERTED, StepKind.JOINED
_MOST_CALLS = 2
_MOST_CALLS_IF_TYPED = {"B603": 0, "B608": _MOST_CALLS}


def is_injection(finding: Finding, flow: FlowFacts) -> bool:
    """Whether data from outside is traced to it. SQL with an unknown value has a trace too."""
    return finding.severity > Level.LOW and bool(
        WEAKNESSES[flow.weakness].dangers & kinds.INJECTIONS
    )


def is_minor(finding: Finding, flow: FlowFacts, where: Place) -> bool:
    """A test's server has no visitors, and what is typed into a program is meant to steer it."""
    code = _code(flow)
    if flow.is_screened or (where is Place.TEST and code in _OF_PAGES):
        return True
    if flow.is_presumed and where is not Place.PRODUCT:
        return True
    if _count(finding, StepKind.CHECKED_AND_STORED) and code in _OF_LOCATIONS:
        return True
    is_feeble = _FEEBLE.fullmatch(flow.example or flow.let_through)
    if is_feeble and (_count(finding, StepKind.STORED) or _is_a_lone_output(finding)):
        return True
    most = _MOST_CALLS_IF_TYPED.get(code)
    return flow.is_typed and most is not None and _count(finding, *_CROSSINGS) > most


def is_dangerous_in_itself(finding: Finding) -> bool:
    """Whether it stands at a call that Bandit flags, which needs no good trace."""
    is_at_its_sink = bool(finding.synonyms) or not finding.trace[-1].path
    return is_at_its_sink and not finding.code.startswith("WF")


def is_open_to_attack(source: ProjectFile, finding: Finding, flow: FlowFacts) -> bool:
    """Whether an attacker can choose the data, and the program does not mean them to."""
    code, start, is_stored = _code(flow), finding.trace[0], _count(finding, StepKind.STORED)
    is_reflected = code == _SCRIPTING and not is_stored
    if is_reflected and start.subject.endswith(("request.path", "request.path_info")):
        return not senders.has_a_fixed_path(source, finding)
    if not has_neighbours(source):
        return True
    if is_reflected and start.subject.endswith(("request.headers", "request.META")):
        return "refer" in start.line.lower()  # no link chooses another header of its victim
    insertions = (each.line for each in finding.trace if each.kind is StepKind.INSERTED)
    blanks = (each for each in insertions if _FILLS_IN.search(each) and not _HOST.search(each))
    if code == _REQUEST and flow.has_unknown_start and any(blanks):
        return False  # a configured address with a blank for a value has mostly ended its host
    if code in _COMPILED and _is_only_compiled(source, finding):
        return False
    if code == "B301" and _has_a_signature(source, finding):
        return False
    is_chosen_whole = code == _PATH and not _count(finding, *_BUILDS)
    is_a_feature = is_chosen_whole or code in {_REQUEST, *_COMPILED}
    if is_a_feature or (is_stored and code in _OF_LOCATIONS):
        return not senders.is_from_an_operator(source, finding)
    return True


def is_far_fetched(source: ProjectFile, finding: Finding, flow: FlowFacts) -> bool:
    """Whether its trace says no more than that the input is unknown."""
    if finding.trace[0].subject.startswith("the template's"):  # many filters are there for HTML
        return not (flow.is_sure and any(_MAKES_HTML.search(each.line) for each in finding.trace))
    is_for_a_page = has_neighbours(source) and _code(flow) in _OF_PAGES
    if flow.is_sure:  # checks of a path, a URL or HTML are often too intricate to be shown to hold
        may_hold = bool(flow.let_through) and not flow.example
        return is_for_a_page and may_hold and bool(_count(finding, StepKind.RETURNED))
    guesses = [each.subject for each in finding.trace if each.kind is StepKind.GUESSED]
    fields = {each.subject for each in finding.trace if each.kind is StepKind.FIELD}
    if any(map(_CLEANS.search, guesses)) or fields - {"path", "query", "url"}:
        return True  # a library cleans it, or it is a field of an object that was looked up
    if guesses and (end := finding.trace[-1]).path and is_template(end.path):
        return len(guesses) > 1 or "safe" not in end.line
    if guesses and finding.code == _SCRIPTING and not _count(finding, StepKind.INSERTED):
        return True  # what an unknown function gives a view is mostly a response, not its text
    makers = [each.kind for each in finding.trace if each.kind in (StepKind.GUESSED, *_BUILDS)]
    if is_for_a_page and makers[-1:] == [StepKind.GUESSED]:
        return True  # a library that gives a whole path, URL or page is there to make a proper one
    depth = _count(finding, StepKind.PASSED) - _count(finding, StepKind.RETURNED)
    return len(guesses) > 1 or depth > _MOST_CALLS


def is_roundabout(finding: Finding) -> bool:
    """A secret that gets deep into another file is mostly in an object, and not itself logged.

    A password that goes into a string, which is then handed on and hashed, is part of a key.
    """
    if finding.code == _FAST_HASH:
        steps = dropwhile(lambda step: step.kind is not StepKind.INSERTED, finding.trace)
        return sum(step.kind is StepKind.PASSED for step in steps) > 1
    is_deep = finding.code == _LOGGED_SECRET and _count(finding, *_CROSSINGS) > _MOST_CALLS
    return is_deep and bool(finding.trace[-1].path)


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


def _is_a_lone_output(finding: Finding) -> bool:
    """A backslash that escapes one string's quote would make code of an output in the next."""
    end = finding.trace[-1]
    return bool(end.path and is_template(end.path)) and not _SECOND_STRING.search(end.line)


def _code(flow: FlowFacts) -> str:
    """That of data flow, though the finding may have kept Bandit's."""
    weakness = WEAKNESSES[flow.weakness]
    return _SCRIPTING if weakness.language == "html" else weakness.code


def _count(finding: Finding, *wanted: StepKind) -> int:
    return sum(step.kind in wanted for step in finding.trace)
