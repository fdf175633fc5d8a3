import random

import pytest

from wellform.core.text import Snapshot
from wellform.evaluation.release_edits import Revision
from wellform.evaluation.replay import HALVES, Replay, Tally, packages

OLD = """def mean(values):
    total = sum(values)
    print(total)
    print(total, 1)
    return total / len(values)
"""


@pytest.mark.parametrize("seed", range(20))
def test_the_edits_give_the_new_release(seed):
    chance = random.Random(seed)
    lines = [*OLD.splitlines(keepends=True), "\n", "x = 1\n", "x = 2"]
    old, new = ("".join(chance.choices(lines, k=chance.randrange(12))) for _ in range(2))
    revision = Revision(Snapshot(old), new)
    while revision.pending:
        revision.make([chance.choice(revision.pending)])
    assert revision.snapshot.text == new


def test_an_offer_is_right_only_if_it_is_exactly_the_authors_edit(tmp_path):
    new = OLD.replace("total", "amount").replace("amount, 1", "amount, 2")
    for name, text in (("old", OLD), ("new", new)):
        (tmp_path / name).mkdir()
        (tmp_path / name / "a.py").write_text(text)
    Replay(tmp_path / "old", tmp_path / "new", tally := Tally()).run()
    assert [is_right for _, is_right in tally.offers][:2] == [True, False]
    assert tally.later == 3
    assert tally.foreseen == sum(is_right for _, is_right in tally.offers)


def test_no_package_is_in_both_halves():
    tuning, reporting = map(packages, HALVES)
    assert tuning and reporting and tuning.keys().isdisjoint(reporting)
