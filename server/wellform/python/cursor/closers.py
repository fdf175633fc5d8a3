"""The closing brackets and quotes that an editor puts after the cursor as their openers are typed.

Only the cursor's line is read, so this is quick in a file of any length.
"""

import re
from typing import NamedTuple

from wellform.python.syntax.lexer import CLOSER_OF, CLOSERS, LEXEME, open_quote

_BRACKET_OR_ESCAPE = re.compile(r"\\.|[()\[\]{}]")


class Typing(NamedTuple):
    """What typing a text does to the closers after the cursor."""

    stepped_over: int
    """How many of those that were there."""
    added: str
    """The closers of what the text leaves open, innermost first."""


def pending(before: str, after: str) -> str:
    """The rest of a line, if all that it does is close what is open before the cursor."""
    rest, expected = after.rstrip(), _spelled(_unclosed(before)[0])
    # Brackets may have been opened on a line above.
    closes_more = rest.startswith(expected) and CLOSERS.issuperset(rest[len(expected) :])
    return rest if closes_more or expected.startswith(rest) else ""


def typing(before: str, text: str) -> Typing:
    """`before` is the line up to the cursor."""
    (old, old_strays), (new, new_strays) = _unclosed(before), _unclosed(before + text)
    closed = _spelled([each for each in old if each not in new])
    added = _spelled([each for each in new if each not in old])
    return Typing(len(closed) + new_strays - old_strays, added)


def _unclosed(code: str) -> tuple[list[tuple[int, str]], int]:
    """List the offset and the closer of each open pair, and count the closers with no opener."""
    pairs, strays = list[tuple[int, str]](), 0
    for lexeme in LEXEME.finditer(code):
        if lexeme["opener"]:
            pairs.append((lexeme.start(), CLOSER_OF[lexeme[0]]))
        elif lexeme["closer"] and pairs:
            pairs.pop()
        elif lexeme["closer"]:
            strays += 1
        elif (quote := open_quote(lexeme)) and lexeme.end() == len(code):
            pairs.append((lexeme.start(), quote))
            # Editors close brackets in a string too, which the field of an f-string needs.
            for found in _BRACKET_OR_ESCAPE.finditer(code, lexeme.start()):
                if found[0] in CLOSER_OF:
                    pairs.append((found.start(), CLOSER_OF[found[0]]))
                elif found[0] == pairs[-1][1]:
                    pairs.pop()
    return pairs, strays


def _spelled(pairs: list[tuple[int, str]]) -> str:
    return "".join(closer for _, closer in reversed(pairs))
