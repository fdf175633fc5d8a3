"""What Python's regular expressions show about the text that they match."""

import re
import warnings
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache, reduce
from itertools import dropwhile, takewhile
from re import _compiler, _parser  # type: ignore[attr-defined]  # it has no public syntax tree
from typing import Any, NamedTuple

from wellform.embedded.context import WORD
from wellform.embedded.text import (
    ALPHABET,
    ANY,
    END,
    GAP,
    HOLE,
    START,
    Text,
    Trait,
    either,
)

_EVERY = frozenset(ALPHABET)
_PREFERRED = "a1A" + ALPHABET[::-1]
_DOUBLED = frozenset("-./")
"""Two of these in a row mean something: a comment, the folder above, a host."""
_DEEPEST = 8
_LONGEST = 2000
_MOST_ALTERNATIVES = 16
_MOST_SUBSTRINGS = 200
_LONGEST_EXAMPLE = 40


class _Character(NamedTuple):
    allowed: frozenset[str]
    literal: str = ""


class _Choice(NamedTuple):
    options: tuple["_Nodes", ...]


class _Repeat(NamedTuple):
    body: "_Nodes"
    least: int
    most: int


class _Barred(NamedTuple):
    """A negative lookahead."""

    body: "_Nodes"


class _Anchor(NamedTuple):
    mark: str


_Node = _Character | _Choice | _Repeat | _Barred | _Anchor
_Nodes = tuple[_Node, ...]

_START, _END = _Anchor(START), _Anchor(END)
_LAST_LINE = _Anchor("\n" + END)
"""`$`, which also matches before a last line break."""
_CONDITION = _Anchor(GAP)
"""Any other test, such as `\\b`. It may hold or not."""
_ANYTHING = _Repeat((_Character(_EVERY),), 0, _parser.MAXREPEAT)


class _Outline(NamedTuple):
    """The characters that a match can have: anywhere, first, last, and twice in a row."""

    inside: frozenset[str] = frozenset()
    first: frozenset[str] = frozenset()
    last: frozenset[str] = frozenset()
    doubled: frozenset[str] = frozenset()
    may_be_empty: bool = True

    def then(self, later: "_Outline") -> "_Outline":
        return _Outline(
            self.inside | later.inside,
            self.first | later.first if self.may_be_empty else self.first,
            self.last | later.last if later.may_be_empty else later.last,
            self.doubled | later.doubled | (self.last & later.first & _DOUBLED),
            self.may_be_empty and later.may_be_empty,
        )

    def otherwise(self, other: "_Outline") -> "_Outline":
        return _Outline(
            self.inside | other.inside,
            self.first | other.first,
            self.last | other.last,
            self.doubled | other.doubled,
            self.may_be_empty or other.may_be_empty,
        )


class Pattern:
    """Raises `ValueError` if it is no pattern, or is too large to read."""

    def __init__(self, source: str, flags: int = 0) -> None:
        if len(source) > _LONGEST:
            raise ValueError("the pattern is too long")
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = _parser.parse(source, flags)
        except (re.error, RecursionError, OverflowError) as error:
            raise ValueError(f"not a regular expression: {error}") from None
        self._nodes = _read(tree, tree.state.flags, 0)
        self.characters = _outline(self._nodes).inside
        """All that a match, or one of its groups, can hold."""

    def matched(self, *, from_start: bool, to_end: bool) -> Text:
        """A text in which it is found. The pattern's own anchors may tie it to either end."""
        nodes = ((_START,) if from_start else ()) + self._nodes + ((_END,) if to_end else ())
        return _matched_by_any(nodes)

    def not_found(self, *, at_start: bool = False) -> Text:
        """A text in which it is not found."""
        nodes = self._nodes
        if (
            len(nodes) == 1
            and isinstance(only := nodes[0], _Repeat)
            and only.least == 0 < only.most
        ):
            nodes = only.body  # `re.sub` takes these too, though it also matches nothing
        parts = _sufficient((_START, *nodes) if at_start else nodes)
        shortest = (_shortest(_without_ends(each)) for each in _alternatives(nodes))
        is_all = not any(GAP in each or re.search(r"\w\w", each) for each in shortest)
        return Text(parts, sample=HOLE if is_all else GAP)


@lru_cache(maxsize=512)
def parsed(source: str, flags: int = 0) -> Pattern | None:
    try:
        return Pattern(source, flags)
    except ValueError:
        return None


