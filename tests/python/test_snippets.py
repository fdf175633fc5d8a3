"""What the language model writes for a sentence that comes without a file."""

from dataclasses import replace
from threading import Event

import pytest

from marked import engine_with
from scripted import Script
from wellform.python.scratch import Scratch, ScratchChecker, scratch_file
from wellform.python.semantics.project import Project
from wellform.settings import Settings


@pytest.mark.parametrize(
    "statement",
    [
        "rows.sort()",
        "with open(path) as f:\n    lines = f.readlines()\n\n    print(lines)",
        "if n:\n    a = 1\nelif m:\n    a = 2\nelse:\n    a = 3",
        "try:\n    n = int(s)\nexcept ValueError:\n    n = 0",
        "@cache\ndef usage():\n    return '''\nusage: a\n'''",
    ],
)
@pytest.mark.parametrize("rest", ["", "\nelement = 1\nprint(element)\n", "\n\n# the next one\nx\n"])
def test_a_snippet_is_one_statement_with_all_of_its_blocks(statement, rest):
    engine = replace(
        engine_with(Script([statement + rest]), generator="lm"),
        language=Scratch(),
        checker=ScratchChecker(Project(), Settings()),
    )
    snapshot = scratch_file("do the job")
    best, *_ = engine.complete(snapshot, len(snapshot.text), Event())
    assert best.candidate.text == statement
