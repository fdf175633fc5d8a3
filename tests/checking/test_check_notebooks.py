"""Saved notebooks."""

import json

from check_project import FIXABLE, FLAWED, check_json, notebook, read, write


def as_strings(document):
    cells = [cell | {"source": "".join(cell["source"])} for cell in document["cells"]]
    return document | {"cells": cells}


LAYOUTS = {
    "jupyter": lambda document: json.dumps(document, indent=1, ensure_ascii=False) + "\n",
    "colab": lambda document: json.dumps(document, separators=(",", ":")),
    "windows": lambda document: "\ufeff" + json.dumps(document, indent="\t").replace("\n", "\r\n"),
    "strings": lambda document: json.dumps(as_strings(document), indent=2),
    "escapes": lambda document: json.dumps(document, indent=2).replace("!ls /", r"!ls \/"),
}


def layouts(*cells):
    document = notebook(*cells)
    return {f"{name}.ipynb": save(document).encode() for name, save in LAYOUTS.items()}


def test_a_fix_keeps_the_layout_and_the_outputs(tmp_path):
    shell, timed = "%%bash\neval $x", "%%time\r\n!ls /\r\nrows = await f(eval(text), 'é')\r\n"
    write(tmp_path, layouts("%cd data\nimport abc", shell, timed))
    run = check_json(tmp_path, ".", "--fix", "--unsafe-fixes")
    timed = timed.replace("eval(", "ast.literal_eval(").replace("rows", "import ast\r\n\r\nrows")
    expected = layouts("%cd data\nimport abc", shell, timed)
    assert (run.status, run.json) == (0, []) and read(tmp_path, expected) == expected


def test_findings_are_placed_by_cell_and_some_cannot_be_fixed(tmp_path):
    documents = {
        "broken.ipynb": notebook('x = """', FIXABLE),
        "masked.ipynb": notebook("import requests", "!pip list\nrequests.get(u, timeout=None)"),
        "r.ipynb": notebook(f"x <- 1\n{FLAWED}", language="R"),
    }
    files = {name: json.dumps(document).encode() for name, document in documents.items()}
    write(tmp_path, files)
    run = check_json(tmp_path, ".", "--fix")
    assert run.status == 2 and read(tmp_path, files) == files
    assert run.pick("path", "cell", "line", "code") == [
        ("broken.ipynb", 3, 2, "B506"),
        ("broken.ipynb", 2, 1, "unchecked"),
        ("masked.ipynb", 3, 2, "B113"),
    ]


def test_ruffs_fixes_spare_what_a_magic_uses(tmp_path):
    source = json.dumps(notebook("import os\nimport sys\n", "%timeit os.getcwd()")).encode()
    arguments = "-", "--stdin-filename=a.ipynb", "--ruff-diagnostics", "--fix", "--unsafe-fixes"
    run = check_json(tmp_path, *arguments, stdin=source)
    assert run.json == notebook("import os\n", "%timeit os.getcwd()")
