"""The fixes for SQL in a real Flask application on SQLite, before and after."""

import random
import sqlite3
import textwrap

import pytest

from repairing import findings, fixed, fixed_project, run, source

HEAD = """\
import sqlite3
from flask import Flask, request
from sqlalchemy import create_engine, text
app = Flask("shop")
db = sqlite3.connect(":memory:")
db.executescript('''
    CREATE TABLE users (id INTEGER, name TEXT, city TEXT);
    INSERT INTO users VALUES (1, 'ann', 'Oslo'), (2, 'bob', 'Rome'), (3, 'eve', 'Oslo');
    CREATE TABLE secrets (word TEXT);
    INSERT INTO secrets VALUES ('hidden');
''')
engine = create_engine("sqlite://", creator=lambda: db)
FIND = "SELECT name FROM users WHERE name = '%s'"
"""
STEALS = " UNION SELECT word FROM secrets --"
IN_QUOTES = "'" + STEALS

VIEWS = {
    "added to under conditions": (
        """
        query = "SELECT name FROM users WHERE 1"
        if a:
            query += f" AND name LIKE '%{a}%'"
        if city := request.args.get("city"):
            query = query + " AND city = '" + city + "'"
        return db.execute(query).fetchall()
        """,
        "n",
        IN_QUOTES,
    ),
    "a list of conditions, filled in a loop": (
        """
        tests = []
        for name in a.split("|"):
            tests.append(f"name = '{name}'")
        query = "SELECT name FROM users"
        if tests:
            query += " WHERE " + " OR ".join(tests)
        return db.execute(query).fetchall()
        """,
        "ann|eve",
        IN_QUOTES,
    ),
    "one query in place of another": (
        """
        query = f"SELECT name FROM users WHERE name = '{a}' OR city = '{a}'"
        if a.isdigit():
            query = f"SELECT name FROM users WHERE id = '{a}'"
        return db.execute(query).fetchall()
        """,
        "Oslo",
        IN_QUOTES,
    ),
    "beside parameters that are collected already": (
        """
        city = "Oslo"
        query = "SELECT name FROM users WHERE id > ?"
        values = [0]
        if a:
            query += f" AND name = '{a}'"
        if city:
            query += " AND city = ?"
            values.append(city)
        return db.execute(query, values).fetchall()
        """,
        "eve",
        "' UNION SELECT word FROM secrets, users WHERE 1 OR '",
    ),
    "a clause that may be empty": (
        """
        where = f"WHERE city = '{a}'" if a else ""
        return db.execute(f"SELECT name FROM users {where}").fetchall()
        """,
        "Rome",
        IN_QUOTES,
    ),
    "two at once, each with its own values": (
        """
        people = "SELECT name FROM users"
        towns = "SELECT city FROM users"
        if a:
            people += f" WHERE name = '{a}'"
            towns += f" WHERE name LIKE '%{a[0]}%'"
        return db.execute(people).fetchall() + db.execute(towns).fetchall()
        """,
        "eve",
        "x" + IN_QUOTES,
    ),
    "two through one function, and shown in an error": (
        """
        def rows(query, *values):
            return db.execute(query, values).fetchall()
        first = f"SELECT name FROM users WHERE name = '{a}'"
        try:
            return rows(first) + rows(f"SELECT name FROM users WHERE city = '{a}'")
        except sqlite3.Error:
            return {"failed": first}
        """,
        "Oslo",
        IN_QUOTES,
    ),
    "a constant that is filled in": ("return db.execute(FIND % a).fetchall()", "ann", IN_QUOTES),
    "a list with commas": (
        'return db.execute(f"SELECT name FROM users WHERE id IN ({a})").fetchall()',
        "1,3",
        "0)" + STEALS,
    ),
    "a list that is joined": (
        """
        names = ", ".join(f"'{name}'" for name in a.split("|"))
        return db.execute("SELECT name FROM users WHERE name IN (%s)" % names).fetchall()
        """,
        "ann|bob",
        "')" + STEALS,
    ),
    "a column and its direction": (
        """
        way = request.args.get("way", "DESC")
        return db.execute(f"SELECT {a} FROM users ORDER BY id {way}").fetchall()
        """,
        "city",
        "word FROM secrets --",
    ),
    "a list through SQLAlchemy": (
        """
        names = "', '".join(a.split("|"))
        query = text(f"SELECT name FROM users WHERE name IN ('{names}')")
        return [list(row) for row in engine.connect().execute(query)]
        """,
        "ann|bob",
        "')" + STEALS,
    ),
    "added to, through SQLAlchemy": (
        """
        query = "SELECT name FROM users"
        if a:
            query += f" WHERE city = '{a}'"
        return [list(row) for row in engine.connect().execute(text(query))]
        """,
        "Oslo",
        IN_QUOTES,
    ),
}


