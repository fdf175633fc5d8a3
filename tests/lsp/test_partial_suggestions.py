"""Automatic suggestions that stop where the model gets unsure.

Where the scripted model has two ways to go on, the first has a probability of 0.73.
"""

import pytest

from editor import until

SETTINGS = {"partial-suggestions": True, "confidence": 0.75}
NAMES = "import subprocess, yaml\nalpha = beta = 1\n"


@pytest.fixture
async def shown(scripted):
    """The line with each part that is offered in turn, as long as the user takes them."""

    async def shown(marked, *says, **settings):
        editor = await scripted(*says, settings=SETTINGS | settings)
        buffer, lines = editor.open(NAMES + marked), []
        for item in await editor.ghosts(buffer, invoked=False):
            lines.append(buffer.with_ghost(item).removeprefix(NAMES))
        return lines

    return shown


async def test_only_the_sure_start_is_shown(shown):
    assert await shown("x = |\n", "sorted(alpha)", "sorted(beta)") == ["x = sorted(\n"]


async def test_a_doubtful_end_is_offered_as_the_next_part(scripted):
    editor = await scripted(
        "sorted(alpha)", "sorted(beta)", settings=SETTINGS | {"confidence": 0.3}
    )
    buffer = editor.open(NAMES + "x = |\n")
    for part in ("sorted(", "alpha)"):
        [item] = await editor.ghosts(buffer, invoked=False)
        assert item.insert_text == part
        editor.replace(buffer, buffer.text, buffer.with_ghost(item))
        buffer.cursor += len(part)


async def test_a_bare_client_gets_a_whole_statement_or_nothing(shown):
    bare = {"partial-suggestions": False}
    assert await shown("x = |\n", "sorted(alpha)", "sorted(beta)", **bare) == []
    assert await shown("x = |\n", "sorted(alpha)", **bare) == ["x = sorted(alpha)\n"]


async def test_a_part_does_not_split_a_word(shown):
    assert await shown("x = |\n", "alpha + abs(1)", "alpha + all([])") == ["x = alpha +\n"]
    assert await shown("x = |\n", "abs(1)", "abs_(1)") == []


@pytest.mark.parametrize(
    ("marked", "sure", "rests"),
    [
        ("x = alp|", "ha", (" + 1", " - 1")),
        ("|", "def", (" f():", " g():")),
        ("coun|", "t =", (" 1", " 2")),
        ("x |", "= [", ("1]", "2]")),
        ("x = max([[[1|", "]]])", (" + 1", " - 1")),
    ],
)
async def test_a_few_keys_or_signs_are_not_worth_a_tab(shown, marked, sure, rests):
    assert await shown(f"{marked}\n", *(sure + rest for rest in rests)) == []


async def test_a_short_name_is_worth_a_tab(shown):
    assert await shown("import re as |\n", "rex") == ["import re as rex\n"]


async def test_a_part_does_not_stop_at_the_first_word_of_another_line(shown):
    says = (f"print(alpha)\n    for {name} in []:\n        print()\n" for name in "ab")
    assert await shown("def f():\n    |\n", *says) == ["def f():\n    print(alpha)\n"]


async def test_a_part_takes_in_a_space_that_has_to_follow(shown):
    assert await shown("|\n", "total = 1", "total = 2") == ["total = \n"]
    assert await shown("x = |\n", "alpha if 1 else 2", "alpha if 2 else 1") == ["x = alpha if \n"]


async def test_a_part_goes_inside_the_closers_that_the_editor_typed(shown):
    says = "alpha, beta)", "alpha, 2)"
    assert await shown("print(|)\n", *says) == ["print(alpha,)\n"]
    assert await shown("if max(|)\n", *(f"{each}:" for each in says)) == ["if max(alpha,)\n"]
    assert await shown("if max(|)\n", "alpha) > 1:", "alpha) < 1:") == ["if max(alpha)\n"]
    assert await shown('x = "|"\n', r'abc\n"', r'abc\t"') == ['x = "abc"\n']


async def test_no_part_leads_into_a_finding(shown):
    says = "subprocess.run(alpha, shell=True)", "subprocess.run(beta)"
    assert await shown("|\n", *says) == []
    assert await shown("|\n", *reversed(says)) == ["subprocess.run(\n"]


async def test_a_long_statement_is_judged_as_far_as_it_was_written(shown):
    rest = ", beta" * 20 + ")"
    assert await shown("x = |\n", f"eval(alpha{rest}", "eval(beta)") == []
    assert await shown("|\n", f"subprocess.run(alpha{rest}", "subprocess.run(beta)") == []
    assert await shown("x = |\n", f"max(alpha{rest}", "max(beta)") == ["x = max(\n"]


async def test_a_part_of_a_repaired_statement_is_repaired(shown):
    assert await shown("x = |\n", "yaml.load(alpha)", "yaml.load(beta)") == [
        "x = yaml.safe_load(\n"
    ]


async def test_an_unknown_name_counts_only_in_what_is_shown(shown):
    assert await shown("x = |\n", "sorted(gamma)", "sorted(beta)") == ["x = sorted(\n"]
    assert await shown("x = |\n", "gamma(alpha)", "gamma(beta)") == []


async def test_a_short_string_is_finished_but_a_comment_is_not(shown):
    assert await shown("x = 'he|'\n", "llo world'", "llo you'") == ["x = 'hello'\n"]
    assert await shown("password = '|'\n", "hunter2'") == []
    assert await shown("# he|\n", "llo world") == []
    assert await shown("'''he|'''\n", "llo world") == []


async def test_a_part_brings_only_its_own_imports(scripted):
    editor = await scripted("os.listdir(sys.argv)", "os.listdir(1)", settings=SETTINGS)
    buffer = editor.open("x = |\n")
    await editor.accept(buffer, *await editor.ghosts(buffer, invoked=False))
    assert buffer.text == "import os\n\nx = os.listdir(\n"


async def test_the_next_part_is_ready_when_one_is_taken(scripted, tmp_path):
    whole = "max(1,1,1,1,100)"
    says = whole, *(whole[:at] + "2)" for at in range(4, 13, 2))
    journal, settings = tmp_path / "journal", SETTINGS | {"confidence": 0.3}
    editor = await scripted(*says, journal=str(journal), settings=settings)
    buffer, parts = editor.open(NAMES + "x = |\n"), []
    while not buffer.text.endswith(")\n"):
        [item] = await editor.ghosts(buffer, invoked=False)
        parts.append(item.insert_text)
        editor.replace(buffer, buffer.text, buffer.with_ghost(item))
        buffer.cursor += len(item.insert_text)
    assert len(parts) > 1 and "".join(parts) == says[0]
    assert journal.read_text().count("wrote after 'x = ") == 1


async def test_what_follows_an_unfinished_part_is_written_while_it_is_on_show(scripted, tmp_path):
    says, journal = ("max(alpha" + ", beta" * 20 + ")", "max(beta)"), tmp_path / "journal"
    editor = await scripted(*says, journal=str(journal), settings=SETTINGS)
    [item] = await editor.ghosts(editor.open(NAMES + "x = |\n"), invoked=False)
    await until(lambda: f"wrote after 'x = {item.insert_text}'" in journal.read_text())
