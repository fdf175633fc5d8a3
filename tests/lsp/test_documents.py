"""Documents as editors really send them, and the findings in them."""

import pytest
from lsprotocol import types

from editor import until

pushed_or_pulled = pytest.mark.parametrize("pull", [False, True], ids=["pushed", "pulled"])


@pushed_or_pulled
async def test_a_finding_has_its_source_code_and_link(start, pull):
    editor = await start(pull=pull)
    [found] = await editor.diagnostics(editor.open("eval(input())\n"))
    assert (found.source, found.code) == ("wellform", "B307")
    assert found.code_description.href.startswith("https://bandit.readthedocs.io/")
    assert bool(editor.pushed) != pull
    assert bool(editor.capabilities.diagnostic_provider) or not pull


@pytest.mark.parametrize(("encoding", "column"), [("utf-8", 14), ("utf-16", 11), ("utf-32", 10)])
async def test_ranges_are_exact_in_each_encoding(start, encoding, column):
    editor = await start(".5", encoding=encoding)
    buffer = editor.open('s = "é🙂"; eval(x); y = 0|\n')
    [found] = await editor.diagnostics(buffer)
    assert editor.capabilities.position_encoding == encoding
    assert (found.range.start.character, found.range.end.character) == (column, column + 7)
    [item] = await editor.ghosts(buffer)
    editor.replace(buffer, "y = 0", "y = 1")
    editor.replace(buffer, "eval(x)", "exec(x)")
    assert await editor.underlined(buffer) == [("B102", "exec(x)")]
    assert item.range.start.character == column + 14


@pytest.mark.parametrize("odd", ["\f", "\u2028", "\x85", "\x1c"])
async def test_only_cr_and_lf_end_a_line(scripted, odd):
    editor = await scripted()
    buffer = editor.open(f"# a{odd}b\nx = 1\ny = 2\n")
    editor.replace(buffer, "2", "eval(x)")
    [found] = await editor.diagnostics(buffer)
    assert (found.range.start.line, buffer.at(found.range)) == (2, "eval(x)")


async def test_two_spellings_of_a_uri_are_one_document(start):
    editor = await start(pull=True)
    buffer = editor.open("x = 1\n", "file:///d%3A/a.py")
    buffer.uri = "file:///D:/a.py"
    editor.replace(buffer, "1", "eval('1')")
    buffer.uri = "file:///d:/a.py"
    assert await editor.underlined(buffer) == [("B307", "eval('1')")]


async def test_an_unsaved_file_under_a_path_with_spaces_and_accents(scripted, tmp_path):
    folder = tmp_path / "mon café"
    folder.mkdir()
    (folder / ".bandit").write_text("[bandit]\nskips = B102\n")
    editor = await scripted()
    buffer = editor.open("exec('')\neval('')\n", (folder / "é.py").as_uri())
    assert await editor.underlined(buffer) == [("B307", "eval('')")]


async def test_files_as_people_save_them(scripted):
    editor = await scripted()
    for text, expected in {
        "\ufeffeval(x)\n": [("B307", "eval(x)")],
        "# coding: latin-1\ns = 'é'; eval(x)\n": [("B307", "eval(x)")],
        "x = 1\neval(x)": [("B307", "eval(x)")],
        "x = 1\r\neval(x)\r\n": [("B307", "eval(x)")],
        "x = 1\reval(x)\r": [("B307", "eval(x)")],
        "": [],
    }.items():
        assert await editor.underlined(editor.open(text)) == expected, text


async def test_the_line_of_the_argument_is_underlined(scripted):
    editor = await scripted()
    [found] = await editor.diagnostics(editor.open('connect(\n    "db",\n    password="k9")\n'))
    assert (found.code, found.range.start.line, found.range.end.line) == ("B106", 2, 2)


