"""Taking ghost text is like typing it: closers come and are stepped over, and Tab still indents."""

import random

import pytest
from lsprotocol import types

from wellform.python.cursor import closers

SETTINGS = {"partial-suggestions": True, "confidence": 0.75}
NAMES = "alpha = beta = 1\n"


async def taken(editor, buffer):
    """The text after Tab in an editor that closes pairs, with its cursor."""
    for item in await editor.ghosts(buffer, invoked=False):
        closed = f"{item.insert_text}|{item.command.arguments[0]['closers']}"
        return buffer.after([types.TextEdit(item.range, closed)]).removeprefix(NAMES).rstrip("\r\n")
    return None


def retype(editor, buffer, marked):
    editor.replace(buffer, buffer.text, NAMES + marked.replace("|", "") + "\n")
    buffer.cursor = len(NAMES) + marked.index("|")


@pytest.mark.parametrize(
    ("marked", "sure", "rest", "expected"),
    [
        ("x = |", 'open("/', '")', 'x = open("/|")'),
        ("x = |", 'str(f"at {', '}")', 'x = str(f"at {|}")'),
        ("x = |", 'str(r"ab\\(', '")', 'x = str(r"ab\\(|")'),
        ("x = |", "max(\n    1,\n    len([", "]))", "x = max(\n    1,\n    len([|]))"),
        ("x = max(|)", "len([", "]))", "x = max(len([|]))"),
        ("x = max(|, 2)", "len([", "]), 2)", "x = max(len([|]), 2)"),
        ('x = max("🙂|")', 'abc", len(', "))", 'x = max("🙂abc", len(|))'),
        ("x = max(\n    len(|))", "alpha), abs(", "))", "x = max(\n    len(alpha), abs(|))"),
        ("x = str(|)", "alpha).strip(", ")", "x = str(alpha).strip(|)"),
        ("if max(|)", "alpha) and len(", "):", "if max(alpha) and len(|)"),
    ],
)
async def test_a_part_leaves_the_closers_that_typing_would(scripted, marked, sure, rest, expected):
    editor = await scripted(f"{sure}1{rest}", f"{sure}2{rest}", settings=SETTINGS)
    buffer = editor.open(f"{NAMES}{marked}\n")
    assert await taken(editor, buffer) == expected


async def test_closers_that_come_while_a_part_is_typed_along_are_kept(scripted):
    editor = await scripted('max(len("abc"), min(1))', 'max(len("abc"), min(2))', settings=SETTINGS)
    buffer = editor.open("")
    for typed in ("|", "max(|)", "max(len(|))", 'max(len("a|"))', 'max(len("abc"), |)'):
        retype(editor, buffer, f"x = {typed}")
        assert await taken(editor, buffer) == 'x = max(len("abc"), min(|))', typed


async def test_the_cursor_stays_before_closers_that_nothing_follows(scripted):
    editor = await scripted('abc"))', settings=SETTINGS)
    assert await taken(editor, editor.open('x = str(len("|"))\n')) == 'x = str(len("abc|"))'


async def test_closers_alone_are_no_suggestion(scripted):
    editor = await scripted('"))', settings=SETTINGS)
    assert await taken(editor, editor.open('x = str(len("a|"))\n')) is None


def test_any_cut_of_a_line_leaves_it_balanced():
    chance = random.Random(0)

    def expression(depth):
        forms = ["f({}, {})", "[{}, {}]", "{{{}: {}}}", "({} + {})"]
        if not depth:
            return chance.choice(["a", '"b\\""', "'(c)'", 'f"{d}"'])
        return chance.choice(forms).format(
            expression(depth - 1), expression(chance.randrange(depth))
        )

    for _ in range(300):
        line = expression(3)
        first, second = sorted(chance.sample(range(len(line) + 1), 2))
        if "\\" not in (line[first - 1], line[second - 1]):
            after = closers.typing("", line[:first]).added
            assert closers.pending(line[:first], after) == after
            stepped_over, added = closers.typing(line[:first], line[first:second])
            assert added + after[stepped_over:] == closers.typing("", line[:second]).added


@pytest.mark.parametrize("marked", ["def f():\n    |return 1", "def f():\n  |  return 1", "|# end"])
async def test_nothing_is_shown_in_the_indentation_before_code(scripted, marked):
    editor = await scripted("alpha = 2; ", "  alpha = 2\n    ", raw=True)
    assert await taken(editor, editor.open(f"{NAMES}{marked}\n")) is None
    assert "Tab indents" in (await editor.status()).silence


async def test_a_dedented_line_gets_nothing_until_it_is_indented_again(scripted):
    editor, head = await scripted("print(alpha)"), "def f():\n\tif alpha:\n"
    buffer = editor.open(f"{NAMES}{head}\t\tbeta()\n\t\t|\n")

    def key(removed, text):
        span = types.Range(buffer.position(buffer.cursor - removed), buffer.position(buffer.cursor))
        buffer.text, buffer.version = buffer.after([types.TextEdit(span, text)]), buffer.version + 1
        buffer.cursor += len(text) - removed
        identifier = types.VersionedTextDocumentIdentifier(buffer.version, buffer.uri)
        change = types.TextDocumentContentChangePartial(span, text)
        editor.client.text_document_did_change(
            types.DidChangeTextDocumentParams(identifier, [change])
        )

    backspace, tab, enter = (1, ""), (0, "\t"), (0, "\n\t")
    for pressed, is_shown in [(backspace, 0), (backspace, 0), (tab, 0), (tab, 1), (enter, 1)]:
        key(*pressed)
        assert bool(await taken(editor, buffer)) == is_shown


@pytest.mark.parametrize(
    ("table", "is_shown"), [("", True), ("partial-suggestions = false", False)]
)
async def test_a_clients_wish_for_parts_gives_way_to_the_project(start, tmp_path, table, is_shown):
    (tmp_path / "pyproject.toml").write_text(f"[tool.wellform]\nconfidence = 0.75\n{table}\n")
    editor = await start("sorted(1)", "sorted(2)", experimental={"partialSuggestions": True})
    buffer = editor.open("x = |\n", (tmp_path / "a.py").as_uri())
    assert bool(await taken(editor, buffer)) == is_shown
