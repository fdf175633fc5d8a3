"""What all rules share: names, imports and layout."""

import pytest

from repairing import check, declines, fixed
from wellform.core.fixes import Safety
from wellform.core.text import Edit
from wellform.python.syntax.imports import added_imports

IMPORTS = {
    "below the shebang, the docstring and __future__": """
          #!/usr/bin/env python
          '''Doc.'''
          from __future__ import annotations
        +
        + import ast
        +
        - x = eval(text)
        + x = ast.literal_eval(text)
    """,
    "in order, and once for several fixes": """
          import abc
        + import ast
          import sys

          import yaml
        - x = eval(a), eval(b)
        + x = ast.literal_eval(a), ast.literal_eval(b)
    """,
    "above other packages": """
        + import ast
        +
          import yaml
        - x = eval(text)
        + x = ast.literal_eval(text)
    """,
    "a parameter shadows the module": """
          import ast
        + from ast import literal_eval
          def f(ast):
        -     return eval(ast)
        +     return literal_eval(ast)
    """,
    "both names are taken": """
        + from ast import literal_eval as _literal_eval
        +
          ast = literal_eval = None
        - x = eval(text)
        + x = _literal_eval(text)
    """,
    "a later import in the function makes the name local": """
        + from ast import literal_eval
        +
        +
          def f():
        -     x = eval(text)
        +     x = literal_eval(text)
              import ast
    """,
    "an earlier import in the function serves": """
          def f():
              import ast as syntax
        -     return eval(text)
        +     return syntax.literal_eval(text)
    """,
    "an import in another function does not": """
        + import ast
        +
        +
          def f():
              import ast
        - x = eval(text)
        + x = ast.literal_eval(text)
    """,
    "an optional package stays optional": """
          def f():
        -     from Cryptodome.Hash import MD5
        +     from Cryptodome.Hash import MD5, SHA256
        -     return MD5.new(data)
        +     return SHA256.new(data)
    """,
}

LAYOUT = {
    "one argument a line": """
          import requests
          requests.get(
              url,  # where
        +     timeout=30,
          )
    """,
    "no trailing comma, and parentheses of its own": """
          import requests
          requests.get(
        -     (url)  # where
        +     (url),  # where
        +     timeout=30
          )
    """,
    "aligned": """
          import requests
          requests.post(url,
        -               data=data)
        +               data=data,
        +               timeout=30)
    """,
    "text that is not ASCII before the call": """
          import requests
        - s = "é🙂"; requests.get("é")
        + s = "é🙂"; requests.get("é", timeout=30)
    """,
    "inside an f-string": """
          import requests
        - print(f"é {requests.get(url).text!r}")
        + print(f"é {requests.get(url, timeout=30).text!r}")
    """,
    "the last argument goes, the comment before it stays": """
          import yaml
        - yaml.load(text,  # what
        -           Loader=yaml.Loader)
        + yaml.safe_load(text,  # what
        +           )
    """,
}


@pytest.mark.parametrize("case", IMPORTS)
def test_imports(case):
    check(IMPORTS[case])


@pytest.mark.parametrize("case", LAYOUT)
def test_layout(case):
    check(LAYOUT[case])


def test_a_file_without_a_final_newline():
    assert fixed("x = eval(a)") == "import ast\n\nx = ast.literal_eval(a)"


@pytest.mark.parametrize(
    "use",
    [
        "class A:\n yaml = 1\n def f(self): return yaml.load(t)",
        "x = [yaml for yaml in yaml.load(t)]",
        "def f(yaml=yaml.load(t)): ...",
        "def f():\n yaml = 1\n def g():\n  global yaml\n  return yaml.load(t)",
    ],
)
def test_a_name_in_another_scope_hides_nothing(use):
    text = f"import yaml\n{use}\n"
    assert fixed(text, unsafe=False) == text.replace("yaml.load", "yaml.safe_load")


@pytest.mark.parametrize(
    "use",
    [
        "x = [yaml.load(t) for yaml in parsers]",
        "f = lambda yaml: yaml.load(t)",
        "def f():\n with YAML() as yaml: yaml.load(t)",
        "def f(yaml):\n def g(): return yaml.load(t)",
        "def f(x):\n [(yaml := p) for p in x]\n yaml.load(t)",
        "def f(x):\n match x:\n  case [yaml]: yaml.load(t)",
        "yaml = YAML()\nyaml.load(t)",
    ],
)
def test_a_name_that_hides_the_module(use):
    declines(f"import yaml\n{use}\n")


def test_an_import_with_a_fallback():
    check(
        """
          try: import yaml
          except ImportError: yaml = None
        - yaml.load(text)
        + yaml.safe_load(text)
        """,
        Safety.SAFE,
    )


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Flask, request, send_file", "Flask, request, send_file, send_from_directory"),
        ("request, send_file, url_for", "request, send_file, send_from_directory, url_for"),
        ("url_for, send_file, request", "url_for, send_file, request, send_from_directory"),
        (
            "(\n  request,\n  send_file,\n)",
            "(\n  request,\n  send_file,\n  send_from_directory,\n)",
        ),
    ],
)
def test_a_name_joins_an_import_from_its_module(before, after):
    def program(names, call):
        return f"from flask import {names}\ndef get(base):\n    return {call}\n"

    old = program(before, "send_file(base / request.args['name'])")
    new = program(after, "send_from_directory(base, request.args['name'])")
    assert fixed(old) == new
    edit = Edit(0, old.index("\ndef"), new[: new.index("\ndef")])
    assert added_imports(old, [edit]) == ["from flask import send_from_directory"]


def test_a_library_is_imported_above_the_projects_own_modules(tmp_path):
    (tmp_path / "shop.py").write_text("DOCS = 'docs'")
    text = """from flask import abort, request

from shop import DOCS

def view():
    return open(DOCS + "/" + request.args["name"])
"""
    lines = fixed(text, path=tmp_path / "app.py").splitlines()
    assert lines[1:4] == ["from werkzeug.security import safe_join", "", "from shop import DOCS"]
