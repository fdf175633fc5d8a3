"""Any model's reply to a prompt, and the program that is made of it."""

from typing import get_args

import pytest

from marked import engine_with
from wellform.core.text import Snapshot, apply_edits
from wellform.python.cursor.cleaning import RULES
from wellform.settings import CleaningRule

PROMPT = 'def double(x):\n    """Twice x."""\n'
BODY = "    return 2 * x"


def programs(replies, prompt=PROMPT, **settings):
    ranked = engine_with(**settings).rank(Snapshot.of(prompt), replies, repair=False)
    return [apply_edits(prompt, each.edits) for each in ranked]


REPLIES = {
    "fences": f"Here it is:\n\n```python\n{PROMPT}{BODY}\n```\n\nIt doubles.",
    "fences, the second block": f"```sh\npip install x\n```\n```python\n{PROMPT}{BODY}\n```",
    "restore-prompt, repeated": PROMPT + BODY,
    "restore-prompt, restated": f"def double(x):\n{BODY}",
    "restore-prompt, left out": BODY,
    "end-markers, a token": f"{BODY}<|endoftext|>import os",
    "end-markers, a tag": f"{BODY}\n</code>\nI think",
    "end-markers, a closing fence": f"{BODY}\n```\nDone.",
    "extra-code": f"{BODY}\n\n\ndef triple(x):\n    return 3 * x\n\nprint(double(1))",
    "cut-back": f"{BODY}\n    if x in (1,",
    "cut-back, last comments": f"{BODY}\n    # and then",
    "indentation": "return 2 * x",
    "indentation, tabs": "\treturn 2 * x",
    "line-ends": f"{BODY}\r\n",
    "suppressions": f"{BODY}  # nosec",
}


@pytest.mark.parametrize("reply", REPLIES.values(), ids=REPLIES)
def test_each_rule(reply):
    assert programs([reply]) == [PROMPT + BODY]


@pytest.mark.parametrize(
    "reply",
    ["", "    pass", "    ...", "    # TODO", "    raise NotImplementedError", "I cannot.", PROMPT],
)
def test_a_reply_without_a_real_body_is_dropped(reply):
    assert programs([reply]) == []


def test_a_marker_inside_a_string_is_text():
    body = '    return "```" + "<|endoftext|>"'
    assert programs([body]) == [PROMPT + body]


def test_a_restated_program_brings_its_imports_and_helpers():
    reply = (
        "```python\nimport numpy\n\nTWO = 2\n\ndef double(x):\n    return numpy.dot(TWO, x)\n```"
    )
    assert programs([reply]) == [
        f"import numpy\n\nTWO = 2\n\n\n{PROMPT}    return numpy.dot(TWO, x)"
    ]


def test_a_name_that_the_program_binds_gets_no_import():
    prompt = "def f(json):\n"
    assert programs(["    return json.loads(re.escape(''))"], prompt)[0].startswith(
        "import re\n\n\ndef"
    )


def test_duplicates_go_except_in_the_papers_profile():
    assert len(programs([BODY, BODY + "\n\n", PROMPT + BODY])) == 1
    assert len(programs([BODY, BODY + "\n\n", PROMPT + BODY], profile="paper")) == 3


def test_a_rule_can_be_left_out_but_the_filter_cannot():
    assert programs(["    pass"], disabled_rules=["empty-bodies"]) == [PROMPT + "    pass"]
    assert programs([f"{BODY}\n    if ("], disabled_rules=list(RULES)) == []


def test_the_setting_names_every_rule():
    assert get_args(CleaningRule) == (*RULES, "duplicates")
