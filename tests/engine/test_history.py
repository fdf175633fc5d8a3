import random

import pytest

from editing import Session
from wellform.core.history import Change, History
from wellform.core.text import apply_edits

CALLS = "import logging\nlog = logging.getLogger()\n" + "".join(
    f"\ndef f{n}(x):\n    log.warn(x, {n})\n" for n in range(6)
)


@pytest.fixture
def session(tmp_path):
    return Session(tmp_path, {"a.py": CALLS})


@pytest.mark.parametrize("seed", range(4))
def test_hunks_are_whole_lines_that_give_the_new_text_and_take_it_back(seed):
    choose = random.Random(seed)
    for _ in range(500):
        old, new = ("".join(choose.choices("ab\n", k=choose.randrange(9))) for _ in range(2))
        change = Change(None, old, new, choose.randrange(4))
        assert apply_edits(old, change.hunks) == new
        assert apply_edits(new, change.results) == old
        assert all(old[: each.start].endswith("\n") or not each.start for each in change.hunks)


def test_keystrokes_on_a_line_are_one_change(session):
    session.type_over("warn", "warning")
    session.type_over("warn(x, 1", "warning(x, 1")
    assert [each.hunks[0].text.strip() for each in session.history.changes] == [
        "log.warning(x, 0)",
        "log.warning(x, 1)",
    ]
    assert session.accept_all() == 4


def test_undo_takes_changes_back_one_by_one(session):
    texts = [session.text]
    for _ in range(3):
        session.replace("warn(", "warning(")
        texts.append(session.text)
    for count in (2, 1, 0):
        session.become(texts[count])
        assert len(session.history.changes) == count
    assert session.offer() is None


def test_an_offer_never_undoes_a_change(tmp_path):
    session = Session(tmp_path, {"a.py": "import os\nos.a(1)\n\nos.b(2)\n\nos.a(3)\n\nos.b(4)\n"})
    session.replace("os.a(1)", "os.b(1)")
    session.replace("os.b(2)", "os.a(2)")
    session.accept_all()
    assert "os.b(1)" in session.text
    assert "os.a(2)" in session.text


def test_several_cursors_give_several_examples(session):
    session.become(CALLS.replace("warn(", "warning(", 2), cursors=2)
    assert session.accept_all() == 4


@pytest.mark.parametrize(
    "text",
    [
        CALLS.replace("warn(", "warning(", 2),
        CALLS.replace("    ", "  ").replace("warn(", "warning(", 1),
        CALLS.replace("    log.warn(x, 0)\n", "    log.warning(x, 0)\n    log.warning(x, 9)\n"),
    ],
    ids=["a reload", "a reformat", "a paste"],
)
def test_one_large_change_teaches_nothing(session, text):
    session.become(text)
    assert session.offer() is None


def test_an_example_that_a_reload_took_away_is_forgotten(session):
    session.replace("warn(", "warning(")
    session.become(CALLS.replace("x", "y"), cursors=0)
    assert session.offer() is None


def test_dismissals_end_a_rule_until_the_next_example(session):
    session.replace("warn(", "warning(")
    session.dismiss(first := session.offer())
    assert session.offer() is None
    session.replace("warn(x, 2", "warning(x, 2")
    assert session.accept_all() == 3
    assert "warn(x, 1)" in session.text
    assert "warning(x, 1)" in first.snapshot.edited([first.edit]).text


def test_the_history_is_bounded():
    history, text = History(), "x\n" * 2000
    for line in range(0, 2000, 2):
        changed = text[: 2 * line] + "y" + text[2 * line + 1 :]
        history, text = history.after(Change(None, text, changed)), changed
    assert len(history.changes) < 100
    assert len(history.refusals) < 500
