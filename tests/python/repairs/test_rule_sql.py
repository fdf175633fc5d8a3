import sqlite3
import subprocess
import sys
import uuid

import pytest

from repairing import before_and_after, check, declines, fixed, offers, run, source
from wellform.core.fixes import Safety

INJECTION = "x' OR '1'='1' --"


@pytest.fixture
def db():
    connection = sqlite3.connect(":memory:")
    connection.execute("CREATE TABLE users (id INTEGER, name TEXT)")
    connection.executemany("INSERT INTO users VALUES (?, ?)", enumerate(["ann", "bob", "o'neil"]))
    yield connection
    connection.close()


@pytest.mark.parametrize("in_variable", [False, True])
@pytest.mark.parametrize(
    "query",
    [
        """f"SELECT id FROM users WHERE name = '{name}'" """,
        """f"SELECT id FROM users WHERE name LIKE '%{name}%'" """,
        """ "SELECT id FROM users WHERE name = '%s'" % name""",
        """ "SELECT id FROM users WHERE name LIKE '%(n)s%%' AND 0 < %(i)d" % {"n": name, "i": 9}""",
        """ "SELECT id FROM users WHERE name = '{}'".format(name)""",
        """ "SELECT id FROM users WHERE name IN ('{n}', '{n}s')".format(n=name)""",
        """ "SELECT id FROM users WHERE name = '" + name + "'" """,
        """ "SELECT id FROM users " "WHERE lower(name) = lower('" + name + "') OR id < 0" """,
    ],
)
def test_a_query_gives_the_same_rows_and_cannot_be_injected(db, query, in_variable):
    body = (
        f"sql = {query}; rows = db.execute(sql)" if in_variable else f"rows = db.execute({query})"
    )
    before, after = before_and_after(
        f"import sqlite3\ndef find(db, name):\n {body}\n return [*rows]"
    )
    attack = "x') OR 1=1 --" if "('" in query else INJECTION
    assert before.find(db, "bob") == after.find(db, "bob") == [(1,)]
    assert len(before.find(db, attack)) == 3
    assert after.find(db, attack) == []
    assert after.find(db, "o'neil") == [(2,)]


@pytest.mark.parametrize("value", [7, 2.5, None, uuid.UUID(int=1), "é🙂"])
def test_a_quoted_value_of_any_type_is_stored_as_before(db, value):
    before, after = before_and_after("""
        import sqlite3
        def add(db, value):
            db.execute(f"INSERT INTO users (id, name) VALUES (9, '{value}')")
    """)
    before.add(db, value)
    after.add(db, value)
    assert [*db.execute("SELECT name FROM users WHERE id = 9")] == [(str(value),)] * 2


def test_existing_parameters_keep_their_order(db):
    before, after = before_and_after("""
        import sqlite3
        def find(db, low, name, high, n):
            sql = f"SELECT id FROM users WHERE id >= ? AND name != '{name}' AND id <= ? LIMIT {n}"
            return [*db.execute(sql, (low, high))]
    """)
    assert before.find(db, 0, "bob", 2, "5") == after.find(db, 0, "bob", 2, "5") == [(0,), (2,)]


@pytest.mark.parametrize("call", ["c.execute(text({}))", "c.execute(text({}), {{}})"])
def test_sqlalchemy(call):
    query = '''f"SELECT 1 FROM (SELECT 'bob' AS name) WHERE name = '{name}'"'''
    before, after = before_and_after(f"""
        from sqlalchemy import create_engine, text
        def find(name):
            with create_engine("sqlite://").connect() as c:
                return {call.format(query)}.all()
    """)
    assert before.find("bob") == after.find("bob") == before.find(INJECTION) == [(1,)]
    assert after.find(INJECTION) == []


def test_django_doubles_a_literal_percent():
    program = source("""
        import sys
        from django.conf import settings
        from django.db import connection
        settings.configure(
            DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}}
        )
        with connection.cursor() as cursor:
            for name in sys.argv[1:]:
                cursor.execute(f"SELECT '5%' FROM (SELECT 'bob' AS n) WHERE n = '{name}'")
                print(cursor.fetchall())
    """)

    def output(text):
        command = [sys.executable, "-c", text, "bob", INJECTION]
        return subprocess.check_output(command, text=True).split()

    assert output(program) == ["[('5%',)]", "[('5%',)]"]
    assert output(fixed(program)) == ["[('5%',)]", "[]"]


