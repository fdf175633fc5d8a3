"""The SQL fixes on PostgreSQL and MariaDB, through each driver, before and after."""

import re
from contextlib import suppress
from typing import NamedTuple

import django
import psycopg
import psycopg2
import pymysql
import pytest
from django.conf import settings
from flask import Flask
from werkzeug.exceptions import BadRequest

import databases
from repairing import fixed, offers, run
from wellform.core.fixes import Safety

SCHEMA = [
    "CREATE TABLE users (id INTEGER, name VARCHAR(20), at TIMESTAMP)",
    "INSERT INTO users VALUES (1, 'ann', '2020-01-02'), (2, 'bob', '2021-03-04')",
]
pymysql.install_as_MySQLdb()


@pytest.fixture(scope="module")
def servers():
    with databases.postgresql() as folder, databases.mariadb() as socket:
        with psycopg.connect(host=folder, user="test", dbname="postgres") as connection:
            connection.execute(";".join(SCHEMA))
        with pymysql.connect(unix_socket=socket, autocommit=True) as connection:
            for statement in ["CREATE DATABASE test", "USE test", *SCHEMA]:
                connection.cursor().execute(statement)
        postgresql = {"HOST": folder, "USER": "test", "NAME": "postgres"}
        settings.configure(
            DATABASES={
                "default": {"ENGINE": "django.db.backends.postgresql", **postgresql},
                "maria": {"ENGINE": "django.db.backends.mysql", "HOST": socket, "NAME": "test"},
            }
        )
        django.setup()
        yield {"@PG": f"postgresql://test@/postgres?host={folder}", "@MARIA": socket}
        django.db.connections.close_all()


def cursor(start, connection):
    return f"""{start}
def find(x):
    db = {connection}  # nosec B108
    cur = db.cursor()
    cur.execute(QUERY)
    rows = [*cur.fetchall()]
    db.close()
    return rows
"""


def alchemy(url, call="db.execute(text(QUERY))"):
    return f"""from sqlalchemy import NullPool, create_engine, text
def find(x):
    with create_engine({url!r}, poolclass=NullPool).connect() as db:
        return {call}.all()
"""


def awaiting(start, body):
    return f"""import asyncio
{start}
async def ask(x):
{body}
def find(x):
    return asyncio.run(ask(x))
"""


ALCHEMY = "postgresql+{}://test@/postgres?host=@FOLDER"
DJANGO = "from django.db import connections"
ON_POSTGRESQL = {
    "psycopg2": cursor("import psycopg2", "psycopg2.connect('@PG')"),
    "psycopg": cursor("import psycopg", "psycopg.connect('@PG')"),
    "django": cursor(DJANGO, "connections['default']"),
    "sqlalchemy+psycopg2": alchemy(ALCHEMY.format("psycopg2")),
    "sqlalchemy+psycopg": alchemy(ALCHEMY.format("psycopg")),
    "sqlalchemy+psycopg, bound": alchemy(ALCHEMY.format("psycopg"), "db.execute(text(QUERY), {})"),
    "sqlalchemy+asyncpg": awaiting(
        "from sqlalchemy import NullPool, text\n"
        "from sqlalchemy.ext.asyncio import create_async_engine",
        f"    engine = create_async_engine({ALCHEMY.format('asyncpg')!r}, poolclass=NullPool)\n"
        "    async with engine.connect() as db:\n"
        "        return (await db.execute(text(QUERY))).all()",
    ),
    "asyncpg": awaiting(
        "import asyncpg",
        "    db = await asyncpg.connect('@PG')\n"
        "    rows = await db.fetch(QUERY)\n    await db.close()\n    return [*map(tuple, rows)]",
    ),
}
ON_MARIADB = {
    "pymysql": cursor("import pymysql", "pymysql.connect(unix_socket='@MARIA', database='test')"),
    "django on mariadb": cursor(DJANGO, "connections['maria']"),
    "sqlalchemy+pymysql": alchemy("mysql+pymysql://test@/test?unix_socket=@MARIA"),
}
DRIVERS = ON_POSTGRESQL | ON_MARIADB
BINDS_ON_THE_SERVER = {name for name in DRIVERS if re.search(r"asyncpg|psycopg\b", name)}


