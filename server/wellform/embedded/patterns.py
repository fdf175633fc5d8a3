"""What Python's regular expressions show about the text that they match."""

import re
import warnings
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache
from itertools import takewhile
from re import _compiler, _parser  # type: ignore[attr-defined]  # it has no public syntax tree
from typing import Any

from wellform.embedded.context import WORD
from wellform.embedded.text import (
    ALPHABET,
    ANY,
    END,
    HOLE,
    START,
    Text,
    Trait,
    both,
    either,
    lacking,
)

_Nodes = Sequence[tuple[Any, Any]]
_ATOMS = ("LITERAL", "NOT_LITERAL", "ANY", "IN")
_PREFERRED = "a1A" + ALPHABET[::-1]
_DOUBLED = "-./"
"""Two of these in a row mean something: a comment, the folder above, a host."""
_DEEPEST = 8
_LONGEST = 2000


class Pattern:
    """Raises `ValueError` if it is no pattern, or is too large to read."""

    def __init__(self, source: str, flags: int = 0) -> None:
        if len(source) > _LONGEST:
            raise ValueError("the pattern is too long")
        try:
            with warnings.catch_warnings(action="ignore"):
                self._tree = _parser.parse(source, flags)
            if _depth(self._tree) > _DEEPEST:
                raise ValueError("the pattern is nested too deeply")
        except (re.error, RecursionError, OverflowError) as error:
            raise ValueError(f"not a regular expression: {error}") from None
        self._is_by_line = bool(self._tree.state.flags & re.MULTILINE) or "(?m" in source
        # A flag that a group sets is taken to hold everywhere, which only allows more.
        self._flags = self._tree.state.flags
        for op, value in _walk(self._tree):
            self._flags |= value[1] & (re.IGNORECASE | re.DOTALL) if op == "SUBPATTERN" else 0

    def matched(self, *, from_start: bool, to_end: bool) -> Text:
        """A text in which it is found. The pattern's own anchors may tie it to either end."""
        texts = (self._matched(each, from_start, to_end) for each in _alternatives(self._tree))
        result = next(texts)
        for each in texts:
            result = either(result, each)
        return result

    def not_found(self) -> Text:
        """A text in which it is found nowhere."""
        alternatives = _alternatives(self._tree)
        return lacking(part for each in alternatives for part in self._sufficient(each))

    @property
    def characters(self) -> frozenset[str]:
        """All that a match can hold."""
        return self._characters(self._tree)

    def _matched(self, nodes: _Nodes, from_start: bool, to_end: bool) -> Text:
        first, last = (str(nodes[at][1]) if nodes else "" for at in (0, -1))
        from_start |= first == "AT_BEGINNING_STRING"
        from_start |= first == "AT_BEGINNING" and not self._is_by_line
        to_end |= last == "AT_END_STRING"
        to_last_line = last == "AT_END" and not self._is_by_line and not to_end
        is_whole = from_start and (to_end or to_last_line)
        text = Text(sample=self._sample(nodes, is_whole=is_whole, from_start=from_start))
        if is_whole:
            lacks = {*ALPHABET} - self._characters(nodes)
            lacks |= {each * 2 for each in _DOUBLED if 2 not in self._runs(nodes, each, {0})}
            if to_last_line and "\n" in lacks:
                lacks = lacks - {"\n"} | {Trait.INNER_LINE_BREAK}
            text = both(text, lacking(lacks))
        return both(text, self._start(nodes, is_whole=is_whole)) if from_start else text

    def _start(self, nodes: _Nodes, *, is_whole: bool) -> Text:
        rest, lacks = [node for node in nodes if str(node[0]) != "AT"], set[str]()
        for op, value in nodes:
            if str(op) == "ASSERT_NOT" and value[0] > 0:
                lacks.update(*map(self._barred, _alternatives(value[1])))
            elif str(op) != "AT":
                break
        rest, prefix = [node for node in rest if not str(node[0]).startswith("ASSERT")], ""
        while rest and (str(rest[0][0]) == "LITERAL" or self._is_subdomain(prefix, rest)):
            prefix += self._shortest([rest.pop(0)]) or "a"
        first, may_be_empty = self._first(rest)
        if is_whole or not may_be_empty:
            lacks.update(START + prefix + each for each in {*ALPHABET} - first)
        if prefix and (at := len(nodes) - len(rest) - 1) and str(nodes[at][0]) == "ASSERT_NOT":
            later = (part for each in _alternatives(nodes[at][1][1]) for part in self._barred(each))
            lacks.update(part.replace(START, START + prefix) for part in later if START in part)
        return Text(frozenset(lacks), starts=frozenset({prefix} - {""}))

    def _is_subdomain(self, prefix: str, rest: _Nodes) -> bool:
        """Whether any labels come next, before a fixed domain. One of them will do for all."""
        literals = takewhile(lambda node: str(node[0]) == "LITERAL", rest[1:])
        domain = "".join(chr(code) for _, code in literals)
        is_label = prefix.endswith("//") and self._characters(rest[:1]) <= {*WORD, ".", "-"}
        return is_label and bool(re.match(r"\.[\w-]+\.\w", domain))

    def _barred(self, nodes: _Nodes) -> set[str]:
        """What a look ahead rules out: at that point, or after `.*` anywhere."""
        op, value = next(iter(nodes), (None, None))
        if value and str(op) == "MAX_REPEAT" and value[:2] == (0, _parser.MAXREPEAT):
            reaches_all = self._characters(nodes[:1]) >= self.characters
            is_any = reaches_all or str(value[2][0][0]) == "ANY"
            return self._sufficient(nodes[1:]) if is_any else set()
        return {START + each.lstrip(START) for each in self._sufficient(nodes)}

    def _first(self, nodes: _Nodes) -> tuple[set[str], bool]:
        """The characters that a match can start with, and whether it may be empty."""
        found = set[str]()
        for node in nodes:
            op, value = str(node[0]), node[1]
            if op in _ATOMS:
                return found | self._characters([node]), False
            if op.startswith("GROUPREF"):
                return {*ALPHABET}, True
            inner = [self._first(each) for each in _children(op, value)]
            found.update(*(characters for characters, _ in inner))
            is_optional = op.endswith("REPEAT") and not value[0]
            if inner and not is_optional and not any(may_be_empty for _, may_be_empty in inner):
                return found, False
        return found, True

    def _runs(self, nodes: _Nodes, character: str, before: set[int]) -> set[int]:
        """How many of `character` a match can end in. Once there are two, that stays."""
        for node in nodes:
            op, value = str(node[0]), node[1]
            if op in _ATOMS or op.startswith("GROUPREF"):
                is_possible = character in self._characters([node])
                more = {min(each + 1, 2) for each in before if is_possible}
                before = (before & {2}) | more | ({0} if op in _ATOMS else {0, 2})
            elif children := _children(op, value):
                is_repeat = op.endswith("REPEAT")
                after = set().union(*(self._runs(each, character, before) for each in children))
                if is_repeat and value[1] > 1:
                    after |= self._runs(children[0], character, after)
                before = after | before if is_repeat and not value[0] else after
        return before

    def _characters(self, nodes: _Nodes) -> frozenset[str]:
        found = set[str]()
        for op, value in _walk(nodes):
            if op in _ATOMS:
                found |= _atom(op, tuple(value) if op == "IN" else value, self._flags)
            elif op.startswith("GROUPREF"):
                return frozenset(ALPHABET)
        return frozenset(found)

    def _sufficient(self, nodes: _Nodes) -> set[str]:
        """Substrings of which each is a match by itself."""
        start = START if nodes and str(nodes[0][1]).startswith("AT_BEGINNING") else ""
        end = END if nodes and str(nodes[-1][1]).startswith("AT_END") else ""
        nodes = nodes[len(start) : len(nodes) - len(end)]
        if len(nodes) == 1 and str(nodes[0][0]).endswith("REPEAT") and nodes[0][1][0] == 1:
            nodes = nodes[0][1][2]
        if all(str(op) == "LITERAL" for op, _ in nodes):
            return {start + "".join(chr(code) for _, code in nodes) + end} if nodes else set()
        is_exact = self._flags == self._tree.state.flags
        is_class = is_exact and len(nodes) == 1 and str(nodes[0][0]) in _ATOMS
        return {start + each + end for each in self._characters(nodes)} if is_class else set()

    def _sample(self, nodes: _Nodes, *, is_whole: bool, from_start: bool) -> str:
        """A short match, with a hole where it takes more than a word, or else outside it."""
        parts = [self._shortest([node]) for node in nodes]
        if not is_whole:
            return "".join([*parts, HOLE] if from_start else [HOLE, *parts])
        is_literal = [str(op) in ("LITERAL", "AT") for op, _ in nodes]
        widths = [len(self._characters([node]) - {*WORD}) for node in nodes]
        at = max(range(len(nodes)), key=lambda at: (not is_literal[at], widths[at]), default=0)
        parts[at : at + 1] = [HOLE]
        return "".join(parts[is_literal.index(False) if False in is_literal else 0 :])

    def _shortest(self, nodes: _Nodes) -> str:
        text = ""
        for node in nodes:
            op, value = str(node[0]), node[1]
            if op in _ATOMS:
                allowed = self._characters([node])
                text += next((each for each in _PREFERRED if each in allowed), "")
            elif children := _children(op, value):
                count = min(value[0], 8) if op.endswith("REPEAT") else 1
                text += (self._shortest(children[0]) * count)[:40]
        return text


