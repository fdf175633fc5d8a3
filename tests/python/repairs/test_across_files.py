"""The SQL fix where the connection comes from another file."""

import subprocess
import sys

import pytest

from flows import write
from repairing import fixed, source

DB = """
    import sqlite3
    from contextlib import contextmanager

    def connect():
        link = sqlite3.connect(":memory:")
        link.executescript("CREATE TABLE t (name); INSERT INTO t VALUES ('ann'), ('bob')")
        return link

    def declared() -> "sqlite3.Connection | None":
        return globals()["connect"]()

    @contextmanager
    def opened():
        yield connect()

    shared = None

    def start():
        global shared
        shared = connect()

    class Store:
        def __init__(self):
            self.link = connect()
        def __enter__(self):
            return self.link
        def __exit__(self, *error): ...
        @property
        def reader(self):
            return self.link.cursor()
"""
QUERY = """execute(f"SELECT name FROM t WHERE name = '{name}'").fetchall()"""
BOUND = """execute("SELECT name FROM t WHERE name = ?", (name,)).fetchall()"""


def program(imports, body):
    main = "print(len(find(sys.argv[1])))"
    return f"import sys\n{imports}\n{source(body).replace('QUERY', QUERY)}\n{main}\n"


def rows(path, text, name):
    path.write_text(text)
    return int(subprocess.check_output([sys.executable, path, name]))


@pytest.mark.parametrize(
    ("imports", "body"),
    [
        ("from app.db import connect", "def find(name: str):\n    return connect().QUERY"),
        ("from app import get", "def find(name: str):\n    return get().cursor().QUERY"),
        ("import app", "def find(name: str):\n    return app.declared().QUERY"),
        ("from app import *", "def find(name: str):\n    return opened_by_star().QUERY"),
        ("from app import db", "db.start()\ndef find(name: str):\n    return db.shared.QUERY"),
        (
            "from app import db",
            "def find(name: str):\n    with db.opened() as x:\n        return x.QUERY",
        ),
        (
            "from app import db",
            "def find(name: str):\n    with db.Store() as x:\n        return x.QUERY",
        ),
        (
            "from app import Store",
            "def find(name: str, store: Store = Store()):\n    return store.reader.QUERY",
        ),
        (
            "from app import Store",
            """
            class Users(Store):
                def find(self, name: str):
                    return self.link.QUERY
            find = Users().find
            """,
        ),
    ],
)
def test_the_fix_keeps_the_rows_and_stops_the_injection(tmp_path, imports, body):
    package = "from .db import *\nfrom .db import connect as get\nopened_by_star = connect\n"
    write(tmp_path, {"app/__init__.py": package, "app/db.py": DB})
    before, path, attack = program(imports, body), tmp_path / "main.py", "' OR ''='"
    after = fixed(before, unsafe=False, path=path)
    assert after == before.replace(QUERY, BOUND)
    assert [rows(path, text, "ann") for text in (before, after)] == [1, 1]
    assert [rows(path, text, attack) for text in (before, after)] == [2, 0]


def test_a_connection_that_is_kept_on_flasks_g(tmp_path):
    db = """
        import psycopg2
        from flask import g
        def get():
            g.db = psycopg2.connect()
            return g.db
    """
    write(tmp_path, {"db.py": db})
    before = program("import db", "def find(name: str):\n    return db.get().cursor().QUERY")
    assert fixed(before, path=tmp_path / "main.py") == before.replace(
        QUERY, BOUND.replace("?", "%s")
    )


BASE = f"class Base:\n    def find(self, name: str):\n        return self.link.{QUERY}\n"
SUBCLASS = (
    "import base, {0}\nclass A(base.Base):\n    def open(self):\n        self.link = {0}.connect()"
)


def test_subclasses_tell_the_driver_only_if_they_agree(tmp_path):
    write(tmp_path, {"base.py": BASE, "one.py": SUBCLASS.format("sqlite3")})
    assert fixed(BASE, path=tmp_path / "base.py") == BASE.replace(QUERY, BOUND)
    files = {
        "base.py": BASE,
        "one.py": SUBCLASS.format("sqlite3"),
        "two.py": SUBCLASS.format("pymysql"),
    }
    (other := tmp_path / "other").mkdir()
    write(other, files)
    assert fixed(BASE, path=other / "base.py") == BASE


@pytest.mark.parametrize(
    "db",
    [
        "def connection(): return pool.pop()",
        "from .missing import connection",
        "import sqlite3, pymysql\ndef connection(): return (pymysql if X else sqlite3).connect()",
        "import sqlite3\n@wrapped\ndef connection(): return sqlite3.connect('a')",
        "class connection:\n    def execute(self, sql): ...",
        "class connection:\n    def __getattr__(self, name): ...",
        "def connection(): return connection()",
    ],
)
def test_no_fix_is_safe_where_the_other_file_leaves_the_driver_open(tmp_path, db):
    write(tmp_path, {"db.py": db})
    text = program("import sqlite3, db", "def find(name: str):\n    return db.connection().QUERY")
    assert fixed(text, unsafe=False, path=tmp_path / "main.py") == text


def test_an_engine_in_another_file_is_not_taken_to_be_untyped(tmp_path):
    write(tmp_path, {"db.py": "import sqlalchemy\nengine = sqlalchemy.create_engine(URL)"})
    text = source("""
        from sqlalchemy import text
        from db import engine
        def find(name: str):
            return engine.connect().execute(text(f"SELECT a FROM t WHERE b = '{name}'"))
    """)
    path = tmp_path / "main.py"
    assert fixed(text, unsafe=False, path=path) == text != fixed(text, path=path)
