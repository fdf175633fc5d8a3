"""Strings, comments and brackets in text that may be broken or cut off anywhere.

`tokenize` gives up at the first error, and a buffer that is being typed is full of them.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

CLOSER_OF = {"(": ")", "[": "]", "{": "}"}
CLOSERS = frozenset(CLOSER_OF.values())

LEXEME = re.compile(
    r"""
      (?P<comment> \#[^\n]* )
    | (?P<string>
          (?P<long> '''|\"\"\" ) (?: \\.? | (?!(?P=long))[^\\] )* (?P<long_end> (?P=long) )?
        | (?P<short> ['"] ) (?: \\.? | (?!(?P=short))[^\\\n] )* (?P<short_end> (?P=short) )?
      )
    | (?P<opener> [(\[{] )
    | (?P<closer> [)\]}] )
    | (?P<joint> \\\n )
    | (?P<newline> \n )
    """,
    re.VERBOSE | re.DOTALL,
)


def open_quote(lexeme: re.Match[str]) -> str:
    """Return the closing quote that a string lexeme lacks, or an empty string."""
    if lexeme.lastgroup != "string" or lexeme["long_end"] or lexeme["short_end"]:
        return ""
    return lexeme["long"] or lexeme["short"]


@dataclass(frozen=True)
class Ending:
    """The lexical state at the end of a text."""

    line_start: int
    """Where the last logical line starts."""
    closers: str
    """The closing brackets that are still missing, innermost first."""
    quote: str
    in_comment: bool
    prose_start: int
    """Where the open string or comment starts; the end of the text if there is none."""

    @property
    def in_prose(self) -> bool:
        return self.in_comment or bool(self.quote)


def ending(text: str) -> Ending:
    line_start, closers, last = 0, "", None
    for last in LEXEME.finditer(text):
        match last.lastgroup:
            case "opener":
                closers = CLOSER_OF[last[0]] + closers
            case "closer":
                closers = closers[1:]
            case "newline" if not closers:
                line_start = last.end()
    if last and last.end() == len(text) and (open_quote(last) or last["comment"]):
        return Ending(line_start, closers, open_quote(last), bool(last["comment"]), last.start())
    return Ending(line_start, closers, "", False, len(text))


def comments(text: str) -> Iterator[re.Match[str]]:
    return (lexeme for lexeme in LEXEME.finditer(text) if lexeme["comment"])


def without_comments(text: str) -> str:
    return LEXEME.sub(lambda lexeme: "" if lexeme["comment"] else lexeme[0], text)


def outside_strings(pattern: re.Pattern[str], text: str, start: int = 0) -> list[re.Match[str]]:
    """The matches of `pattern` from `start` on that do not begin inside a string."""
    matches = list(pattern.finditer(text, start))
    if not matches:
        return []
    strings = [lexeme.span() for lexeme in LEXEME.finditer(text) if lexeme["string"]]
    return [match for match in matches if not any(a < match.start() < b for a, b in strings)]
