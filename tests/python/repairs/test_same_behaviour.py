"""Seeded programs made of the rules' patterns, each run before and after `check --fix`."""

import json
import random
import subprocess
import sys
import textwrap

import pytest

from check_project import check, notebook, write

PROGRAMS = 150

HELPERS = {
    "double": 'def double(s):\n    return s.replace("\'", "\'\'")',
    "tidy": 'def tidy(s):\n    return "\'\'".join(s.split("\'")).strip()',
    "tick": "def tick(calls=[]):\n    calls.append(1)\n    return len(calls)",
    "Tag": "class Tag:\n    def __format__(self, spec):\n        return 'formatted'\n"
    "    def __str__(self):\n        return 'plain'",
}
VALUES = ["'ann'", "7", "'50%'", "tick()", "Tag()", "('b',)", 'double("o\'k")', 'tidy("o\'k")']
HOLES = ["a", "b", "tick()", "double(str(a))", "step"]
QUERIES = [
    "f\"INSERT INTO t VALUES ('{@1}', '{@2}')\"",
    "\"INSERT INTO t VALUES ('%s', '%s')\" % (@1, @2)",
    "\"INSERT INTO t VALUES ('%s', 'x')\" % @1",
    "\"INSERT INTO t VALUES ('%(y)s', '%(x)s')\" % {'x': @1, 'y': @2}",
    "\"INSERT INTO t VALUES ('{1}', '{0}')\".format(@1, @2)",
    '"INSERT INTO t VALUES (\'" + str(@1) + "\', \'" + str(@2) + "\')"',
]
CALLS = [
    "db.execute(QUERY)",
    "sql = QUERY\ndb.execute(sql)",
    "sql = QUERY\ntick()\ndb.execute(sql)",
    "db.execute(f\"INSERT INTO t VALUES (?, '{@1}')\", (tick(),))",
]
IMPORTS = ["import os", "if len(__name__) > 99:\n    import os", "import os as system", ""]
RUNNER = """
import contextlib, io, json, os, runpy, sys, tempfile
tempfile.tempdir = tempfile.mkdtemp(dir=sys.argv[1])
outputs = []
for number in range(int(sys.argv[2])):
    os.chdir(os.path.join(sys.argv[1], str(number)))
    sys.path[0], _ = os.getcwd(), sys.modules.pop("lib", None)
    sys.path_importer_cache.clear()
    with contextlib.redirect_stdout(io.StringIO()) as output:
        try:
            if os.path.exists("main.py"):
                runpy.run_path("main.py")
            else:
                names = {}
                for cell in json.load(open("main.ipynb"))["cells"][1:]:
                    code = "".join(cell["source"])
                    exec(code.removeprefix("%%timeit"), {**names} if code[0] == "%" else names)
        except Exception as error:
            print("raised", type(error))
    outputs.append(output.getvalue())
print(json.dumps(outputs))
"""


def sql_part(dice):
    def filled(text):
        return text.replace("@1", dice.choice(HOLES)).replace("@2", dice.choice(HOLES))

    body = filled(dice.choice(CALLS).replace("QUERY", dice.choice(QUERIES)))
    if "step" in body:
        body = f"half = {dice.choice(['str(b)', 'tidy(str(b))'])}\nstep = half.lower()\n{body}"
    setup = "import sqlite3\ndb = sqlite3.connect(':memory:')\ndb.execute('CREATE TABLE t (x, y)')"
    use = f"add({', '.join(dice.choices(VALUES, k=2))})\nprint([*db.execute('SELECT * FROM t')])"
    return [setup, f"def add(a, b):\n{textwrap.indent(body, '    ')}"], use


def file_part(dice):
    start, call = dice.choice(
        [("import tempfile", "tempfile.mktemp"), ("from tempfile import mktemp", "mktemp")]
    )
    body = f"p = {call}('.txt')\nwith open(p, 'w') as file:\n    print(file.write('abc'))"
    use = dice.choice(["save()", "save()", f"print({call}.__name__)"])
    return [start, f"def save():\n{textwrap.indent(body, '    ')}"], use


def program(dice):
    definitions, use = dice.choice([sql_part, sql_part, file_part])(dice)
    early, late = dice.choices(IMPORTS, k=2)
    inner, outer = (
        [code for name, code in HELPERS.items() if f"{name}(" in text]
        for text in ("".join(definitions), use)
    )
    match dice.choice(["script", "library", "notebook"]):
        case "script":
            return {"main.py": "\n".join([early, *inner, *outer, *definitions, use, late, ""])}
        case "library":
            library = "\n".join([early, *inner, *definitions, late, ""])
            return {"lib.py": library, "main.py": "\n".join(["from lib import *", *outer, use, ""])}
    cells = [f"%%timeit\n{early or 'import math'}", *inner, *outer, *definitions, use, late]
    return {"main.ipynb": json.dumps(notebook(*filter(None, cells)))}


def outputs(folder):
    command = [sys.executable, "-Bc", RUNNER, folder, str(PROGRAMS)]
    return json.loads(subprocess.check_output(command))


@pytest.mark.parametrize("seed", range(2))
def test_a_program_that_worked_prints_the_same_after_the_safe_fixes(tmp_path, seed):
    dice = random.Random(seed)
    programs = [program(dice) for _ in range(PROGRAMS)]
    for number, files in enumerate(programs):
        write(tmp_path / str(number), files | {"pyproject.toml": ""})
    before = outputs(tmp_path)
    assert check(tmp_path, "--fix", *map(str, range(PROGRAMS))).status == 1
    changed = 0
    for number, (files, old, new) in enumerate(
        zip(programs, before, outputs(tmp_path), strict=True)
    ):
        saved = {name: (tmp_path / str(number) / name).read_text() for name in files}
        if "raised" not in old:
            assert new == old, "\n".join([*files.values(), *saved.values()])
            changed += saved != files
    assert changed > PROGRAMS / 4
