"""What is left out of a long file changes no result."""

import pytest

from marked import completed, engine_with, suggestions
from scripted import Script
from wellform.core.text import Snapshot
from wellform.evaluation.cursors import library_files
from wellform.python.cursor.elision import elided
from wellform.python.facts import Facts
from wellform.python.semantics.scopes import Scopes, undefined_names
from wellform.python.syntax.grammar import parse, syntax_error

PADDING = "".join(f"def far_{n}(x):\n    y = x + {n}\n    return y\n\n\n" for n in range(300))


def bound_names(text):
    return Scopes(parse(text)).globals()


@pytest.mark.parametrize("path", library_files(), ids=lambda path: path.name)
def test_an_elided_file_compiles_and_keeps_its_lines_and_names(path):
    text = path.read_text("utf-8")
    short = elided(text, len(text), 200, Facts())
    assert len(short) < len(text) and short.endswith(text[-200:])
    assert short.count("\n") == text.count("\n")
    assert not syntax_error(short)
    assert undefined_names(short) <= undefined_names(text)


def test_edits_and_findings_are_placed_in_the_whole_file():
    marked = f'"""Top."""\n\nimport sys\n\n\n{PADDING}def here(x):\n    |\n\n\n{PADDING}'
    says = "return far_0(os.sep, eval(x))"
    [text] = completed(marked, Script([says]), repair_threshold=0)
    assert text == marked.replace("|", says).replace("import sys", "import os\nimport sys")
    [finding] = suggestions(marked, Script([says]), repair_threshold=0)[0].findings
    assert text.split("\n")[finding.span.start.line - 1].endswith("eval(x))")


@pytest.mark.parametrize("path", library_files(), ids=lambda path: path.name)
def test_an_outline_below_the_cursor_compiles_and_keeps_its_names(path):
    text = path.read_text("utf-8")
    short = elided(text, 0, 200, Facts())
    assert short.startswith(text[:200]) and short.count("\n") == text.count("\n")
    assert not syntax_error(short)
    assert bound_names(short) >= bound_names(text)


def test_code_at_any_distance_keeps_its_names_its_imports_and_its_attributes():
    far = (
        "import sqlite3\ntry:\n    import pickle as codec\nexcept ImportError:\n    codec = None\n"
        "db = sqlite3.connect('a'); N = 1\n\nclass Far:\n    pass\n\n"
        "def fill(near):\n    near.size = 1\n"
    )
    marked = f"{PADDING}{far}\n{PADDING * 2}class Near:\n    pass\n\n\ndef here(x):\n    |\n"
    assert "class Far" not in elided(marked, len(marked), 2304, Facts())
    says = "return Far().any, N, Near().size, Near().made_up, codec.loads(db)"
    [only] = suggestions(marked, Script([says]), repair_threshold=0)
    assert [f.code for f in only.findings] == ["B301", "no-attribute"]
    assert "made_up" in only.findings[1].message


def test_an_import_goes_in_its_place_and_a_far_use_of_one_counts():
    top = '#!/usr/bin/env python3\n"""Top."""\n\nVERSION = 1\n\nfrom datetime import date\n'
    marked = (
        f"{top}\n\ndef today():\n    return date.today()\n\n\n{PADDING * 2}def here(x):\n    |\n"
    )
    [only] = suggestions(marked, Script(["date = json.loads(x)\n    return date"]))
    assert (only.additions[0].start, only.findings) == (top.index("VERSION"), ())


def test_a_far_function_that_sets_a_global_still_counts():
    marked = f"\ndef start():\n    global state\n    state = 1\n\n\n{PADDING}print(|)\n"
    assert not suggestions(marked, Script(["state)"]))[0].findings


@pytest.mark.parametrize(
    "text",
    [
        "\ndef f(self, x):\n    self.lambda_ = x  # not self.lambda = x\n",
        "\ndef f(x):\n    a = 1\n\f    return a\n",
        'T = """\ndef main():\n    pass\n# end"""\n',
        "\ndef नमस्ते():\n    pass\n",
        "from django.utils import safestring\nx = 'a'\ndef f():\n    x = input()\n"
        "safestring.mark_safe(x)\n",
        "if a: pass\n" + "elif a: pass\n" * 1100,
    ],
    ids=range(6),
)
def test_awkward_files_are_elided_and_rescanned_faithfully(text):
    short = elided(text + PADDING, len(text + PADDING), 100, Facts())
    assert not syntax_error(short)
    assert bound_names(short) == bound_names(text + PADDING)
    engine, edited = engine_with(), Snapshot(f"{text}done = 1\n")
    engine.diagnose(Snapshot(text), incremental=True)
    assert engine.diagnose(edited, incremental=True) == engine.diagnose(edited)
