"""Whatever the user does, an offer parses, changes something, and can be dismissed."""

import ast
import graphlib
import random
import re
from pathlib import Path

import pytest

from editing import Session

TEXT = Path(graphlib.__file__).read_text("utf-8")
REPLACEMENTS = ["{}_2", "str({})", "{}.x", "not {}", "{}, k=1", "os.sep", "", "({}", '"é', "{}\n"]


def parses(text):
    try:
        return bool(ast.parse(text))
    except SyntaxError:
        return False


@pytest.mark.parametrize("seed", range(4))
def test_offers_after_random_edits(tmp_path, seed):
    chance, session, offers = random.Random(seed), Session(tmp_path, {"a.py": TEXT}), 0
    names = [each.id for each in ast.walk(ast.parse(TEXT)) if isinstance(each, ast.Name)]
    for _ in range(15):
        name, replacement = chance.choice(names), chance.choice(REPLACEMENTS)
        session.become(TEXT, cursors=0)
        for found in reversed([*re.finditer(rf"\b{name}\b", TEXT)][:3]):
            new = replacement.format(name)
            session.become(session.text[: found.start()] + new + session.text[found.end() :])
            if offer := session.offer():
                offers += 1
                result = offer.snapshot.edited([offer.edit]).text
                assert result != session.text
                assert parses(result) or not parses(session.text)
                session.dismiss(offer)
                assert session.offer() != offer
    assert offers
