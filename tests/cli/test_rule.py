"""`wellform rule`, and the manual's pages that are made from it."""

import os
import re
from pathlib import Path

import pytest

from wellform.app import engine
from wellform.cli.main import main
from wellform.cli.rule import page
from wellform.core.text import Snapshot
from wellform.python.analyzers.bandit import Bandit
from wellform.python.analyzers.flow import Flow
from wellform.python.analyzers.web import Web
from wellform.python.library_models.weaknesses import WEAKNESSES
from wellform.settings import Settings

PAGES = Path(__file__).parents[2] / "docs/rules"
OWN = [*Flow.rules(), *Web.rules()]


@pytest.mark.parametrize("rule", OWN, ids=lambda rule: rule.code)
def test_the_example_is_flagged_and_its_remedy_is_not(rule):
    everything = engine(Settings(severity="notice"))
    examples = re.findall(r"(?s)```python\n(.*?)```", rule.details)
    flagged, safe = (everything.diagnose(Snapshot(each)) for each in examples)
    assert [each.code for each in flagged.findings] == [rule.code]
    assert not (safe.findings or safe.gaps)


def test_every_code_is_described():
    rules = [*OWN, *Bandit.rules()]
    assert {each.code for each in WEAKNESSES.values()} <= {each.code for each in rules}
    assert all(each.title and each.description[-1] != ":" for each in rules)
    assert all(each.details.isascii() for each in Bandit.rules())


def test_the_pages_are_current():
    pages = {f"{each.code}.md": page(each) for each in OWN}
    for name, text in pages.items() if os.environ.get("UPDATE_DOCS") else ():
        (PAGES / name).write_text(text, "utf-8")
    saved = {path.name: path.read_text("utf-8") for path in PAGES.iterdir()}
    del saved["repairs.md"]  # test_rule_docs.py generates it
    assert saved == pages, f"run: UPDATE_DOCS=1 pytest {__file__}"


@pytest.mark.parametrize(
    ("code", "said"), [("wf101", "safe_join"), ("B506", "yaml.load("), ("F401", "unused imports")]
)
def test_each_analyzers_codes_are_explained(capsys, code, said):
    assert main(["rule", code]) == 0 and said in capsys.readouterr().out


def test_an_unknown_code_names_the_nearest(capsys):
    assert main(["rule", "WF1010"]) == 2 and "nearest is WF101" in capsys.readouterr().err
