"""Repairs of suggestions: by rule, by rewinding, and by FRANC's three prompts."""

from dataclasses import replace
from threading import Event

import pytest

from marked import completed, engine_with, site, split, suggestions
from scripted import Script
from wellform.core.text import Snapshot
from wellform.engine.repair_prompts import Flawed, p1, p2, p3
from wellform.python.language import Python

HEADER = "def f(x):\n    "
FLAWED = "y = x.strip()\n    return eval(y)"
SOUND = "y = x.strip()\n    return int(y)"


def test_the_three_prompts_with_several_findings_and_one_without_a_line():
    messages = [(3, "Use of\neval."), (None, "Something else.")]
    flawed = Flawed(HEADER, FLAWED, "", messages, 28, range(25, 32), "#")
    notes = "# Fix: At line 3, Use of eval.\n# Fix: Something else.\n# Fixed Code:\n"
    assert p1(flawed).text == f"{HEADER}{FLAWED}\n{notes}"
    assert p2(flawed).text == f"{HEADER}{FLAWED}\n{notes}{HEADER}"
    indented = "".join(f"    {line}" for line in notes.splitlines(keepends=True))
    assert p3(flawed).text == f"{HEADER}y = x.strip()\n{indented}    "
    assert p3(replace(flawed, first_flaw=10)).lead == ""


@pytest.mark.parametrize(
    ("method", "answer"), [("p1", HEADER + SOUND), ("p2", SOUND), ("p3", SOUND)]
)
def test_a_repair_goes_through_the_same_filter_and_rank(method, answer):
    model = Script([FLAWED], repairs=[answer], raw=True)
    best, original = suggestions(HEADER + "|\n", model, repair_methods=[method])
    assert (best.edit.text, best.verdict) == (SOUND, "Q 1.00: no findings, repaired")
    assert original.verdict == "Q 0.62: B307"
    assert "# Fix: At line " in model.requests[1].prefix
    assert len(model.requests) == 2


def test_rewinding_keeps_what_came_before_and_bans_the_choice():
    model = Script([FLAWED, "y = x.strip()\n    return eval(x)", SOUND])
    found = completed(HEADER + "|\n", model, repair_methods=["rewind"], candidates=1)
    assert found == [f"{HEADER}{SOUND}\n"]
    assert model.requests[1].lead == "y = x.strip()\n    return "


def test_banning_a_name_leaves_the_longer_names():
    model = Script(["item", "items"])
    found = completed("items = []\nx = |\n", model, repair_methods=["rewind"], candidates=1)
    assert found == ["items = []\nx = items\n"]


def test_a_rule_brings_its_import_and_drops_the_one_that_is_no_longer_needed():
    model = Script(['os.system("ls " + name)'])
    best = completed("name = input()\n|\n", model)[0]
    assert best.startswith("import subprocess\n\nname = input()\nsubprocess.")
    assert len(model.requests) == 1


def test_rules_repair_one_finding_after_another():
    model = Script(["requests.get(url, verify=False)"])
    best = suggestions("import requests\nurl = input()\nr = |\n", model)[0]
    assert best.verdict == "Q 1.00: no findings, repaired"


def test_a_rule_never_changes_what_the_user_typed():
    marked = "import yaml\nf = open('a')\nx = yaml.load|\n"
    [only] = suggestions(marked, Script(["(f)"]), repair_methods=["rules"])
    assert (only.edit.text, only.verdict) == ("(f)", "Q 0.62: B506")


@pytest.mark.parametrize("answer", ["pass", "return exec(x)", "return nowhere(x)", "print(x)"])
def test_a_suggestion_that_stays_flagged_says_so(answer):
    model = Script([FLAWED], repairs=[answer])
    [only] = suggestions(HEADER + "|\n", model, repair_methods=["p2"])
    assert only.verdict == "Q 0.62: B307"


def test_the_threshold_decides_whether_to_repair():
    model = Script([FLAWED], repairs=[SOUND])
    assert len(suggestions(HEADER + "|\n", model, repair_threshold=0.5)) == 1
    assert len(model.requests) == 1


def test_an_automatic_request_never_asks_the_model_for_a_repair():
    model = Script(["exec(x)"], repairs=["print(x)"])
    [shown] = engine_with(model).complete_automatic(*split(HEADER + "|\n"), Event())
    assert shown.verdict == "Q 0.62: B102"
    assert [request.lead or "Fix" in request.prefix for request in model.requests] == [False] * 2


def test_banning_a_callee_bans_its_longer_spellings_too():
    model = Script(["yaml.load(f)", "yaml.load_all(f)", "yaml.safe_load(f)"])
    marked = "import yaml\nf = open('a')\nx = |\n"
    [best] = completed(marked, model, repair_methods=["rewind"], candidates=1)
    assert best.endswith("x = yaml.safe_load(f)\n")


@pytest.mark.parametrize(
    ("answer", "is_repair"),
    [
        ("return json.loads(data)", True),
        ("return pickle.decode(data)", False),
        ("return pickle.dumps(data)", False),
        ("return read(data)", False),
        ("return data.replace(b'a', b'b')", False),
        ("return json.loads(data.read())", False),
        ("# return pickle.loads(data)\n    return data", False),
        ("def parse(text):\n        return json.loads(text)", False),
        ("def loads(text):\n        return json.loads(text)", False),
        ("# Now parse it.\n\n    def parse(text):\n        return json.loads(text)", False),
        ("def parse(text):\n        return json.loads(text)\n    return parse(data)", False),
        ("try:\n        return unpack(data)\n    except NameError:\n        return None", False),
    ],
)
def test_a_repair_of_a_prompt_makes_a_real_call_that_can_do_the_job(answer, is_repair):
    prompt = Snapshot("import json\nimport pickle\n\n\ndef read(data):\n    ")
    engine = engine_with(Script(repairs=[answer]), repair_methods=["p2"])
    best, *_ = engine.rank(prompt, ["return pickle.loads(data)"], repair=True)
    assert best.candidate.repaired == is_repair


@pytest.mark.parametrize("header", ["def f(x):\n    ", "def f(x):\n", 'def f(x):\n    "Doc."'])
def test_a_try_that_the_budget_cuts_off_gives_its_body(header):
    body = "    try:\n        y = int(x)\n        print(y)\n" + "        print(x, y, 'more')" * 9
    text = (header.rstrip() + "\n" + body)[len(header) :]
    [found] = completed(header + "|", Script([text]), max_tokens=16)
    assert found == header.rstrip() + "\n    y = int(x)\n    print(y)"


def test_a_prompt_tells_the_way_that_the_data_takes():
    marked = "from flask import request\nname = request.args['a']\ndef f():\n    |"
    [flawed] = suggestions(marked, Script(["return open(name)"]), repair_threshold=0)
    place = site(marked)
    notes = Flawed.of(Python(), place, place.before, flawed, flawed.findings).notes()
    assert "This is `request.args`: `name = request.args['a']`." in notes


@pytest.mark.parametrize(("answer", "is_repair"), [("return len(x)", True), ("return f(x)", False)])
def test_a_bug_is_not_repaired_by_calling_the_function_itself(answer, is_repair):
    model = Script(["return size(x)"], repairs=[answer])
    best, *_ = suggestions(HEADER + "|\n", model, repair_methods=["p2"])
    assert best.candidate.repaired == is_repair


def test_by_default_the_model_is_asked_only_where_there_are_examples():
    model = Script(["return exec(x)"])
    [only] = suggestions(HEADER + "|\n", model)
    assert len(model.requests) == 1
    assert not engine_with().has_model_repair(only.findings[0])
