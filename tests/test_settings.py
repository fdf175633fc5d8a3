"""Layers of settings, and the page that lists them."""

import json
import re
from pathlib import Path

import pytest

from wellform.settings import KEYS, Settings
from wellform.settings.layers import combine, for_file


@pytest.mark.parametrize(
    "bad",
    [
        {"candidates": 0},
        {"candidates": True},
        {"max_tokens": 5},
        {"repair-threshold": float("nan")},
        {"repair-methods": ["p9"]},
        {"weights": dict.fromkeys(["security", "bugs", "smells", "style"], 0)},
        {"exclude": "*.py"},
    ],
)
def test_a_bad_value_is_named_and_the_others_hold(bad):
    settings, [problem] = combine([("here", {**bad, "line-length": 70})])
    assert settings.model_dump() == Settings.model_validate({"line-length": 70}).model_dump()
    assert problem.startswith(f"here: `{next(iter(bad))}")


def test_later_layers_win_key_by_key():
    first = {"candidates": 2, "weights": {"bugs": 1, "style": 1}}
    settings, problems = combine([("a", first), ("b", {"candidates": 3, "weights": {"style": 0}})])
    assert (settings.candidates, settings.weights.bugs, settings.weights.style) == (3, 1, 0)
    assert not problems


def test_the_nearest_table_counts_even_with_a_byte_order_mark(tmp_path):
    (tmp_path / "inner").mkdir()
    (tmp_path / "pyproject.toml").write_bytes(b"\xef\xbb\xbf[tool.wellform]\r\ncandidates = 2\r\n")
    (tmp_path / "inner/pyproject.toml").write_text("[project]\n")
    assert for_file(tmp_path / "inner/a.py")[0].candidates == 2


def test_a_damaged_project_file_is_named(tmp_path):
    (tmp_path / "pyproject.toml").write_text("[tool.wellform\n")
    settings, [problem] = for_file(tmp_path / "a.py")
    assert settings.model_dump() == Settings().model_dump() and settings.faults == [problem]
    assert str(tmp_path / "pyproject.toml") in problem


def test_the_docs_list_every_setting_with_its_default():
    page = (Path(__file__).parents[1] / "docs/settings.md").read_text("utf-8")
    rows = dict(re.findall(r"^\| `([\w-]+)` \| `(.+?)` \|", page, re.MULTILINE))
    defaults = Settings().model_dump(by_alias=True)
    assert {key: json.loads(rows.get(key, "null")) for key in KEYS} == defaults


def test_a_preset_changes_defaults_only():
    fast, _ = combine([("editor", {"context-tokens": 300}), ("flags", {"preset": "fast"})])
    assert (fast.model, fast.context_tokens) == ("HuggingFaceTB/SmolLM2-135M-Instruct", 300)