SAFE = {
    "psycopg": """
          import psycopg2
          cur = psycopg2.connect("").cursor()
        - cur.execute("SELECT a FROM t WHERE b LIKE 'x%' AND c = '" + c + "'")
        + cur.execute("SELECT a FROM t WHERE b LIKE 'x%%' AND c = %s", (c,))
    """,
    "mysql.connector leaves percent alone": """
          from mysql import connector
          cur = connector.connect().cursor()
        - cur.execute("SELECT a FROM t WHERE b LIKE 'x%' AND c = '" + c + "'")
        + cur.execute("SELECT a FROM t WHERE b LIKE 'x%' AND c = %s", (c,))
    """,
    "percent that is doubled already": """
          import pymysql
        - cur.execute(f"SELECT a FROM t WHERE b LIKE '{b}%%' AND c = %s", [c])
        + cur.execute("SELECT a FROM t WHERE b LIKE %s AND c = %s", [f"{b}%", c])
    """,
    "no parameters, said with None": """
          import pymysql
        - cur.execute("SELECT a FROM t WHERE b LIKE 'x%' AND c = '" + c + "'", None)
        + cur.execute("SELECT a FROM t WHERE b LIKE 'x%%' AND c = %s", (c,))
    """,
    "named parameters": """
          import psycopg
        - cur.execute(f"SELECT a FROM t WHERE a = %(b)s AND b = '{b}'", {"b": 1})
        + cur.execute("SELECT a FROM t WHERE a = %(b)s AND b = %(b_2)s", {"b_2": str(b), "b": 1})
    """,
    "parameters in a variable": """
          import sqlite3
        - cur.execute("UPDATE t SET a = '" + a + "' WHERE b = ? AND c = ?", keys)
        + cur.execute("UPDATE t SET a = ? WHERE b = ? AND c = ?", (a, *keys))
    """,
    "the connection decides between two drivers": """
          import psycopg2, sqlite3
          class Store:
              def __init__(self):
                  self.db = sqlite3.connect("a.db")
              def drop(self, n: str):
        -         self.db.cursor().execute(f"DELETE FROM t WHERE id = '{n}'")
        +         self.db.cursor().execute("DELETE FROM t WHERE id = ?", (n,))
    """,
    "async": """
          import aiosqlite
          async def find(name: str):
              async with aiosqlite.connect("a.db") as db:
        -         return await db.execute(f"SELECT a FROM t WHERE b = '{name}'")
        +         return await db.execute("SELECT a FROM t WHERE b = ?", (name,))
    """,
    "a raw queryset": """
          from django.db import models
          def find(request):
              name = request.GET.get("name")
        -     return User.objects.raw("SELECT * FROM u WHERE name = '%s'" % name)
        +     return User.objects.raw("SELECT * FROM u WHERE name = %s", (name,))
    """,
    "one variable for two queries": """
          import sqlite3
          def move(cur, a: str, b: str):
        -     sql = f"DELETE FROM t WHERE a = '{a}'"
        -     cur.execute(sql)
        -     sql = f"INSERT INTO t VALUES ('{b}')"
        -     cur.execute(sql)
        +     sql = "DELETE FROM t WHERE a = ?"
        +     cur.execute(sql, (a,))
        +     sql = "INSERT INTO t VALUES (?)"
        +     cur.execute(sql, (b,))
    """,
    "lines and comments stay": """
          import sqlite3
          cur.execute(
              "SELECT a FROM t "  # all of them
        -     "WHERE b = '" + b + "' "
        -     + "ORDER BY a",
        +     "WHERE b = ? "
        +     "ORDER BY a",
        +     (b,),
          )
    """,
    "a name that only looks escaped": """
          import sqlite3
        - cur.execute("INSERT INTO t VALUES ('" + quote + "')")
        + cur.execute("INSERT INTO t VALUES (?)", (quote,))
    """,
    "the connection inside a wrapper": """
          import sqlite3
          class Store:
              def execute(self, sql): ...
              def find(self, b: str):
        -         return self.conn.execute(f"SELECT a FROM t WHERE b = '{b}'")
        +         return self.conn.execute("SELECT a FROM t WHERE b = ?", (b,))
    """,
    "another member is used before the call": """
          import sqlite3
          def delete(self):
        -     sql = "DELETE FROM t WHERE b = '" + self.name + "'"
        +     sql = "DELETE FROM t WHERE b = ?"
              cur = self.conn.cursor()
        -     cur.execute(sql)
        +     cur.execute(sql, (self.name,))
    """,
    "a comment among the values moves up": """
          import pymysql
        + # the key
          sql = '''
        -     SELECT a FROM t WHERE b = %d
        - ''' % (
        -     b,  # the key
        - )
        - cur.execute(sql)
        +     SELECT a FROM t WHERE b = %s
        + '''
        + cur.execute(sql, (int(b),))
    """,
}
UNSAFE = {
    "more values than a database may take": """
          import sqlite3
          def add(db, names):
              rows = []
        +     params = []
              for name in names:
        -         rows.append("('" + name + "')")
        -     db.execute("INSERT INTO t VALUES " + ", ".join(rows))
        +         rows.append("(?)")
        +         params.append(name)
        +     db.execute("INSERT INTO t VALUES " + ", ".join(rows), params)
    """,
    "a bare value of unknown type": """
          import sqlite3
        - cur.execute(f"SELECT a FROM t WHERE id = {key}")
        + cur.execute("SELECT a FROM t WHERE id = ?", (key,))
    """,
    "double quotes may name a column": """
          import sqlite3
        - cur.execute('SELECT a FROM t WHERE b = "' + b + '"')
        + cur.execute('SELECT a FROM t WHERE b = ?', (b,))
    """,
    "one quoted value after IN may be several": """
          import sqlite3
        - cur.execute("SELECT a FROM t WHERE b IN ('" + b + "')")
        + cur.execute("SELECT a FROM t WHERE b IN (?)", (b,))
    """,
    "the query is also printed": """
          import sqlite3
        - sql = "SELECT a FROM t WHERE b = '" + b + "'"
        + sql = "SELECT a FROM t WHERE b = ?"
          print(f"running {sql}")
        - cur.execute(sql)
        + cur.execute(sql, (b,))
    """,
}


