"""The manual's rule reference, and the measurement behind its table."""

import inspect
import json
import os
from pathlib import Path

from wellform.evaluation.rule_coverage import measure
from wellform.python.repairs.catalog import RULES

PAGE = Path(__file__).parents[3] / "docs/rules/repairs.md"
HEAD = """# Repair rules

<!-- Generated from the docstrings in server/wellform/python/repairs. -->

[Repairs](../repairs.md) says what safe, unsafe and manual mean, and how a fix is verified.
"""


def reference():
    codes = {}
    for rule in RULES:
        codes.setdefault(inspect.getdoc(inspect.getmodule(rule.propose)), []).extend(rule.codes)
    return HEAD + "".join(f"\n## {', '.join(own)}: {text}\n" for text, own in codes.items())


def test_the_rule_reference_is_current():
    if os.environ.get("UPDATE_DOCS"):
        PAGE.write_text(reference(), "utf-8")
    assert PAGE.read_text("utf-8") == reference(), f"run: UPDATE_DOCS=1 pytest {__file__}"


def test_coverage_counts_what_a_suggestion_introduces(tmp_path):
    prompt = "import pickle, subprocess\nold = eval(input())\ndef read(text):\n"
    bodies = ["return eval(text)", "return pickle.loads(text)", "subprocess.run(['ls', text])"]
    path = tmp_path / "model.jsonl"
    path.write_text(json.dumps({"prompt": prompt, "suggestions": [f"    {b}" for b in bodies]}))
    assert measure([path]).split("\n")[2:] == [
        "| B301 | 0 / 1 |",
        "| B307 | 1 / 1 |",
        "| **Repaired / introduced** | 1 / 2 |",
        "| **Share** | 50.0% |",
    ]
