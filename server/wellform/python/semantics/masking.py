"""Hides the secrets in source text, which may be broken or cut off anywhere."""

import re
from collections.abc import Iterator, Set
from dataclasses import dataclass, field
from functools import cache

from wellform.core.protocols import MASK
from wellform.python import secrets
from wellform.python.library_models.loading import bundled
from wellform.python.library_models.rows import MisuseRow
from wellform.python.library_models.weaknesses import WEAKNESSES
from wellform.python.syntax.lexer import LEXEME

_WORD = re.compile(r"\w+")
_CALLEE = re.compile(r"(?<!\w)(\w+\.)?(\w+)$")
_REACH = 100
"""How many characters before a bracket or a string are searched for a name."""
_AFTER_COMMA = re.compile(r"\s*,\s*[a-zA-Z]{0,2}")
_ARGUMENT = re.compile(r"(?<![\w.])(?:\w+\.)*(\w+)\s*(?=[,)]|$)")
_TARGET = re.compile(r"\s*(?:\w+\.)*(\w+)\s*(?::[^=]*)?=")
_ALIAS = re.compile(r"(?<!\w)(\w+) as (\w+)")
_NUMBER = re.compile(r"(?<![\w.])\d{4,}\b")
_KEY_ENDS = re.compile(r"\s*[]:]")
_LABEL = re.compile(r"""([\w-]+)["']?\]?\s*(?::\s*\w+\s*=|[=!]=|[=:])\s*[rbuf]*$""")
_LONGEST_LINE = 10_000


@dataclass
class _Statement:
    pieces: list[str] = field(default_factory=list)
    """Its code and its literals in turn. A literal is a string or a comment."""
    suspects: set[int] = field(default_factory=set)
    """The indexes of the literals that may be secrets, by their looks or by what precedes them."""
    handles_a_secret: bool = False
    """Any of its literals may be one, and so may a variable that it passes on."""

    @property
    def code(self) -> str:
        return " ".join(self.pieces[::2])


@dataclass
class _Bracket:
    callee: str
    strings: int = 0


def without_secrets(text: str) -> str:
    """Mask each string, comment and long number that may be a secret.

    That masks far more than secrets, which only costs a suggestion.
    """
    return _masked(text, is_quoted=False)


def starred(line: str, *, has_secret: bool) -> str:
    """A line for a report, with stars over the strings that plainly are secrets.

    With `has_secret`, a finding says that one is there, so that only the keys are left.
    """

    def shown(lexeme: re.Match[str]) -> str:
        literal, start = lexeme[0], lexeme.start()
        before = line[max(start - _REACH, 0) : start]
        label, is_word = _LABEL.search(before), " " not in literal
        is_named = (label and secrets.naming(label[1])) or (
            is_word and (secrets.mentions_a_password(before) or secrets.logs_in(before))
        )
        is_key = _KEY_ENDS.match(line, lexeme.end()) and secrets.naming(literal[1:-1])
        if lexeme["string"] and (is_named or has_secret) and not is_key:
            return re.sub(r"""[^'"]""", "*", literal)
        return secrets.starred(literal)

    return LEXEME.sub(shown, line[:_LONGEST_LINE]) + line[_LONGEST_LINE:]


def _masked(text: str, *, is_quoted: bool) -> str:
    """`is_quoted` text is the inside of a literal, which may be an example or disabled code."""
    clients = _clients()
    clients |= {new for old, new in _ALIAS.findall(text) if old in clients}
    statements = list(_statements(text, clients, is_quoted))
    holders = {n for s in statements if s.handles_a_secret for n in _ARGUMENT.findall(s.code)}
    for statement in statements:
        pieces, target = statement.pieces, _TARGET.match(statement.pieces[0])
        if statement.handles_a_secret or (target and target[1] in holders):
            statement.suspects.update(range(1, len(pieces), 2))
            pieces[::2] = [_NUMBER.sub(MASK, code) for code in pieces[::2]]
        for index in statement.suspects:
            pieces[index] = pieces[index][0] + MASK
    return "".join(piece for each in statements for piece in each.pieces)


def _statements(text: str, clients: Set[str], is_quoted: bool) -> Iterator[_Statement]:
    statement, brackets, done, code_start = _Statement(), list[_Bracket](), 0, 0
    follows_word = returns_secret = False
    for lexeme in LEXEME.finditer(text + "\n"):
        code, literal, done = text[done : lexeme.start()], lexeme[0], lexeme.end()
        is_named = secrets.mentions_a_secret(code) or "connect" in code.lower()
        returns_secret = is_named if "def " in code else returns_secret
        follows_word |= is_named or (returns_secret and "return" in code)
        statement.handles_a_secret |= is_named and any(map(secrets.naming, _WORD.findall(code)))
        if lexeme["string"] or lexeme["comment"]:
            before = statement.pieces[-1] if statement.pieces else ""
            literal = text[lexeme.start() : done]
            statement.pieces += text[code_start : lexeme.start()], literal
            code_start, is_named = done, secrets.mentions_a_secret(literal)
            statement.handles_a_secret |= secrets.is_part_of_a_login(literal)
            if (
                follows_word
                or (is_named and (lexeme["comment"] or lexeme["long"]))
                or secrets.may_hold_a_secret(literal)
                or (brackets and _may_be_a_password(brackets[-1], code, before))
                or (not is_quoted and _quotes_a_secret(literal))
            ):
                statement.suspects.add(len(statement.pieces) - 1)
            follows_word |= is_named
            if brackets and lexeme["string"]:
                brackets[-1].strings += 1
        elif lexeme["opener"]:
            called = _CALLEE.search(code[-_REACH:]) if literal == "(" else None
            brackets.append(_Bracket(called[2] if called else ""))
            statement.handles_a_secret |= bool(called and {called[0], called[2]} & clients)
        elif lexeme["closer"]:
            del brackets[-1:]
        elif lexeme["newline"] and not brackets:
            statement.pieces.append(text[code_start:done])
            yield statement
            statement, code_start, follows_word = _Statement(), done, False
    statement.pieces.append(text[code_start:])
    yield statement


def _may_be_a_password(bracket: _Bracket, code: str, previous: str) -> bool:
    """Whether a string, given by position, stands where a login's password would.

    That is after a user's name, after a call's first two strings or after a class's first argument.
    `code` stands between it and the `previous` literal or the bracket.
    """
    arguments, comma, rest = code.rpartition(",")
    if not _AFTER_COMMA.fullmatch(comma + rest):
        return False
    preceding = arguments.rpartition(",")[2].strip() or previous
    is_late = bracket.callee[:1].isupper() or (bracket.callee and bracket.strings >= 2)
    return bool(is_late) or secrets.mentions_a_user(preceding)


def _quotes_a_secret(literal: str) -> bool:
    inside = literal.strip(literal[0])
    return bool(re.search("['\"]", inside)) and _masked(inside, is_quoted=True) != inside


@cache
def _clients() -> frozenset[str]:
    """How the calls that take a password or a key end, as in `FTP`, `login` and `jwt.encode`."""
    found = set()
    for row in bundled().every(MisuseRow):
        for name in row.names if secrets.CWES.intersection(WEAKNESSES[row.kind].cwe) else ():
            owner, last = name.removesuffix("()").split(".")[-2:]
            is_telling = not (owner.isidentifier() and last.isalpha() and last.islower())
            found.add(last if is_telling else f"{owner}.{last}")
    return frozenset(found)
