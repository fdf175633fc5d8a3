"""The comment above a cursor, read as a request for code."""

import ast
import re
from collections.abc import Set
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Self

from wellform.core.candidates import Candidate
from wellform.core.comment_requests import Intent
from wellform.core.text import Edit, indent_of, line_end, line_start
from wellform.python.cursor.imperatives import opens_with_a_verb
from wellform.python.cursor.place import Place
from wellform.python.semantics.scopes import Scopes, undefined_names
from wellform.python.syntax.grammar import parse, parses
from wellform.python.syntax.indentation import moved

_MAX_LINES = 3
_DIRECTIVE = re.compile(
    r"!|-\*-|%%|(?:coding|type|noqa|nosec|fmt|ruff|pylint|pragma|mypy|isort)\b[:=]"
)
_MARKER = re.compile(r"\A(?:TODO|FIXME)\b:?\s*")
_NOTE = re.compile(
    r"(?:TODO|FIXME|XXX|HACK|BUG|NOTE|NB|WARNING)\b|©|SPDX-"
    r"|(?i:todo|fixme|copyright|\(c\)|licen[cs]ed?|all rights|authors?|note(?=:))(?!\w)"
)
_QUOTED_OR_NAME = re.compile(
    r"""`[^`]*` | (?<!\w)(['"]).*?\1(?!\w) | (?<![\w.'])(?P<name>[^\W\d]\w*)(?:\.[^\W\d]\w*)*""",
    re.VERBOSE,
)
_NOT_ENGLISH = re.compile(r"\w*_\w*|[a-z]+[A-Z][a-z]\w*")
_AFTER_A_VARIABLE = re.compile(
    r"\W*\Z|\s*[^\w\s`'\"]|\s+(?:and|as|by|from|in|into|is|or|to|with)\b"
)
_AWAITS_VALUE = re.compile(r"(?:return|yield|[\w.,\[\] ]+=)\s*")
_LIBRARIES = {"np": "numpy", "pd": "pandas", "plt": "matplotlib.pyplot"}


@dataclass(frozen=True)
class Comment:
    place: Place
    intent: Intent
    is_instruction: bool = True
    more_prose = r"\s*#"

    @classmethod
    def at(cls, place: Place) -> Self | None:
        """Read the comment just above as a request, if it is a sentence and the line is free."""
        around = place.around
        if around.tail.strip() or "\n" in around.typed or place.in_prose:
            return None
        texts = [text for text in _comments_above(place) if not _DIRECTIVE.match(text)]
        sentence = _MARKER.sub("", " ".join(texts))
        if len(texts) > _MAX_LINES or not _is_sentence(sentence):
            return None
        depth = len(indent_of(around.typed))
        blocks = (line.keyword for line in around.chain if line.is_header and line.depth < depth)
        # Not the imports: in "the current time" or "a random item" the word is seldom the module.
        names = Scopes(parse(place.original.text)).variables_around(place.lines_of("").start, depth)
        return cls(
            place, Intent(quoted(sentence, names), tuple(blocks)), opens_with_a_verb(texts[0])
        )

    def fitted(self, candidate: Candidate) -> Candidate | None:
        typed, code = self.place.around.typed, candidate.text
        block = moved(code, indent_of(typed))
        if _AWAITS_VALUE.fullmatch(typed.lstrip()) and (value := _value(code)):
            block = typed + value if typed.endswith(" ") else f"{typed} {value}"
        if not block.startswith(typed):
            return None
        return replace(candidate, text=block[len(typed) :], imports=self._imports(code))

    def wants(self, library: str) -> bool:
        return library in self.intent.sentence.lower()

    def _imports(self, code: str) -> tuple[str, ...]:
        """Import the libraries that `code` uses by their usual aliases, as the models do."""
        return tuple(
            f"import {module} as {alias}"
            for alias, module in _LIBRARIES.items()
            if re.search(rf"(?<![\w.]){alias}\.", code)
            and self.wants(module.partition(".")[0])
            and alias in undefined_names(f"{self.place.original.text}\n{alias}")
        )


def is_under_note(place: Place) -> bool:
    return place.around.blank and any(map(_NOTE.match, _comments_above(place)))


def _comments_above(place: Place) -> list[str]:
    around = place.around
    gap = place.before[around.above[-1].end if around.above else 0 : around.start]
    lines = gap.split("\n")[:-1]
    if around.above:
        lines = lines[1:]  # the first is the end of the statement above
    comments = list(takewhile(_is_comment, reversed(lines)))[::-1]
    return [line.strip().lstrip("#").strip() for line in comments]


def quoted(sentence: str, names: Set[str]) -> str:
    """Put backticks around `names`, and words that can only be names: people don't type them."""

    def marked(match: re.Match[str]) -> str:
        name = match["name"]
        is_verb = match.start() == 0 and match[0] == name
        is_article = name == "a" and not _AFTER_A_VARIABLE.match(sentence, match.end())
        is_variable = name in names and not (is_verb or is_article)
        is_code = name and (is_variable or _NOT_ENGLISH.fullmatch(name))
        return f"`{match[0]}`" if is_code else match[0]

    return _QUOTED_OR_NAME.sub(marked, sentence)


def line_below(text: str, offset: int) -> Edit | None:
    """Opens a line under the run of comment lines that `offset` is in."""
    opening, start = None, line_start(text, offset)
    while _is_comment(line := text[start : (end := line_end(text, start))]):
        opening, start = Edit(end, end, "\n" + indent_of(line)), end + 1
    return opening


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith("#")


def _is_sentence(text: str) -> bool:
    """Whether `text` is prose: not a row of dashes, a one-word heading or commented-out code."""
    is_code = re.search(r"[=(]|\A(?:import|from|return) ", text) and parses(text.removesuffix(":"))
    return len(re.findall(r"\w+", text)) > 1 and not is_code


def _value(code: str) -> str | None:
    """Extract a statement's value from its assignment, `return` or `print`."""
    match parses(code) and parse(code).body:
        case [ast.Expr(ast.Call(ast.Name("print"), [value], []))]:
            return ast.unparse(value)
        case [ast.Expr(value) | ast.Assign([ast.Name()], value) | ast.Return(ast.expr() as value)]:
            return ast.unparse(value)
    return None
