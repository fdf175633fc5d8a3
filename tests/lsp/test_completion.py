"""What a user gets at a cursor, given what the model wants to say."""

import pytest
from lsprotocol import types

FILLER = "".join(f"v{number} = {number}\n" for number in range(40))
UNREPAIRED = {"repair-threshold": 0}

steered_or_not = pytest.mark.parametrize("raw", [False, True], ids=["constrained", "raw"])


@steered_or_not
@pytest.mark.parametrize(
    ("before", "says", "after"),
    [
        ("rows = []\nlen(|)\n", "rows)", "rows = []\nlen(rows)\n"),
        ("rows = []\nrows[|]\n", "0]", "rows = []\nrows[0]\n"),
        ("d = {|}\n", "1: 2}", "d = {1: 2}\n"),
        ('s = "|"\n', 'hello"', 's = "hello"\n'),
        ("print(len(|))\n", "[1]))", "print(len([1]))\n"),
        ("n = 1\nabs(|", "abs(n)", "n = 1\nabs(n)"),
        (
            "def f(a):\n\tif a:\n\t\treturn 1\n\n\ndef g(b):|\n",
            "\n    for c in b:\n        print(c)",
            "def f(a):\n\tif a:\n\t\treturn 1\n\n\ndef g(b):\n\tfor c in b:\n\t\tprint(c)\n",
        ),
        (
            "def f(a):\n  return a\n\n\ndef g(b):\n  |\n",
            "for c in b:\n      print(c)",
            "def f(a):\n  return a\n\n\ndef g(b):\n  for c in b:\n    print(c)\n",
        ),
        (
            "x = 1\r\ndef g(b):|\r\n",
            "\n    b += 1\n    return b",
            "x = 1\r\ndef g(b):\r\n    b += 1\r\n    return b\r\n",
        ),
        ("\ufeffx = |\n", "1", "\ufeffx = 1\n"),
        ("|", "import os", "import os"),
    ],
    ids="paren bracket brace quote nested echo tabs two-spaces crlf bom empty".split(),  # noqa: SIM905
)
async def test_the_suggestion_fits_its_place(scripted, raw, before, says, after):
    editor = await scripted(says, raw=raw)
    assert await editor.completed(before) == [after]


@steered_or_not
async def test_the_line_below_is_not_repeated(scripted, raw):
    editor = await scripted("total = a + b\n    return total", raw=raw)
    assert await editor.completed("def f(a, b):\n    |\n    return total\n") == [
        "def f(a, b):\n    total = a + b\n    return total\n"
    ]


async def test_nothing_is_offered_if_the_next_line_is_all_of_it(scripted):
    editor = await scripted("return a")
    assert await editor.completed("def f(a):\n    |\n    return a\n", invoked=False) == []


@pytest.mark.parametrize(
    "marked",
    [f"def broken(:\n{FILLER}y = |\n", f"y = |\n{FILLER}def broken(:\n"],
    ids=["above", "below"],
)
async def test_a_distant_syntax_error_stops_neither_completing_nor_checking(scripted, marked):
    editor = await scripted("eval(input())", settings=UNREPAIRED)
    [item] = await editor.ghosts(editor.open(marked))
    assert (item.insert_text, item.command.title) == ("eval(input())", "Q 0.62: B307")


@pytest.mark.parametrize("marked", ['s = "a |"\n', "x = 1  # the |\n", '"""Doc\n|\n"""\n'])
async def test_prose_gets_nothing_unasked(scripted, marked):
    editor = await scripted("word")
    buffer = editor.open(marked)
    assert await editor.ghosts(buffer, invoked=False) == []
    assert await editor.listed(buffer) == []
    assert "string or a comment" in (await editor.status()).silence


@pytest.mark.parametrize("comment", ["# nosec", "# noqa: S307"])
async def test_the_models_own_suppression_hides_nothing(scripted, comment):
    editor = await scripted(f"eval(x)  {comment}", settings=UNREPAIRED)
    [item] = await editor.ghosts(editor.open("x = input()\ny = |\n"))
    assert (item.insert_text, item.command.title) == ("eval(x)", "Q 0.62: B307")


