"""A notebook's cells as one text."""

import random

import pytest

from repairing import CHECKER
from wellform.core.findings import Factor
from wellform.core.text import Edit, Point, apply_edits
from wellform.python.files.notebook import Notebook
from wellform.python.syntax.grammar import syntax_error

IPYTHON = [
    "%matplotlib inline",
    "!echo \"it's (open",
    "!pip install a \\\n    b",
    "files = !ls -l | wc",
    "a, d['k'] = %time f(1)",
    "os.path?",
    "??os.path",
    "np.*load*?",
    '%%bash\nfor f in *; do\n  echo "$f\'s"\ndone',
    "\n%%capture out\n%%sql\nselect 1",
    "%%time\nx = 1",
    "for f in 'ab':\n    !rm {f}\n    %cd ..",
    "def f():\n    out = !ls\n    return out",
    "await f()",
    "x = [await y async for y in f(await g())]",
    "async with f() as g:\n    async for x in g:\n        await x",
    "print(f'{await f()}')",
    "pip install requests",
    "  x = 1\n  y = 2",
    "global x",
    "from __future__ import annotations",
]
PYTHON = [
    "x = (1\n% 2\n!= 3)",
    "x = 1 \\\n% 2",
    'x = """\n%magic\n!ls\nwhat?\nawait y\n"""',
    "print('a = %s' % 1, \"b = !c\")",
    "x %= 2  # why?",
    "x = y != 3",
    "async def f():\n    async with g():\n        await h()",
    "run = 1",
    "",
]
BROKEN = ['x = """', "f(1,", "x = 1 + \\", "if x:", "else:", "x = '", "\0", "return\n" * 40, "@a"]


def diagnosis(*cells, factors=(Factor.SECURITY,)):
    notebook = Notebook(cells)
    return notebook.reports(CHECKER.diagnose(notebook.snapshot, factors))


def places(report):
    return [(f.code, f.span.start.line, f.span.start.column) for f in report.findings]


def edited(cells, old, new):
    """The cells after replacing `old` in the joined text. A `|` in `old` marks an insertion."""
    notebook = Notebook(cells)
    start = notebook.snapshot.text.index(old.replace("|", "")) + max(old.find("|"), 0)
    edits = notebook.edits([Edit(start, start if "|" in old else start + len(old), new)])
    return edits and [apply_edits(cell, edits.get(index, [])) for index, cell in enumerate(cells)]


@pytest.mark.parametrize("cell", IPYTHON)
def test_ipython_compiles_and_nothing_moves(cell):
    notebook = Notebook(["x = 0", cell, "eval(x)"])
    assert syntax_error(notebook.snapshot.text) is None
    masked = notebook.snapshot.text[notebook.offset(1, 0) : notebook.offset(1, len(cell))]
    assert list(map(len, masked.split("\n"))) == list(map(len, cell.split("\n")))
    reports = diagnosis("x = 0", cell, "eval(x)")
    assert list(map(places, reports)) == [[], [], [("B307", 1, 1)]]
    assert not any(report.gaps for report in reports)


@pytest.mark.parametrize("cell", PYTHON)
def test_python_is_left_alone(cell):
    assert Notebook([cell]).snapshot.text == cell


def test_a_python_cell_magic_keeps_its_body_and_others_do_not():
    timed, shell = diagnosis("%%time\nawait f(eval(x))", "%%bash\neval(x)")
    assert (places(timed), places(shell)) == ([("B307", 2, 9)], [])


@pytest.mark.parametrize("broken", BROKEN)
def test_a_broken_cell_hides_nothing_in_the_others(broken):
    reports = diagnosis("import os as o", broken, '"""Text."""\no.system(x)', broken)
    assert places(reports[2]) == [("B605", 2, 1)]
    assert [len(report.gaps) for report in reports] == [0, 1, 0, 1]


def test_a_broken_cell_is_checked_as_far_as_it_can_be():
    _, report = diagnosis("x = 1\ny = 2", "eval(x)\ny = = 2")
    assert places(report) == [("B307", 1, 1)]
    [gap] = report.gaps
    assert gap.reason.startswith("syntax error on line 2") and gap.span.start == Point(2, 1)


def test_the_last_cell_ends_where_the_typing_does():
    notebook = Notebook(["!ls", "import os\nos.path.join(a, "])
    assert notebook.snapshot.text.endswith("import os\nos.path.join(a, ")
    assert notebook.locate(len(notebook.snapshot.text)) == (1, 26)
    assert notebook.is_masked(0, 3) and not notebook.is_masked(1, 26)


def test_offsets_map_both_ways():
    rng = random.Random(4)
    for _ in range(30):
        cells = rng.choices(IPYTHON + PYTHON + BROKEN, k=5)
        notebook = Notebook(cells)
        for index, cell in enumerate(cells):
            for offset in range(len(cell) + 1):
                assert notebook.locate(notebook.offset(index, offset)) == (index, offset)


def test_ruff_does_not_object_to_ipython():
    cells = ["import os\nimport sys", "%timeit os.getcwd()", "x = !ls\ndisplay(x)\nx"]
    reports = diagnosis(*cells, factors=set(Factor))
    assert list(map(places, reports)) == [[("F401", 2, 8)], [], []]


@pytest.mark.parametrize(
    ("cells", "old", "new", "result"),
    [
        (["!ls", "f(a)"], "a", "b", ["!ls", "f(b)"]),
        (["import a", "%%bash\nls"], "a\n|", "import b\n", ["import a\nimport b", "%%bash\nls"]),
        (["import a\n%cd .."], "a\n|", "import b\n", ["import a\nimport b\n%cd .."]),
        (["import a", "b"], "import a\n", "", ["", "b"]),
        (["x = !ls"], "_", "1", None),
        (["f(await a)"], "f(+     a)", "g(+     a)", None),
        (["%%time\nf()"], "| ", "import a\n", None),
        (["a", "b"], "a\n\nb", "c", None),
    ],
)
def test_an_edit_lands_in_its_cell_or_is_refused(cells, old, new, result):
    assert edited(cells, old, new) == result