@lru_cache(maxsize=512)
def parsed(source: str, flags: int = 0) -> Pattern | None:
    try:
        return Pattern(source, flags)
    except ValueError:
        return None


@lru_cache(maxsize=512)
def matching(source: str, flags: int = 0, *, from_start: bool = True, to_end: bool = True) -> Text:
    pattern = parsed(source, flags)
    return pattern.matched(from_start=from_start, to_end=to_end) if pattern else ANY


@lru_cache(maxsize=1024)
def _atom(op: str, value: Hashable, flags: int) -> frozenset[str]:
    tree = _parser.SubPattern(_parser.State(), [(getattr(_parser, op), value)])
    return frozenset(_compiler.compile(tree, flags).findall(ALPHABET))


def _children(op: str, value: Any) -> list[_Nodes]:
    """The parts that consume text, so not those that look ahead or behind."""
    if op == "BRANCH":
        return list(value[1])
    if op == "ATOMIC_GROUP":
        return [value]
    return [value[-1]] if op == "SUBPATTERN" or op.endswith("REPEAT") else []


def _depth(nodes: _Nodes) -> int:
    inner = (child for op, value in nodes for child in _children(str(op), value))
    return max(map(_depth, inner), default=0) + 1


def _walk(nodes: _Nodes) -> Iterator[tuple[str, Any]]:
    for op, value in nodes:
        yield str(op), value
        for child in _children(str(op), value):
            yield from _walk(child)


def _alternatives(nodes: _Nodes, most: int = 16) -> list[_Nodes]:
    """Spell out groups, choices and optional characters, as far as that gives few sequences."""
    found: list[_Nodes] = [[]]
    for node in nodes:
        op, value = str(node[0]), node[1]
        choices = _children(op, value) if op in ("BRANCH", "SUBPATTERN") else []
        if op == "MAX_REPEAT" and value[:2] == (0, 1):
            choices = [[], value[2]]
        options = [each for choice in choices for each in _alternatives(choice, most)]
        if not options or len(found) * len(options) > most:
            options = [[node]]
        found = [[*start, *option] for start in found for option in options]
    return found