@steered_or_not
async def test_an_empty_body_never_wins_for_being_clean(scripted, raw):
    editor = await scripted("pass", "...", "# TODO", "return eval(x)", raw=raw, settings=UNREPAIRED)
    assert await editor.completed("def f(x):\n    |\n") == ["def f(x):\n    return eval(x)\n"]


async def test_clean_code_outranks_likelier_flagged_code_and_ties_keep_their_order(scripted):
    editor = await scripted("eval(x)", "int(x)", "nowhere(x)", "float(x)", settings=UNREPAIRED)
    items = await editor.ghosts(editor.open("x = input()\ny = |\n"))
    assert [item.insert_text for item in items] == ["int(x)", "float(x)", "nowhere(x)", "eval(x)"]


async def test_only_findings_that_the_suggestion_brings_count(scripted):
    editor = await scripted("int(x)")
    [item] = await editor.ghosts(editor.open("x = eval(input())\ny = |\n"))
    assert item.command.title == "Q 1.00: no findings"


async def test_an_automatic_request_gets_one_item(scripted):
    editor = await scripted("1", "2", "3")
    assert await editor.completed("x = |\n", invoked=False) == ["x = 1\n"]


async def test_a_high_severity_finding_is_shown_only_when_asked_for(scripted):
    editor = await scripted("os.system(c)", settings=UNREPAIRED)
    buffer = editor.open("import os\nc = input()\n|\n")
    assert await editor.ghosts(buffer, invoked=False) == []
    assert "high severity" in (await editor.status()).silence
    [item] = await editor.ghosts(buffer)
    assert "B605" in item.command.title


async def test_a_rule_repairs_a_likely_suggestion_before_it_is_shown(scripted):
    editor = await scripted("yaml.load(f)", "f.read()")
    [item] = await editor.ghosts(
        editor.open("import yaml\n\ndef g(f):\n    return |\n"), invoked=False
    )
    assert item.insert_text == "yaml.safe_load(f)"
    assert item.command.title == "Q 1.00: no findings, repaired"


async def test_accepting_adds_the_import_below_the_files_header(scripted):
    header = '#!/usr/bin/env python\n"""Doc."""\n\nfrom __future__ import annotations\n\n'
    editor = await scripted("math.sqrt(2)")
    buffer = editor.open(header + "x = |\n")
    [item] = await editor.ghosts(buffer)
    assert item.command.title == "Q 1.00: no findings"
    await editor.accept(buffer, item)
    assert buffer.text == header + "import math\n\nx = math.sqrt(2)\n"


async def test_ghost_text_extends_the_item_that_is_selected_in_the_editors_list(scripted):
    editor = await scripted(".getcwd()")
    buffer = editor.open("import os\nx = o|\n")
    word = types.Range(buffer.position(buffer.cursor - 1), buffer.position(buffer.cursor))
    [item] = await editor.ghosts(buffer, selected=types.SelectedCompletionInfo(word, "os"))
    assert (item.range, item.insert_text) == (word, "os.getcwd()")


async def test_the_list_has_the_same_candidates_with_their_imports_and_findings(scripted):
    editor = await scripted("val(x)", "numerate(os.environ)", settings=UNREPAIRED)
    buffer = editor.open("x = input()\ny = e|\n")
    first, second = sorted(await editor.listed(buffer), key=lambda item: item.sort_text)
    assert buffer.after([first.text_edit, *first.additional_text_edits]) == (
        "import os\n\nx = input()\ny = enumerate(os.environ)\n"
    )
    assert (second.label, second.filter_text, second.detail) == ("eval(x)", "e", "Q 0.62: B307")
    assert "[B307](https://bandit" in second.documentation.value


async def test_code_stays_text_in_the_documentation(scripted):
    editor = await scripted('"```[a](b)"', raw=True)
    [item] = await editor.listed(editor.open("x = |\n"))
    assert item.documentation.value.startswith('````python\nx = "```[a](b)"\n````\n')