@lru_cache(maxsize=512)
def matching(source: str, *, from_start: bool = True, to_end: bool = True) -> Text:
    """A text that a pattern describes. The real check may be stricter."""
    if (pattern := parsed(source)) is None:
        return ANY
    return pattern.matched(from_start=from_start, to_end=to_end)._replace(sample=GAP)


def _read(tree: Sequence[tuple[Any, Any]], flags: int, depth: int) -> _Nodes:
    if depth > _DEEPEST:
        raise ValueError("the pattern is nested too deeply")
    return tuple(node for op, value in tree for node in _read_one(str(op), value, flags, depth + 1))


def _read_one(op: str, value: Any, flags: int, depth: int) -> _Nodes:
    """What does not backtrack may refuse a text that it spells, so it comes with a condition."""
    match op:
        case "LITERAL" | "NOT_LITERAL" | "ANY" | "IN":
            return (_character(op, tuple(value) if op == "IN" else value, flags),)
        case "SUBPATTERN":
            return _read(value[3], _compiler._combine_flags(flags, *value[1:3]), depth)
        case "BRANCH":
            return (_Choice(tuple(_read(each, flags, depth) for each in value[1])),)
        case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
            repeat = _Repeat(_read(value[2], flags, depth), *value[:2])
            return (repeat, _CONDITION) if op == "POSSESSIVE_REPEAT" else (repeat,)
        case "ATOMIC_GROUP":
            return (*_read(value, flags, depth), _CONDITION)
        case "AT":
            lines = {} if flags & re.MULTILINE else {"AT_BEGINNING": _START, "AT_END": _LAST_LINE}
            anchors = {"AT_BEGINNING_STRING": _START, "AT_END_STRING": _END, **lines}
            return (anchors.get(str(value), _CONDITION),)
        case "ASSERT_NOT" if value[0] > 0:
            return (_Barred(_read(value[1], flags, depth)),)
    captures_nothing = op.startswith("ASSERT") and "SUBPATTERN" not in str(value)
    return (_CONDITION,) if captures_nothing else (_ANYTHING, _CONDITION)


@lru_cache(maxsize=1024)
def _character(op: str, value: Hashable, flags: int) -> _Character:
    tree = _parser.SubPattern(_parser.State(), [(getattr(_parser, op), value)])
    allowed = frozenset(_compiler.compile(tree, flags).findall(ALPHABET))
    literal = chr(value) if op == "LITERAL" and isinstance(value, int) else ""
    return _Character(allowed, literal)


def _outline(nodes: _Nodes) -> _Outline:
    result = _Outline()
    for node in nodes:
        match node:
            case _Character(allowed):
                result = result.then(_Outline(allowed, allowed, allowed, may_be_empty=False))
            case _Choice(options):
                result = result.then(reduce(_Outline.otherwise, map(_outline, options)))
            case _Repeat(body, least, most):
                once = _outline(body)
                many = once.then(once) if most > 1 else once
                result = result.then(many if least else many.otherwise(_Outline()))
    return result


def _alternatives(nodes: _Nodes) -> list[_Nodes]:
    """Spell out choices and optional parts, as far as that gives few sequences."""
    found: list[_Nodes] = [()]
    for node in nodes:
        choices = node.options if isinstance(node, _Choice) else ()
        if isinstance(node, _Repeat) and (node.least, node.most) == (0, 1):
            choices = ((), node.body)
        options = [each for choice in choices for each in _alternatives(choice)]
        if not options or len(found) * len(options) > _MOST_ALTERNATIVES:
            options = [(node,)]
        found = [start + option for start in found for option in options]
    return found


@lru_cache(maxsize=512)
def _matched_by_any(nodes: _Nodes) -> Text:
    return reduce(either, map(_matched, _alternatives(nodes)))


