"""On random patterns, edits and strings, a `Text` never claims to lack what the real string has."""

import random
import re
from functools import partial
from itertools import product

from wellform.embedded import patterns
from wellform.embedded import text as texts
from wellform.embedded.text import END, GAP, HOLE, START, Trait, lacking

_STRINGS = ["".join(each) for size in range(5) for each in product("aA./\n", repeat=size)]
_ATOMS = ["a", "A", "/", r"\.", ".", r"\w", r"\W", "[^a]", "[a.]", r"\s", "[^/]", r"\.\.", ".*"]
_TESTS = ["^", "$", r"\A", r"\Z", r"\b", r"\1"]
_GROUPS = ["({})", "(?:{}|{})", "(?!{})", "(?!.*{})", "(?={})", "(?>{})", "(?i:{})", "(?sm:{})"]
_COUNTS = ["", "", "", "*", "+", "?", "{2}", "{0,2}", "+?", "*+"]


def _pattern(chance, depth=2):
    def part():
        if chance.random() < 0.2:
            return chance.choice(_TESTS)
        if depth and chance.random() < 0.35:
            group = chance.choice(_GROUPS).format(*(_pattern(chance, depth - 1) for _ in "ab"))
            return group + chance.choice(["", "", "?", "+"])
        return chance.choice(_ATOMS) + chance.choice(_COUNTS)

    return "".join(part() for _ in range(chance.randint(1, 3)))


def _false_claims(text, real):
    lacks = text.flattened().lacks
    if Trait.INNER_LINE_BREAK in lacks and "\n" in real[:-1]:
        yield Trait.INNER_LINE_BREAK
    marked = START + real + END
    inside = {marked[start:end] for end in range(len(marked) + 1) for start in range(end)}
    yield from lacks & inside
    pairs = ((real.lower(), each.lower()) for each in text.starts)
    if text.starts and not any(a.startswith(b) or b.startswith(a) for a, b in pairs):
        yield text.starts


def test_what_a_pattern_shows_is_true():
    chance, claims = random.Random(0), 0
    for _ in range(500):
        source, flags = _pattern(chance), chance.choice([0, 0, 0, re.I, re.M, re.S])
        if not (pattern := patterns.parsed(source, flags)):
            continue
        strings = _STRINGS[:31] + chance.sample(_STRINGS, 60)
        for name in ("search", "match", "fullmatch"):
            method = getattr(re.compile(source, flags), name)
            passed = pattern.matched(from_start=name != "search", to_end=name == "fullmatch")
            failed = pattern.not_found(at_start=name == "match")
            claims += bool(passed.lacks)
            for real in strings:
                if found := method(real):
                    assert not [*_false_claims(passed, real)], (source, flags, name, real)
                    assert {*"".join((found[0], *found.groups("")))} <= pattern.characters
                elif name != "fullmatch":
                    assert not [*_false_claims(failed, real)], (source, flags, name, real)
            if GAP not in passed.sample and len(passed.starts) < 2:
                examples = (passed.sample.replace(HOLE, each) for each in ("a/a", "/..", "A"))
                for each in filter(passed.admits, examples):
                    assert method(each), (source, flags, name, each)
    assert claims > 500


def _edit(chance):
    """What it does to a `Text`, and to a string."""
    old, new = (chance.choice(_STRINGS[:31]) for _ in "ab")
    name, start = chance.choice(["strip", "lstrip", "rstrip"]), chance.randrange(3)
    sides = {"at_start": name != "rstrip", "at_end": name != "lstrip"}
    replace = partial(texts.replaced, old=old, new=new), lambda real: real.replace(old, new)
    strip = partial(texts.stripped, characters=old, **sides), lambda real: getattr(real, name)(old)
    letters = frozenset("aA")
    swap = partial(texts.translated, gone=letters, new=letters), str.swapcase
    cut = texts.cut, lambda real: real[start : start + 2]
    shuffle = texts.shuffled, lambda real: real[::-1]
    return chance.choice([replace, replace, replace, strip, strip, swap, cut, shuffle])


def _guarded(chance):
    """A `Text`, and strings that it allows."""
    ends = (("", ""), (START, ""), ("", END), (START, END))
    parts = [chance.choice(_STRINGS[1:31]).join(chance.choice(ends)) for _ in range(3)]
    parts += [Trait.INNER_LINE_BREAK] if chance.random() < 0.3 else []
    text = lacking(parts)._replace(starts=frozenset(chance.choice([(), (), ("/",), ("a.",)])))
    sample = chance.sample(_STRINGS, 80)
    allowed = [each for each in sample if not [*_false_claims(text, each)]]
    return text, [each for each in allowed if each.startswith((*text.starts,) or "")]


def test_what_an_edit_leaves_is_true():
    chance = random.Random(0)
    for number in range(1200):
        text, strings = _guarded(chance)
        if chance.random() < 0.2:
            other, more = _guarded(chance)
            text, strings = texts.either(text, other), strings + more
        for _ in range(3):
            abstract, concrete = _edit(chance)
            before, text = text, abstract(text)
            for old in strings:
                wrong = [*_false_claims(text, concrete(old))]
                assert not wrong, (number, before, abstract, old)
            strings = [*map(concrete, strings)]
