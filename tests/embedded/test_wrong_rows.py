"""The oracles catch rows that clear a whole kind of danger, as those of an earlier release did."""

import pytest
from crossing import cross
from test_oracle_html import pages  # noqa: F401
from test_oracle_shell import shell  # noqa: F401
from test_oracle_sql import sqlite  # noqa: F401

_QUOTE_NAME = """\
from django.db.backends.sqlite3.base import DatabaseOperations
t = DatabaseOperations(None).quote_name(t)"""


@pytest.mark.parametrize(
    ("oracle", "guard", "row"),
    [
        ("sqlite", _QUOTE_NAME, "{sanitizer: '*.quote_name()', kind: sql}"),
        (
            "sqlite",
            "t = converters.escape_string(t)",
            "{sanitizer: '*.escape_string()', kind: sql}",
        ),
        ("pages", "t = bleach.clean(t)", "{sanitizer: bleach.clean(), kind: html}"),
        ("shell", "t = shlex.quote(t)", "{sanitizer: shlex.quote(), kind: command}"),
        (
            "shell",
            "ipaddress.ip_address(t)",
            "{guard: ipaddress.ip_address(), kind: injections, raises: true}",
        ),
    ],
    ids=["quote_name", "escape_string", "bleach.clean", "shlex.quote", "ip_address"],
)
def test_a_wrong_row_is_caught(oracle, guard, row, request, tmp_path):
    language = request.getfixturevalue(oracle)
    language = language._replace(guards=[guard], contexts=language.contexts[:8])
    (rows := tmp_path / "rows.yaml").write_text(f"- {row}")
    assert not cross(language).broken
    assert cross(language, **{"library-models": [str(rows)]}).broken