@pytest.mark.parametrize("case", SAFE)
def test_safe(case):
    check(SAFE[case], Safety.SAFE)


@pytest.mark.parametrize("case", UNSAFE)
def test_unsafe(case):
    check(UNSAFE[case])


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT a FROM {x}",
        "SELECT a FROM '{x}'",
        "SELECT {x} FROM t",
        "SELECT a, '{x}' FROM t",
        "SELECT a FROM t ORDER BY {x}",
        "SELECT a FROM t ORDER BY a {x}",
        "SELECT a FROM t ORDER BY a, '{x}'",
        "SELECT a FROM t WHERE {x}",
        "SELECT a FROM t WHERE {x} = 1",
        "SELECT a FROM t WHERE a = {column}",
        "SELECT a FROM t WHERE a = t.{x}",
        "SELECT a FROM t WHERE a IN ({x})",
        "SELECT a FROM t WHERE a = `{x}`",
        "SELECT a FROM t WHERE a = x'{x}'",
        "SELECT a FROM t WHERE a > now() - INTERVAL '{x} days'",
        "SELECT a FROM t WHERE a = '{escape(x)}'",
        "SELECT a FROM t WHERE a = '{x:>4}'",
        "SELECT a FROM t WHERE a = ?1 AND b = '{x}'",
        "SELECT a FROM t WHERE a = ? AND b = '{x}'",
        "SELECT a FROM t -- {x}",
        "INSERT INTO t ('{x}') VALUES (1)",
        "INSERT INTO t (a, b) VALUES ({x})",
        "UPDATE t SET '{x}' = 1",
        "DELETE FROM t WHERE a = '{x}'; DELETE FROM u",
        "CREATE VIEW v AS SELECT a FROM t WHERE a = '{x}'",
    ],
)
def test_declines_what_is_no_value(sql):
    declines(f'import sqlite3\ncur.execute(f"{sql}")\n')