async def test_suppression_in_either_spelling_and_one_diagnostic_without(scripted):
    editor = await scripted(settings={"ruff-diagnostics": True})
    for comment, codes in {
        "  # nosec B307": [],
        "  # nosec": [],
        "  # noqa: S307": [],
        "  # nosec B101": ["B307"],
        "": ["B307"],
    }.items():
        found = await editor.diagnostics(editor.open(f"x = input()\neval(x){comment}\n"))
        assert [each.code for each in found] == codes, comment


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (".bandit", "[bandit]\nskips = B102\nexclude = ./legacy\n"),
        ("pyproject.toml", '[tool.bandit]\nskips = ["B102"]\nexclude_dirs = ["legacy"]\n'),
    ],
)
async def test_the_projects_bandit_settings_are_honoured(scripted, tmp_path, name, content):
    (tmp_path / name).write_text(content)
    editor, text = await scripted(), "exec('')\neval('')\n"
    assert await editor.underlined(editor.open(text, (tmp_path / "a.py").as_uri())) == [
        ("B307", "eval('')")
    ]
    assert await editor.underlined(editor.open(text, (tmp_path / "legacy/a.py").as_uri())) == []


async def test_assert_is_no_finding_in_a_test_file(scripted):
    editor = await scripted(settings={"severity": "low"})
    assert await editor.underlined(editor.open("assert 1\n", "file:///p/test_a.py")) == []
    assert await editor.underlined(editor.open("assert 1\n", "file:///p/a.py")) == [
        ("B101", "assert 1")
    ]


async def test_a_file_that_does_not_parse_is_never_clean_and_never_fixed(scripted):
    editor = await scripted()
    assert await editor.underlined(editor.open("def f(:\n")) == [("unchecked", "def f(:")]
    buffer = editor.open("import yaml\nyaml.load(input())\ndef f(:\n")
    assert [code for code, _ in await editor.underlined(buffer)] == ["B506", "unchecked"]
    assert not await editor.actions(buffer, only=["source.fixAll"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x = 1\n" * 900_000, "over the limit of 5 MB"),
        ("x = " + "(" * 500 + ")" * 500 + "\n", "nested more deeply"),
        ("x = 1\0\n", "null byte"),
    ],
    ids=["large", "deep", "null"],
)
async def test_a_file_that_cannot_be_worked_on_is_refused_with_the_cause(scripted, text, cause):
    editor = await scripted("1")
    buffer = editor.open("y = |\n" + text)
    [found] = await editor.diagnostics(buffer)
    assert found.code == "unchecked"
    assert cause in found.message
    assert not await editor.ghosts(buffer)
    assert not await editor.ghosts(buffer)
    assert [cause in message for message in editor.messages] == [True]


async def test_python_2_is_not_taken_for_a_newer_python(scripted):
    editor = await scripted()
    text = "try:\n    pass\nexcept OSError, error:\n    print error\n"
    [found] = await editor.diagnostics(editor.open(text))
    assert found.message.startswith("Not fully checked: syntax error on line")


async def test_syntax_newer_than_the_servers_python_is_named(scripted):
    text = "x = t'{1}'\n"
    try:
        compile(text, "", "exec")
    except SyntaxError:
        editor = await scripted()
        [found] = await editor.diagnostics(editor.open(text))
        assert "added in Python 3.14" in found.message
    else:
        pytest.skip("this Python has the newest syntax")


async def test_advice_is_part_of_the_message(scripted):
    editor = await scripted(settings={"severity": "notice"})
    found = await editor.diagnostics(editor.open("import pickle\npickle.loads(b'')\n"))
    assert "JSON" in next(each.message for each in found if each.code == "B301")


async def test_closing_a_document_clears_its_findings(scripted):
    editor = await scripted()
    buffer = editor.open("eval('')\n")
    assert await editor.diagnostics(buffer)
    editor.client.text_document_did_close(types.DidCloseTextDocumentParams(buffer.id))
    await until(lambda: not editor.pushed[buffer.uri][1])
