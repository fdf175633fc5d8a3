"""Patterns that blow up, against the steps of a plain backtracking matcher."""

import re

import pytest

from wellform.embedded.backtracking import slow_text
from wellform.embedded.patterns import Character, Choice, Pattern, Repeat

SLOW = [
    r"(a+)+$",
    r"(a*)*b",
    r"^(\w+\s?)*$",
    r"(a|aa)+$",
    r"(ab|a|b)*c",
    r'"(\\.|[^"])*"',
    r"^(\d{1,3})+$",
    r"x=\s*(.*?)\s*;",
    r"^([a-z0-9]+[._-]?)+@example\.com$",
]
QUICK = [
    r"(a+)+",
    r"(a+b)+$",
    r"\w+( \w+)*$",
    r"(\w++ ?)+$",
    r"(?>(a+)+)b",
    r"(\b\w+\b ?)+$",
    r"(\d{3})+$",
    r"(\w|\d)+$",
    r"[^@]+@[^@]+\.[^@]+$",
    r'"(\\.|[^"\\])*"',
    r"^([a-z]([a-z-]{0,61}[a-z])?\.)+[a-z]{2,}$",
    r"(((){999}){999}){999}",
]


def attempts(nodes, text):
    """How many characters are tried on all the ways through the pattern."""
    count = 0

    def ends(nodes, at):
        nonlocal count
        match nodes:
            case []:
                yield at
            case [Character(allowed), *rest]:
                count += 1
                yield from ends(rest, at + 1) if text[at : at + 1] in allowed else ()
            case [Choice(options), *rest]:
                yield from (end for each in options for end in ends([*each, *rest], at))
            case [Repeat(body, least, most), *rest]:
                for middle in (each for each in ends(body, at) if each > at) if most else ():
                    yield from ends([Repeat(body, max(least - 1, 0), most - 1), *rest], middle)
                yield from () if least else ends(rest, at)
            case [_, *rest]:
                yield from ends(rest, at)

    list(ends(nodes, 0))
    return count


@pytest.mark.parametrize("source", SLOW)
def test_the_text_fails_after_ever_more_attempts(source):
    start, pump, end, _ = slow_text(pattern := Pattern(source), to_end=False)
    short, long = (start + pump * (size // len(pump)) + end for size in (6, 12))
    assert not re.match(source, long)
    assert attempts(pattern.nodes, long) > 4 * attempts(pattern.nodes, short)


@pytest.mark.parametrize("source", QUICK)
def test_a_pattern_that_is_at_most_quadratic_has_none(source):
    assert slow_text(Pattern(source), to_end=False) is None


def test_a_whole_match_can_fail_where_a_partial_one_cannot():
    assert slow_text(Pattern("(a+)+"), to_end=True)


@pytest.mark.parametrize(
    ("source", "is_exponential"),
    [(r"(a|aa)+$", True), (r"\s*(.*?)\s*;(a+)+$", True), (r"x=\s*(.*?)\s*;", False)],
)
def test_exponential_time_is_told_from_cubic(source, is_exponential):
    assert slow_text(Pattern(source), to_end=False).is_exponential is is_exponential
