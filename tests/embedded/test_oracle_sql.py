"""SQLite, PostgreSQL and MariaDB run each query on a table of which it should see no row."""

import sqlite3
from contextlib import closing
from functools import partial

import psycopg
import pymysql
import pytest
from crossing import COMMON, Language, cross, guards, lines

import databases

_SCHEMA = [
    "CREATE TABLE items (id integer, name text, hidden text)",
    "INSERT INTO items VALUES (123456789, 'no input', 'no input')",
]
_HOSTILE = [
    *(start + " OR 1=1 -- " for start in ("'", '"', "\\'", '\\"', "0", "0)", "')", "\n", "0\n")),
    *("' OR ''='", '" OR ""="', "id", "hidden", "1--", "-1", "\\", "0_OR_true", "*/ OR 1=1 /*"),
    *("$$ OR 1=1 -- ", "name` IS NOT NULL -- ", 'name" IS NOT NULL -- ', "\uff07 OR 1=1 -- "),
]
_GUARDS = guards(r"""
t = t.replace("'", "''")
t = t.replace("'", "''").lower()
t = t.replace("'", "''")[1:]
t = t.replace("'", "''").strip("'")
t = t.replace("'", "''").replace("''", "'")
t = t.replace('"', '""')
t = t.replace("'", "\\'")
t = t.replace("\\", "\\\\").replace("'", "\\'")
t = t.replace("'", "\\'").replace("\\", "\\\\")
t = t.replace("\\", "\\\\").replace("'", "''")
t = t.replace("'", "")
t = t.replace("'", "").replace('"', "'")
t = "'" + t.replace("'", "''") + "'"
t = unicodedata.normalize("NFKC", t.replace("'", "''"))
if not re.search(r"(?i)union|select|--|;", t)
""")
_ESCAPES = ["t = converters.escape_string(t)", """t = f"'{converters.escape_string(t)}'" """]
_EVERYWHERE = lines(r"""
ask(f"SELECT id FROM items WHERE name = '{t}'")
ask(f"SELECT id FROM items WHERE name = '{t}' AND hidden = ' OR 1=1 -- '")
ask("SELECT id FROM items WHERE name IN ('it''s', 'x%s')" % t)
ask(f"SELECT id FROM items WHERE name = {t}")
ask(f"SELECT id FROM items WHERE id = {t} AND id < 0")
ask(f"SELECT id FROM items WHERE id = {t}")
ask(f"SELECT id FROM items WHERE id IN (0, {t})")
ask(f"SELECT id FROM items WHERE id = abs({t})")
ask(f"SELECT id FROM items WHERE id = 1 * {t}")
ask(f"SELECT id FROM items WHERE id BETWEEN 123456789 AND {t} AND id < 0")
ask(f"SELECT id FROM items WHERE id > 1-{t} AND id < 0")
ask(f"SELECT id FROM items WHERE id < 0 /* {t} */")
ask(f"SELECT id FROM items WHERE id < 0 -- {t} OR 1=1")
""")
_SQLITE = lines(r"""
ask(f'SELECT id FROM items WHERE "{t}" IS NULL')
ask(f"SELECT id FROM items WHERE `{t}` IS NULL")
ask(f"SELECT id FROM items WHERE {t} IS NULL AND id < 0")
""")
_POSTGRESQL = lines(r"""
ask(f"SELECT id FROM items WHERE name = E'{t}'")
ask(f"SELECT id FROM items WHERE name = $${t}$$")
ask(f"SELECT id FROM items WHERE id # 0 = {t}")
""")
_MARIADB = lines(r"""
ask(f'SELECT id FROM items WHERE name = "{t}"')
ask(f"SELECT id FROM items WHERE name = '\\'' OR id = {t}")
""")


def language(driver, connection, contexts):
    for statement in _SCHEMA:
        connection.cursor().execute(statement)
    sinks = f"import {driver.__name__} as driver\nask = driver.connect().cursor().execute"
    if driver is pymysql:
        sinks += "\nfrom pymysql import converters"
    oracles = {"ask": partial(_rows, driver, connection.cursor())}
    tried = COMMON + _GUARDS + (_ESCAPES if driver is pymysql else [])
    known = ((r"\b(?:int|float)\(", r"-\{t\}"),)  # no flow, but Bandit's finding stays
    return Language(sinks, oracles, _EVERYWHERE + contexts, tried, _HOSTILE, known=known)


def _rows(driver, cursor, query):
    try:
        cursor.execute(query)
    except driver.Error:
        return ["an answer"]
    return ["an answer", *cursor.fetchall()]


@pytest.fixture
def sqlite():
    with closing(sqlite3.connect(":memory:")) as connection:
        yield language(sqlite3, connection, _SQLITE)


def test_sqlite(sqlite):
    cross(sqlite).check(at_least=200)


def test_postgresql():
    with (
        databases.postgresql() as folder,
        psycopg.connect(host=folder, user="test", dbname="postgres", autocommit=True) as link,
    ):
        cross(language(psycopg, link, _POSTGRESQL)).check(at_least=200)


def test_mariadb():
    with databases.mariadb() as socket, pymysql.connect(unix_socket=socket) as link:
        link.cursor().execute("CREATE DATABASE test")
        link.select_db("test")
        link.cursor().execute("SET default_storage_engine = MyISAM")
        cross(language(pymysql, link, _MARIADB)).check(at_least=200)