@pytest.mark.parametrize(
    "program",
    [
        "cur.execute(QUERY)",
        "import sqlite3, psycopg2\ncur.execute(QUERY)",
        "import sqlite3, duckdb\nduckdb.connect().execute(QUERY)",
        "import sqlite3\nrunner.execute(QUERY)",
        "import sqlite3\nclass Db:\n def execute(self, sql): ...\ndb = Db()\ndb.execute(QUERY)",
        "import sqlite3\ncur.executescript(QUERY)",
        "import sqlite3\ncur.executemany(QUERY, rows)",
        "import sqlite3\ncur.execute(QUERY, *rest)",
        "import sqlite3\ndef f(x):\n return QUERY",
        'import sqlite3\nx = x.replace("\'", "\'\'")\ncur.execute(QUERY)',
        "import sqlite3\ndef f(x):\n q = QUERY\n cur.execute(q)\n return q",
        "import sqlite3\nq = QUERY\ndef f(x):\n cur.execute(q)",
    ],
)
def test_declines_when_the_query_cannot_be_followed(program):
    declines(program.replace("QUERY", '''f"SELECT a FROM t WHERE b = '{x}'"'''))


@pytest.mark.parametrize(
    "header",
    [
        "def f(*x):",
        "def f(x: tuple[str]):",
        "for x in [('a',), ('b',)]:",
        "for x in cur.execute(names):",
        "found = cur.fetchall()\nfor x in found:",
        "x = cur.fetchone()\nif x:",
        "def f(row):\n x = row",
    ],
)
def test_declines_a_tuple_that_percent_would_unpack(header):
    declines(f"""import sqlite3\n{header}\n cur.execute("INSERT INTO t VALUES ('%s')" % x)""")


@pytest.mark.parametrize("change", ["user.rename()", "user.name = 'b'", "user = None"])
def test_a_value_that_may_change_before_the_call_is_taken_where_it_was(change):
    check(
        f"""
          import sqlite3
          def rename(cur, user):
        -     sql = f"DELETE FROM t WHERE name = '{{user.name}}'"
        +     sql = "DELETE FROM t WHERE name = ?"
        +     params = [str(user.name)]
              {change}
        -     cur.execute(sql)
        +     cur.execute(sql, params)
    """,
        Safety.SAFE,
    )


@pytest.mark.parametrize(
    ("query", "change"),
    [
        ("SELECT id + {len(text)} FROM users", "another name"),
        ("SELECT upper('{text}'), id AS n FROM users", "another name"),
        ("UPDATE users SET id = 1 RETURNING id + {len(text)}", "another name"),
        ("SELECT id + {len(text)} AS n FROM users", None),
        ("SELECT id FROM users WHERE id IN (SELECT 1 + {len(text)})", None),
        ("SELECT id FROM users WHERE id < {int(text)}", "64 bits"),
        ("SELECT id FROM users LIMIT {int(text[0])}", None),
    ],
)
def test_a_safe_fix_keeps_the_names_of_columns_and_takes_any_number(db, query, change):
    text = f'import sqlite3\ndef find(db, text: str):\n    return db.execute(f"{query}")\n'
    [fix] = offers(text)
    if change:
        assert fix.safety == Safety.UNSAFE and change in fix.title
    else:
        old, new = (run(each).find(db, "9" * 30) for each in (text, fixed(text, unsafe=False)))
        assert fix.safety == Safety.SAFE
        assert (old.description, [*old]) == (new.description, [*new])


@pytest.mark.parametrize(
    ("start", "value", "safety"),
    [
        ("name = request.args['n']", "name", Safety.SAFE),
        ("name = request.form.get('n', '').strip()", "name", Safety.SAFE),
        ("name = request.args.get('n')", "name", Safety.UNSAFE),
        ("name = request.args.get('n')\n    if not name: return", "name", Safety.SAFE),
        ("name = request.json['n']", "str(name)", Safety.SAFE),
        ("name = given", "name", Safety.SAFE),
    ],
)
def test_what_is_text_already_is_passed_as_it_is(start, value, safety):
    text = f"""import sqlite3
from flask import request
def add(db, given):
    {start}
    db.execute(f"INSERT INTO t VALUES ('{{name}}')")
def view():
    add(None, request.args['m'])
"""
    assert f'VALUES (?)", ({value},))' in fixed(text)
    assert offers(text)[0].safety == safety


def test_a_query_that_only_data_flow_sees_is_bound():
    check(
        """
          import flask, sqlite3
        - db.execute(f"REPLACE INTO t VALUES ('{flask.request.args['a']}')")
        + db.execute("REPLACE INTO t VALUES (?)", (flask.request.args['a'],))
        """,
        Safety.SAFE,
    )