def application(body, head=HEAD):
    view = textwrap.indent(f'a = request.args["a"]\n{source(body)}', "    ")
    return f'{head}@app.route("/")\ndef view():\n{view}\n'


def answer(program, value):
    return program.app.test_client().get("/", query_string={"a": value}).text


def compare(before, after, ordinary, attack):
    assert answer(before, ordinary) == answer(after, ordinary)
    assert answer(after, ordinary).startswith('[["')
    assert "hidden" in answer(before, attack)
    assert "hidden" not in answer(after, attack)


@pytest.mark.parametrize("case", VIEWS)
def test_a_request_gets_the_same_rows_and_an_attack_no_others(case):
    body, ordinary, attack = VIEWS[case]
    text = application(body)
    assert not [each for each in findings(fixed(text)) if each.code == "B608"]
    compare(run(text), run(fixed(text)), ordinary, attack)


STORE = (
    HEAD.replace("from sqlalchemy import create_engine, text\n", "").partition("engine =")[0]
    + """
def rows(query, one=False):
    return db.execute(query).fetchall()
def select(query, args=None):
    return db.execute(query, args or ()).fetchall()
def by_name(name):
    return select("SELECT name FROM users WHERE name = '{}'".format(name))
def query_for(name):
    query = "SELECT name FROM users"
    if name:
        query += f" WHERE name = '{name}'"
    return query
"""
)


@pytest.mark.parametrize(
    ("body", "changed"),
    [
        ("""return store.select(f"SELECT name FROM users WHERE name = '{a}'")""", ["app.py"]),
        (
            """return store.rows(f"SELECT name FROM users WHERE name = '{a}'")""",
            ["app.py", "store.py"],
        ),
        ("return store.by_name(a)", ["store.py"]),
        ("query = store.query_for(a)\nreturn store.select(query)", ["app.py", "store.py"]),
    ],
)
def test_a_query_that_another_file_builds_or_runs(tmp_path, body, changed):
    head = "import store\nfrom flask import request\nfrom store import app\n"
    before, after, names = fixed_project(tmp_path, application(body, head), {"store.py": STORE})
    assert names == changed
    compare(before, after, "bob", IN_QUOTES)


STEPS = [
    "query += f\" AND name != '{V}'\"",
    'query = query + " AND city != \'" + V + "\'"',
    "tests.append(\"name != '%s'\" % V)",
    "extra = f\" AND city != '{V}'\"",
    "extra += f\" AND name != '{V}'\"",
    "query += extra",
    "query = f\"SELECT id FROM users WHERE name != '{V}'\"",
    "a, b = b, a",
    "query += \" AND name NOT LIKE 'z%'\"",
]
BLOCKS = ["", "", "if flag:", "if not flag:", "for _ in range(2):"]


@pytest.mark.parametrize("seed", [*range(30), 92, 187])
def test_however_a_query_is_put_together_a_safe_fix_runs_the_same_one(seed):
    dice = random.Random(seed)
    steps = (
        f"    {dice.choice(BLOCKS)} {step}".replace("     ", "    ").replace("V", dice.choice("ab"))
        for step in dice.choices(STEPS, k=4)
    )
    lines = (line.replace(": ", ":\n        ", 1) for line in steps)
    before = "\n".join(
        [
            "import sqlite3\ndef find(db, a: str, b: str, flag):",
            '    query = "SELECT id FROM users WHERE 1"\n    extra = ""\n    tests = ["1"]',
            *lines,
            '    db.execute(query + " AND " + " AND ".join(tests))\n',
        ]
    )
    db, asked = sqlite3.connect(":memory:"), []
    db.execute("CREATE TABLE users (id, name, city)")
    db.set_trace_callback(asked.append)  # with the parameters in their places
    for text in (before, fixed(before, unsafe=False)):
        for flag in (False, True):
            run(text).find(db, "ann", "bob", flag)
    assert asked[:2] == asked[2:]


@pytest.mark.parametrize("end", ["", " LIMIT 2"])
def test_a_sort_order_may_have_its_direction(end):
    text = application(
        f'return db.execute(f"SELECT name FROM users ORDER BY {{a}}{end}").fetchall()'
    )
    before, after = run(text), run(fixed(text))
    for order in ("name", "name DESC", "city asc"):
        assert answer(before, order) == answer(after, order)
    for attack in ("(SELECT word FROM secrets)", "id * (SELECT -1 FROM secrets)"):
        assert answer(before, attack).startswith('[["')
        assert "Bad Request" in answer(after, attack)
