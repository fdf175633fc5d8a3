"""A repair gets the same verdict in the user's file and in a suggestion, by rule or by model."""

from dataclasses import replace

import pytest

from marked import engine_with
from scripted import Script
from wellform.core.fixes import Fix, Safety
from wellform.core.text import Edit, Snapshot

PROMPT = "import hashlib\nimport pickle\nimport random\n\n\ndef f(a):\n    "
FLAWED = "return hashlib.md5(a)"


@pytest.mark.parametrize(
    ("new", "is_repair"),
    [
        ("return hashlib.sha256(a)", True),
        ("return hashlib.sha1(a)", False),
        ("return (hashlib.md5(a))", False),
        ("return pickle.loads(a)", False),
        ("return random.choice(a)", False),
        ("return nowhere.sha256(a)", False),
        ("return hashlib.sha256(a", False),
    ],
)
def test_every_way_to_repair_agrees(monkeypatch, new, is_repair):
    def fixes(snapshot, finding):
        start = snapshot.text.find(FLAWED)
        return [Fix("", (Edit(start, start + len(FLAWED), new),), Safety.SAFE)] * (start >= 0)

    engine = engine_with(Script(repairs=[new], raw=True))
    monkeypatch.setattr(engine.checker, "fixes", fixes)
    prompt = Snapshot(PROMPT)
    verdicts = [
        bool(engine.fixer.fix_all(replace(prompt, text=PROMPT + FLAWED), unsafe=False).edits)
    ]
    for method in ("rules", "p2"):
        ranked = engine.configured(repair_methods=[method]).rank(prompt, [FLAWED], repair=True)
        verdicts.append(any(each.candidate.repaired for each in ranked))
    assert verdicts == [is_repair] * 3


def test_only_the_users_own_file_may_keep_a_finding_as_a_notice():
    engine, prompt, flawed = (
        engine_with(),
        "import os\n\n\ndef f(a):\n    ",
        "os.system(f'ls {a} | wc')",
    )
    assert engine.fixer.fix_all(Snapshot(prompt + flawed), unsafe=True).repaired
    ranked = engine.configured(repair_methods=["rules"]).rank(
        Snapshot(prompt), [flawed], repair=True
    )
    assert [each.candidate.repaired for each in ranked] == [False]
