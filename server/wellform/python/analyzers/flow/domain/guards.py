"""What a test shows about the data that passes it, or fails it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from wellform.python.analyzers.flow.domain.containers import EACH
from wellform.python.analyzers.flow.domain.values import (
    HARMLESS,
    NO_EVIDENCE,
    Checks,
    Evidence,
    Value,
)
from wellform.python.library_models import kinds

# A string with none of these characters cannot do that kind of harm.
_NEEDED = {
    kinds.SQL: "'\"; (\\",
    kinds.COMMAND: ";|&$`<>( \n",
    kinds.CODE: "(=",
    kinds.TEMPLATE: "{",
    kinds.DESERIALIZATION: "(!\n",
    kinds.HTML: "<\"'",
    kinds.LINE_BREAKS: "\n",
    kinds.COOKIE | kinds.SESSION: ";\n",
    kinds.LDAP: "*(),=",
    kinds.XML: "<",
    kinds.REGEX: "*+{",
    kinds.NOSQL: "",
    kinds.PATH: "/",
    kinds.REDIRECT | kinds.REQUEST_URL: "/:.",
    kinds.XPATH_UNQUOTED: "'\"/|[( ",
    kinds.XPATH_APOSTROPHE: "'",
    kinds.XPATH_QUOTE: '"',
}
_WITHOUT = {
    "..": kinds.PARENT_PATH | kinds.TWO_DOTS,
    ".": kinds.PARENT_PATH | kinds.TWO_DOTS,
    "../": kinds.PARENT_PATH,
    "/": kinds.PATH,
    "//": kinds.OTHER_HOST,
    "://": kinds.OTHER_SCHEME,
    "\n": kinds.LINE_BREAKS,
    "<": kinds.HTML,
    "'": kinds.XPATH_APOSTROPHE,
    '"': kinds.XPATH_QUOTE,
}
_REGEX_TOKEN = re.compile(
    r"""
      \( (?: \?P<\w+> | \?[a-zA-Z]*[:)] )? | \{ \d*,?\d* \} | \\[AZzbB] | [)|*+?^$]
    | (?P<atom> \[ \^?+ \]?+ (?: \\. | [^\]\\] )*+ \] | \\x\w\w | \\u\w{4} | \\. | . )
    """,
    re.VERBOSE | re.DOTALL,
)


@dataclass(frozen=True, slots=True)
class Decides:
    """The label of a part that settles these kinds for the whole, as a URL's host does."""

    dangers: int


def outcome(if_true: Checks = (), if_false: Checks = ()) -> Value:
    """A test's result."""
    return Value(doubt=0, if_true=if_true, if_false=if_false) if if_true or if_false else HARMLESS


def shown(value: Value, evidence: Evidence) -> Checks:
    return tuple((taint.name, evidence) for taint in value.taints) if evidence else ()


def cleared(value: Value, harmless_for: int) -> Checks:
    return shown(value, Evidence(harmless_for))


def vetted(value: Value) -> Checks:
    """The value has passed a test that is not understood."""
    return shown(value, Evidence(is_vetted=True))


def pinned(value: Value, to: Value = HARMLESS) -> Checks:
    """The value is one that the program chose."""
    return shown(value, Evidence(kinds.JSON, not to.doubt, is_vetted=True)) + decided(value)


def decided(value: Value) -> Checks:
    labelled = ((taint.name[:-1], taint.name[-1]) for taint in value.taints)
    return tuple((name, Evidence(last.dangers)) for name, last in labelled if type(last) is Decides)


def of_every_element(checks: Checks) -> Checks:
    """What follows for collections, if the checks hold for each of their elements."""
    return tuple((name[:-1], evidence) for name, evidence in checks if name[-1] == EACH)


def inside_base(path: Value) -> Checks:
    """The path starts with a folder that the program chose. That counts once it is resolved."""
    resolved = (each for each in path.taints if not each.dangers & kinds.UNRESOLVED)
    return tuple((each.name, Evidence(kinds.FOLDER)) for each in resolved)


def without(text: str) -> int:
    """The kinds of harm that a string cannot do if it does not hold `text`."""
    return _WITHOUT.get(text, 0)


def limited_to(allows: Callable[[str], object]) -> Evidence:
    """The kinds of harm that a string cannot do if it holds only the allowed characters."""
    safe = sum(kind for kind, needed in _NEEDED.items() if not any(map(allows, needed)))
    is_a_word = not (kinds.SQL | kinds.COMMAND | kinds.HTML | kinds.DESERIALIZATION) & ~safe
    return Evidence(safe if allows(".") else safe | without("."), is_a_word)


@lru_cache(maxsize=256)
def matching(pattern: str, *, is_whole: bool) -> Evidence:
    """The same for a string that a regular expression matches from its start, or as a whole."""
    tokens = list(_REGEX_TOKEN.finditer(pattern))
    if not is_whole and not (tokens and tokens[-1][0] in ("$", r"\Z", r"\z")):
        return NO_EVIDENCE
    if not is_whole and (0 in _depths_of_alternatives(tokens) or re.match(r"\(\?\w*m", pattern)):
        return NO_EVIDENCE
    atoms = {token["atom"] for token in tokens if token["atom"]}
    try:
        return limited_to(lambda character: any(re.fullmatch(a, character) for a in atoms))
    except re.error:
        return NO_EVIDENCE


@lru_cache(maxsize=256)
def stripped_of(pattern: str, replacement: str = "") -> Evidence:
    """The same for a string in which every match of a class of characters was replaced."""
    tokens = [token[0] for token in _REGEX_TOKEN.finditer(pattern)]
    atoms = [token for token in tokens if token not in ("|", "+", "*", "(", ")")]
    if len(atoms) != tokens.count("|") + 1:
        return NO_EVIDENCE
    try:
        return limited_to(lambda c: c in replacement or not any(re.fullmatch(a, c) for a in atoms))
    except re.error:
        return NO_EVIDENCE


def _depths_of_alternatives(tokens: list[re.Match[str]]) -> Iterator[int]:
    depth = 0
    for token in (each[0] for each in tokens):
        if token.startswith("(") and not token.endswith(")"):
            depth += 1
        elif token == ")":
            depth -= 1
        elif token == "|":
            yield depth
