"""What must hold for any input, tried on seeded random ones."""

import random
import sqlite3
import textwrap
from itertools import pairwise

import pytest

from repairing import CHECKER, FIXER, findings, fixed, run
from wellform.core.fixes import composed
from wellform.core.text import Edit, Snapshot, apply_edits
from wellform.python.syntax.lexer import comments

# `~` is a place inside brackets where a line may break.
STATEMENTS = [
    "x = eval(~a~)",
    "x = yaml.load(~a,~Loader=yaml.Loader~)",
    "requests.get(~requests.post(~a~).text,~verify=False~)",
    "subprocess.run(~'ls ' +~a,~shell=True,~check=True~)",
    "os.system(~f'ls {a} '~'| wc'~)",
    'cur.execute(~"SELECT a FROM t "~"WHERE b = \'%s\' AND c = ?" % (~a,~),~[~a~]~)',
    'cur.execute(~"DELETE FROM t WHERE b = \'" +~eval(a) +~"\'"~)',
    "s = 'é🙂'; print(hashlib.md5(~random.randbytes(~4~)~))",
    "connect(~a,~password=~'k9'~)",
    "assert (~a ==~eval(a)~), (~'no'~)",
    "with open(~tempfile.mktemp(~'.a'~),~'w'~) as file: pass",
]
BLOCKS = ["", "if a:", "def f(a):", "async def f(a, ast, shlex):", "class A:", "for a in b:"]
HEADER = "import hashlib, os, random, requests, sqlite3, subprocess, tempfile, yaml\n"


def program(dice):
    unit, numbers = dice.choice(["\t", "  ", "    "]), iter(range(1000))

    def gap():
        return dice.choice(["", "", " ", "\n  ", f"  # note {next(numbers)}\n\t"])

    def block():
        *pieces, last = "\n".join(dice.choices(STATEMENTS, k=2)).split("~")
        body, header = "".join(piece + gap() for piece in pieces) + last, dice.choice(BLOCKS)
        return f"{header}\n{textwrap.indent(body, unit if header else '')}\n"

    return HEADER + "".join(block() for _ in range(3))


@pytest.mark.parametrize("seed", range(40))
def test_any_layout_is_repaired_and_keeps_its_comments(seed):
    before = program(random.Random(seed))
    result = FIXER.fix_all(Snapshot(before), unsafe=True)
    after = apply_edits(before, result.edits)
    assert all(edit.end < following.start for edit, following in pairwise(result.edits))
    assert result.report == CHECKER.diagnose(Snapshot(after), FIXER.factors)
    assert findings(after) == []
    assert sorted(c[0] for c in comments(after)) == sorted(c[0] for c in comments(before))
    assert fixed(after) == after


@pytest.mark.parametrize("seed", range(40))
def test_any_text_around_a_value_reaches_the_database_unchanged(seed):
    dice = random.Random(seed)

    def noise():
        return "".join(dice.choices([*'ab %{}?:"é\n\t', "''", "--"], k=dice.randrange(5)))

    head, tail = f"SELECT max('{noise()}'), max('{noise()}", f"{noise()}') AS b FROM (SELECT 1)"
    braced = [part.replace("{", "{{").replace("}", "}}") for part in (head, tail)]
    query = dice.choice(
        [
            f"{head!r} +\n a + {tail!r}",
            f"{'%s'.join(part.replace('%', '%%') for part in (head, tail))!r} % a",
            f"{'{}'.join(braced)!r}.format(a)",
            f"f{'{a}'.join(braced)!r}",
        ]
    )
    before = f"import sqlite3\ndef get(db, a: str):\n return [*db.execute({query})]\n"
    after, db = fixed(before, unsafe=False), sqlite3.connect(":memory:")
    assert findings(before)
    assert not findings(after)
    assert run(before).get(db, "v") == run(after).get(db, "v")


@pytest.mark.parametrize("seed", range(10))
def test_composed_edits_do_what_both_steps_do(seed):
    dice = random.Random(seed)

    def edits(text):
        cuts = sorted(dice.sample(range(len(text) + 1), min(6, len(text)) // 2 * 2))
        spans = zip(cuts[::2], cuts[1::2], strict=True)
        return [Edit(a, dice.choice([a, b]), "xy"[: dice.randrange(3)]) for a, b in spans]

    for _ in range(200):
        text = "".join(dice.choices("abxy", k=12))
        first = edits(text)
        second = edits(middle := apply_edits(text, first))
        assert apply_edits(text, composed(text, first, second)) == apply_edits(middle, second)
