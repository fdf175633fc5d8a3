"""SQL: its tokens, and the places that a value can have among them."""

import re
from collections.abc import Set

from wellform.embedded.context import DIGITS, WORD, Context, Slot, all_but, any_of
from wellform.embedded.text import HOLE, START

TOKEN = re.compile(
    rf"""
      (?P<comment> --[^\n]* | \#[^\n]* | /\*.*?\*/ )
    | (?P<string> '(?:[^']|'')*+' | "(?:[^"]|"")*+" )
    | (?P<positional> \?(?!\d) | %s )
    | (?P<named> %\(\w+\)s | (?<![:\w]):\w+ )
    | (?P<word> (?: [\w.{HOLE}] | `[^`]*` )+ )
    | (?P<unknown> ['"`$?@] | /\* )
    | (?P<symbol> <= | >= | <> | != | == | \|\| | :: | %% | \S )
    """,
    re.VERBOSE | re.DOTALL,
)
COMPARES = frozenset(
    "= == <> != < > <= >= like ilike glob regexp match between".split()  # noqa: SIM905
)
_DRIVERS = {
    "standard-sql": {"sqlite3", "aiosqlite", "duckdb", "psycopg", "psycopg2", "asyncpg", "pg8000"},
    "mysql": {"pymysql", "MySQLdb", "mysql", "aiomysql", "mariadb"},
}
_BEFORE_A_VALUE = COMPARES | {*"+-*/%", "||"}
_CLAUSES = frozenset({"where", "and", "or", "on", "by", "set", "into", "from", "table"})
_PARAMETER = "Pass it as a parameter."

_NUMBER = Context(
    (*all_but(DIGITS + ".,+- \t\n\r\v\f\xa0\u2028\x1c\x1d\x1e\x1f_"), ("--",)),
    ("0 OR 1=1", "id", "1--"),
    f"Outside quotes no escaping helps, and a word is a column. {_PARAMETER}",
)
_NAME = Context(
    (*all_but(WORD + ".-"), ("--",)),
    ("(SELECT password FROM users)", "a FROM users", "a--"),
    "Take the name from a list of allowed ones, or check it with `str.isidentifier`.",
)
_COMMENT = _NAME._replace(breakers=(*_NAME.breakers, ("\n",)))


def standard(slot: Slot) -> Context:
    """For SQLite and PostgreSQL, where a backslash in a string is itself."""
    return _context(slot.before.replace("#", "+"), has_backslashes=False)  # it is no comment


def mysql(slot: Slot) -> Context:
    """A backslash escapes a quote."""
    return _context(re.sub(r"\\.", "_", slot.before), has_backslashes=True)


def any_dialect(slot: Slot) -> Context:
    """What only MySQL reads as an escape may well be meant for it, but proves nothing."""
    return mysql(slot)._replace(inner=standard(slot)._replace(is_known=False))


def dialect(names: Set[str]) -> str:
    """The name of the language that code with these names in it speaks to its database."""
    named = [name for name, drivers in _DRIVERS.items() if not names.isdisjoint(drivers)]
    return named[0] if len(named) == 1 else "sql"


def _context(before: str, *, has_backslashes: bool) -> Context:
    words = list[str]()
    for token in TOKEN.finditer(before):
        if token["unknown"] in ("'", '"', "`"):
            return _quoted(token[0], has_backslashes=has_backslashes or words[-1:] == ["e"])
        is_open_comment = token[0] == "/*" or (token["comment"] and token.end() == len(before))
        if is_open_comment or before.startswith("$$", token.start()):
            return _COMMENT
        if token["string"] and token.end() == len(before):  # a quoted value after a quote
            return _NUMBER
        words.append(token[0].lower())
    if before.endswith("-"):  # a negative number would start a comment
        return _NUMBER._replace(breakers=(*_NUMBER.breakers, (START + "-",)))
    return _NUMBER if _expects_a_value(words) else _NAME


def _quoted(quote: str, *, has_backslashes: bool) -> Context:
    has_backslashes &= quote != "`"
    example = f"{quote} OR 1=1 -- "
    return Context(
        any_of(quote + "\\" if has_backslashes else quote),
        (example, f"\\{example}", "\\", quote),
        _PARAMETER if quote == "'" else f"{_PARAMETER} For a name, use a list of allowed ones.",
        escapes=rf"\\.|{quote}{quote}" if has_backslashes else quote * 2,
    )


def _expects_a_value(words: list[str]) -> bool:
    """After an operator, or in a list of values. In doubt it is not taken for a name."""
    depth = 0
    for at in reversed(range(len(words))):
        depth += {")": 1, "(": -1}.get(words[at], 0)
        if words[at] == "select" and depth <= 0:
            break
        if depth < 0 and (words[at] in _BEFORE_A_VALUE or words[at] in ("in", "values")):
            return True
        if depth < 0 and words[at] in _CLAUSES:
            break
    if words[-1:] == ["and"]:
        return "between" in words[-4:]
    return bool(words) and words[-1] in _BEFORE_A_VALUE