def _matched(nodes: _Nodes) -> Text:
    leading, trailing = ([*takewhile(_is_a_test, each)] for each in (nodes, nodes[::-1]))
    plain = _without_ends(nodes)
    if _START not in leading:
        return Text(sample=HOLE + _shortest(plain))
    rest: _Nodes
    if _END in trailing:
        rest = ()
    elif _LAST_LINE in trailing:
        rest = (_Repeat((_Character(frozenset("\n")),), 0, 1),)
    else:
        rest = (_ANYTHING,)
    whole = _outline(nodes + rest)
    lacks = {*_EVERY - whole.inside, *(each * 2 for each in _DOUBLED - whole.doubled)}
    lacks |= {"." + END} if "." not in whole.last else set()
    lacks |= set() if whole.may_be_empty else {START + END}
    reached = _EVERY if rest == (_ANYTHING,) else _outline(nodes).inside
    if "\n" in whole.inside - reached:
        lacks.add(Trait.INNER_LINE_BREAK)
    prefix, count = _prefix(nodes)
    lacks.update(START + prefix + each for each in _EVERY - _outline(nodes[count:] + rest).first)
    for at, node in enumerate(nodes[:count]):
        if isinstance(node, _Barred):
            lacks |= _barred(node.body, _prefix(nodes[:at])[0], reached)
    sample = _shortest(plain) + HOLE if rest == (_ANYTHING,) else _with_hole(plain)
    return Text(frozenset(lacks), starts=frozenset({prefix} - {""}), sample=sample)


def _without_ends(nodes: _Nodes) -> _Nodes:
    rest = [*dropwhile(lambda node: node == _START, nodes)]
    return tuple(dropwhile(lambda node: node in (_END, _LAST_LINE), reversed(rest)))[::-1]


def _is_a_test(node: _Node) -> bool:
    return isinstance(node, _Anchor | _Barred)


def _prefix(nodes: _Nodes) -> tuple[str, int]:
    """The text that every match starts with, and how many nodes it takes."""
    prefix = ""
    for at, node in enumerate(nodes):
        if isinstance(node, _Character) and node.literal:
            prefix += node.literal
        elif prefix.endswith("//") and _is_subdomain(node, nodes[at + 1 :]):
            prefix += "a"
        elif not _is_a_test(node):
            return prefix, at
    return prefix, len(nodes)


def _is_subdomain(node: _Node, later: _Nodes) -> bool:
    """Whether it is labels before a fixed domain. One label then stands for all."""
    is_label = not _is_a_test(node) and _outline((node,)).inside <= {*WORD, ".", "-"}
    return is_label and bool(re.match(r"\.[\w-]+\.\w", _prefix(later)[0]))


def _barred(body: _Nodes, prefix: str, reached: frozenset[str]) -> set[str]:
    """What a lookahead after `prefix` rules out: at that point, or after `.*` anywhere."""
    found = {START + prefix + each for each in _sufficient(body)}
    match body:
        case [_Repeat([_Character(skipped)], 0, _parser.MAXREPEAT), *rest] if skipped >= reached:
            found.update(each for each in _sufficient(tuple(rest)) if each[0] not in prefix)
    return found


@lru_cache(maxsize=512)
def _sufficient(nodes: _Nodes) -> frozenset[str]:
    """Substrings of which each is a match by itself."""
    matches = (each.replace(START * 2, START) for each in _spelled(nodes))
    return frozenset(each for each in matches if each.strip(START + END))


def _spelled(nodes: _Nodes) -> set[str]:
    found = {""}
    for node in nodes:
        options = set(_spellings(node))
        if len(found) * len(options) > _MOST_SUBSTRINGS:
            return set()
        found = {start + each for start in found for each in options}
    return found


def _spellings(node: _Node) -> Iterator[str]:
    match node:
        case _Character(allowed, literal):
            yield from literal or allowed
        case _Choice(options):
            yield from (each for option in options for each in _spelled(option))
        case _Repeat(body, least) if least <= 2:
            yield from _spelled(body * least)
        case _Anchor(mark) if node != _CONDITION:
            yield mark[-1]


def _with_hole(nodes: _Nodes) -> str:
    """A short match, with a hole for any of the pattern's characters, if it has such a place."""
    inside = _outline(nodes).inside
    for at, node in enumerate(nodes):
        match node:
            case _Repeat([_Character(allowed)], 0 | 1, most) if allowed == inside:
                hole = HOLE if most >= _LONGEST_EXAMPLE else GAP
                return _shortest(nodes[:at]) + hole + _shortest(nodes[at + 1 :])
    return GAP


def _shortest(nodes: _Nodes) -> str:
    """A match. It has a gap where it is not sure to be one."""
    text = ""
    for node in nodes:
        match node:
            case _Character(allowed, literal):
                text += literal or next((each for each in _PREFERRED if each in allowed), GAP)
            case _Choice(options):
                text += _shortest(options[0])
            case _Repeat(body, least):
                text += _shortest(body) * least if least <= _LONGEST_EXAMPLE else GAP
            case _:
                text += GAP
    return text if len(text) <= _LONGEST_EXAMPLE else GAP
