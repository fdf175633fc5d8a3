"""Cases for routes and settings. `#! WF201` marks each line that must have a finding by default."""

import re
import textwrap
from collections import Counter

from check_project import write
from wellform.app import engine
from wellform.core.text import Snapshot
from wellform.settings import Settings

_OWN = re.compile(r"WF[23]\d\d|WF121|B201")


def files_of(text):
    """A line `# file: name` starts another file. The first is app.py."""
    parts = ["app.py", *re.split(r"(?m)^# file: (.*)\n", textwrap.dedent(text))]
    return dict(zip(parts[::2], parts[1::2], strict=True))


def check(folder, text, **settings):
    files, checker, got, wanted = files_of(text), engine(Settings(**settings)), [], []
    write(folder, {"pyproject.toml": "", **files})
    for name, code in files.items():
        report, lines = checker.diagnose(Snapshot(code, folder / name)), code.split("\n")
        assert not report.gaps
        found = (each for each in report.findings if _OWN.fullmatch(each.code))
        got += ((name, lines[each.span.start.line - 1], each.code) for each in found)
        wanted += ((name, e, mark) for e in lines for mark in e.partition("#!")[2].split())
    missed, false = Counter(wanted) - Counter(got), Counter(got) - Counter(wanted)
    assert not (missed or false), f"missed: {[*missed]}; false: {[*false]}"
