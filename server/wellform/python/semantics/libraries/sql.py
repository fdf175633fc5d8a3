"""Which holes in an SQL statement are values, which could be bound, and which are names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal

from wellform.embedded.sql import COMPARES, TOKEN
from wellform.embedded.text import HOLE
from wellform.python.semantics.source import UnsureError

_BINDS_PARAMETERS = frozenset({"select", "insert", "update", "delete", "replace", "with"})
_COMPUTES = frozenset({"+", "-", "||", "when", "then", "else"})
_COUNTS = frozenset({"limit", "offset"})
_ARITHMETIC = frozenset("+-*/")
_CLAUSES = _COUNTS | {"select", "where", "group", "having", "order"}
_FIXES_THE_TYPE = frozenset({"values", ",", "in", "lower", "upper", "md5", "to_date"})
"""What may stand before a parenthesis: rows, lists, and functions that take text."""
_BEFORE_A_TABLE = frozenset({"into", "table", "from", "join", "with", "as", "recursive"})
_BEFORE_A_NAME = frozenset({"from", "join", "into", "update", "table", "exists", "by", "select"})
_PREFIXES = frozenset({"b", "e", "n", "x", "&"})
_BEFORE_COLUMNS = frozenset({"conflict", "using", "set", "on", "by", "select", "distinct", "match"})


@dataclass(frozen=True)
class BoundValue:
    """A string or a bare word that holds a hole, in a place where SQL expects a value."""

    start: int
    end: int
    quote: str
    content: str
    is_count: bool
    """It follows LIMIT or OFFSET."""
    may_be_list: bool
    """It could stand for several values."""
    is_inferred: bool
    """PostgreSQL reads a parameter here as it would the literal, and can infer its type."""
    follows_in: bool
    """It is all of the list after IN."""
    lacks_brackets: bool
    names_a_column: bool
    is_sought: bool
    """Rows are chosen by being equal to it, so that NULL finds as few as a word that none has."""


@dataclass(frozen=True)
class Fragment:
    """A word that holds a hole, in a place where SQL expects no value."""

    start: int
    end: int
    kind: Literal["name", "ordering", "direction", "clause"]
    """An ordering is a column of ORDER BY that may bring its own direction."""


class Statement:
    def __init__(self, text: str, *, binds_anywhere: bool = False, start: str = "") -> None:
        """Raises `UnsureError` unless `text` is one statement of a kind that takes parameters.

        With `binds_anywhere`, the driver pastes the values in, so that any string can be one.
        `start` has the words that a library puts before a clause.
        """
        tokens = list(TOKEN.finditer(text))
        self._binds_anywhere = binds_anywhere
        self._tokens = [*TOKEN.finditer(start), *(t for t in tokens if not t["comment"])]
        self._words = [token[0].lower() for token in self._tokens]
        self._binds = not (_BINDS_PARAMETERS | {HOLE, "attach"}).isdisjoint(self._words[:1])
        if (
            ";" in self._words[:-1]
            or self._words.count("(") != self._words.count(")")
            or re.search(r"\\['\"]", text)  # dialects disagree on where such a string ends
            or any(t["unknown"] or HOLE in (t["comment"] or "") for t in tokens)
        ):
            raise UnsureError

    def placeholders(self) -> Sequence[re.Match[str]]:
        """List the existing placeholders. Each has the group `positional` or `named`."""
        return [token for token in self._tokens if token["positional"] or token["named"]]

    def values(self) -> list[BoundValue]:
        """Raises `UnsureError` if any hole is a name, a keyword or a clause instead."""
        holes = self.holes()
        values = [
            each for each in holes if isinstance(each, BoundValue) and not each.lacks_brackets
        ]
        if values != holes:
            raise UnsureError
        return values

    def holes(self) -> list[BoundValue | Fragment]:
        """Raises `UnsureError` for a string that cannot be bound."""
        places = (at for at, token in enumerate(self._tokens) if HOLE in token[0])
        return [self._value(at) or self._fragment(at) for at in places]

    def _fragment(self, at: int) -> Fragment:
        token, before, after = self._tokens[at], self._word(at - 1), self._word(at + 1)
        if token[0].startswith("'"):
            raise UnsureError
        is_listed = before in ("(", ",") and self._clause(at) in ("select", "group", "order", "")
        is_compared = after in COMPARES | {"in", "is"}
        is_sorting = self._clause(at) == "order" and token[0] == HOLE
        if is_sorting and before in ("by", ",") and after in ("", ",", ";", "limit", "offset"):
            return Fragment(*token.span(), "ordering")
        if before in _BEFORE_A_NAME or is_listed or is_compared:
            return Fragment(*token.span(), "name")
        return Fragment(*token.span(), "direction" if is_sorting else "clause")

    def _value(self, at: int) -> BoundValue | None:
        token, before = self._tokens[at], self._word(at - 1)
        quote = token[0][0] if token["string"] else ""
        content = token[0][1:-1].replace(quote * 2, quote) if quote else token[0]
        is_count = before in _COUNTS or (before == "," and self._word(at - 3) == "limit")
        is_listed = before in ("(", ",") and not is_count
        is_value = self._binds and (
            is_count
            or before in COMPARES | _COMPUTES | {"in", "attach", "database"}
            or (before == "and" and self._word(at - 3) == "between")
            or (is_listed and self._lists_values(self._opener(at)))
        )
        is_prefixed = before in _PREFIXES and self._tokens[at - 1].end() == token.start()
        is_value |= self._binds_anywhere and quote == "'" and not is_prefixed
        following = self._tokens[at + 1 : at + 2]
        is_whole = (quote or content == HOLE) and not any(
            t["string"] or t[0] == "(" or (t["word"] and t.start() == token.end() and not quote)
            for t in following
        )
        if self._chooses_an_index(at) and not self._binds_anywhere:
            raise UnsureError
        if not is_value or not is_whole or "\\" in content or self._word(at + 1).startswith("."):
            return None
        is_alone_after_in = self._words[at - 2 : at] == ["in", "("] and self._word(at + 1) == ")"
        is_loose = is_listed and not quote and not self._fills_columns(self._opener(at))
        return BoundValue(
            *token.span(),
            quote,
            content,
            is_count,
            may_be_list=is_alone_after_in or is_loose or before == "in",
            is_inferred=self._is_inferred(at),
            follows_in=is_alone_after_in or before == "in",
            lacks_brackets=before == "in",
            names_a_column=self._names_a_column(at),
            is_sought=before in ("=", "==", "like") and self._clause(at) == "where",
        )

    def _clause(self, at: int) -> str:
        return next((word for word in reversed(self._words[:at]) if word in _CLAUSES), "")

    def _names_a_column(self, at: int) -> bool:
        """A column of the result that has no alias is named by its text."""
        depths = accumulate((word == "(") - (word == ")") for word in self._words)
        outermost = [
            pair for pair, depth in zip(enumerate(self._words), depths, strict=True) if not depth
        ]
        marks = [
            w for index, w in outermost if index < at and w in _CLAUSES | {"from", "returning"}
        ]
        ends = [word for index, word in outermost if index > at and word in (",", "from", "as")]
        return marks[-1:] in (["select"], ["returning"]) and ends[:1] != ["as"]

    def _chooses_an_index(self, at: int) -> bool:
        """Between ON CONFLICT and DO, a value has to match a partial index as it is written."""
        marks = [word for word in self._words[:at] if word in ("conflict", "do")]
        return marks[-1:] == ["conflict"]

    def _is_inferred(self, at: int) -> bool:
        before, opener = self._word(at - 1), self._opener(at)
        is_argument = opener >= 0 and before in ("(", ",")
        if is_argument and self._word(opener - 1) not in _FIXES_THE_TYPE:
            return False
        # `f($1)` and `f($2)` are two expressions, which matters where rows are grouped by one.
        is_grouped = "group" in self._words or "distinct" in self._words
        return (
            _ARITHMETIC.isdisjoint({before, self._word(at + 1)})
            and self._word(at + 1) != "is"
            and (not is_grouped or self._clause(at) in ("where", "limit", "offset"))
        )

    def _word(self, at: int) -> str:
        return self._words[at] if 0 <= at < len(self._words) else ""

    def _opener(self, at: int) -> int:
        """The parenthesis that is open at a token; -1 if there is none."""
        depth = 0
        for earlier in reversed(range(at)):
            depth += (self._words[earlier] == ")") - (self._words[earlier] == "(")
            if depth < 0:
                return earlier
        return -1

    def _lists_values(self, opener: int) -> bool:
        """Whether the parenthesis holds values (after VALUES, IN or a function), not columns."""
        before = self._word(opener - 1)
        if self._word(opener + 1) in _BINDS_PARAMETERS:
            return False
        if before == "," and self._word(opener - 2) == ")":
            return self._lists_values(self._opener(opener - 2))
        is_function = (
            before.isidentifier()
            and before not in _BEFORE_COLUMNS | _BEFORE_A_TABLE | {"where", "and", "or", "not"}
            and self._word(opener - 2) not in _BEFORE_A_TABLE | {"::"}
        )
        return before in ("values", "in") or is_function

    def _fills_columns(self, opener: int) -> bool:
        """Whether a row after VALUES has an item for each column, as far as that shows."""
        if self._word(opener - 1) != "values":
            return False
        if self._word(opener - 2) != ")":
            return self._length(opener) > 1
        return self._length(opener) == self._length(self._opener(opener - 2))

    def _length(self, opener: int) -> int:
        commas = (at for at, word in enumerate(self._words) if word == ",")
        return 1 + sum(self._opener(at) == opener for at in commas)