class Query(NamedTuple):
    sql: str
    value: object
    is_plain: bool = True
    """A server can tell the parameter's type."""


BY_NAME = Query("SELECT id FROM users WHERE name = '{x}'", "ann")
BY_NUMBER = Query("SELECT name FROM users WHERE id = {int(x)}", "2")
ANYWHERE = [
    BY_NAME,
    BY_NUMBER,
    Query("SELECT name FROM users WHERE id = '{x}'", 2),
    Query("SELECT name FROM users WHERE at > '{x}'", "2021-01-01"),
    Query("SELECT id, '5%' FROM users WHERE name LIKE '{x}%'", "b"),
    Query("SELECT id FROM users WHERE name IN ('{x}', 'z') OR name = lower('{x}')", "BOB"),
    Query("SELECT count(*) FROM users WHERE name <> '{x}' GROUP BY id", "ann"),
    Query("SELECT id FROM users ORDER BY id LIMIT {len(x)}", "a"),
    Query("SELECT concat(name, '{x}') FROM users", "!", False),
    Query("SELECT id FROM users WHERE id + 32766 < {int(x)} + {int(x)}", 32000, False),
]
ONLY_POSTGRESQL = [
    Query("SELECT json_build_object('k', '{x}') FROM users", "v", False),
    Query("SELECT extract('{x}' from at) FROM users", "year", False),
    Query(
        "SELECT date_trunc('{x}', at) FROM users GROUP BY date_trunc('{x}', at) ORDER BY 1",
        "day",
        False,
    ),
    Query("SELECT name || '{x}' FROM users GROUP BY name || '{x}' ORDER BY 1", "!", False),
    Query("SELECT id FROM users WHERE at > '{x}'::date", "2021-01-01"),
]


def program(servers, driver, query):
    text = DRIVERS[driver].replace("QUERY", f'f"{query.sql}"')
    for name, value in (servers | {"@FOLDER": servers["@PG"].partition("=")[2]}).items():
        text = text.replace(name, value)
    return text


@pytest.mark.parametrize("driver", DRIVERS)
def test_a_safe_fix_gives_the_same_rows_and_any_other_says_why_not(servers, driver):
    for query in ANYWHERE + ONLY_POSTGRESQL * (driver in ON_POSTGRESQL):
        before = program(servers, driver, query)
        rows = run(before).find(query.value)
        fix = next(iter(offers(before)), None)
        if fix and fix.safety != Safety.SAFE:
            is_typed = "type" in fix.title and driver in BINDS_ON_THE_SERVER
            assert is_typed or re.search("64 bits|another name", fix.title), query
            assert is_typed or run(fixed(before)).find(query.value) == rows, query
        elif fix:
            assert run(fixed(before, unsafe=False)).find(query.value) == rows, query
        else:
            assert driver in ("asyncpg", "psycopg") and not query.is_plain, query
        assert rows


@pytest.mark.parametrize("driver", DRIVERS)
def test_the_fix_stops_an_injection(servers, driver):
    before = program(servers, driver, BY_NAME)
    old, new = run(before), run(fixed(before))
    assert len(old.find("' OR ''='")) == 2
    assert (new.find("ann"), new.find("' OR ''='")) == ([(1,)], [])


@pytest.mark.parametrize("driver", sorted(DRIVERS.keys() - {"asyncpg"}))
def test_a_name_or_a_list_from_a_request(servers, driver):
    def find(sql, value):
        text = program(servers, driver, Query(sql, value))
        text += "import flask\ndef view():\n    return find(flask.request.args['x'])\n"
        with Flask("a").test_request_context(query_string={"x": value}):
            with suppress(BadRequest, psycopg.Error, psycopg2.Error):
                return run(text).view(), run(fixed(text)).view()
            return run(text).view(), None

    by_name = "SELECT {x} FROM users WHERE name LIKE 'a%' AND name <> '{x}'"
    assert find(by_name, "name") == ([("ann",)], [("ann",)])
    assert find(by_name, "id + 1") == ([(2,)], None)
    listed = """SELECT id FROM users WHERE name IN ('" + "', '".join(x.split()) + "')"""
    assert find(listed, "ann bob") == ([(1,), (2,)], [(1,), (2,)])
    assert find(listed, "')OR(''='") == ([(1,), (2,)], [])
