"""Summaries and findings mean the same in another process, so they can be stored."""

import os
import pickle
import subprocess
import sys

from flows import write

FILES = {
    "store.py": """\
        import os, sqlite3
        class Base:
            def size(self): raise NotImplementedError
        class Store(Base):
            def __init__(self, name):
                self.name, self.parts = name, []
            def add(self, part):
                self.parts.append(part)
                return {"count": self.size(), "later": lambda: os.system(part)}
            def run(self):
                sqlite3.connect("db").execute(f"select * from t where a = '{self.parts[0]}'")
        def checked(name):
            if not name.isalnum():
                raise ValueError(name)
        """,
    "views.py": """\
        from flask import Flask, request
        from store import Store, checked
        app = Flask(__name__)
        @app.route("/<name>")
        def page(name):
            store = Store(name)
            store.add(request.args["part"])["later"]()
            store.run()
            checked(name)
            return name + request.form["text"]
        """,
}

ANALYSE = """
import pickle, sys
from pathlib import Path
from wellform.core.findings import Program
from wellform.python.analyzers.flow import Flow, analysis
from wellform.python.analyzers.flow.summaries import Summary
from wellform.python.semantics.project import Project
from wellform.settings import Settings

project, path, kept = Project(), Path(sys.argv[1]), {}
for key, answer in pickle.load(sys.stdin.buffer).items():
    project.facts.keep(key, answer, 0)
    analysis.answer = None  # nothing may be computed again
keep = project.facts.keep

def spy(key, fact, size):
    keep(key, fact, size)
    if isinstance(fact, tuple) and fact and isinstance(getattr(fact[0], "summary", None), Summary):
        kept[key] = fact

project.facts.keep = spy
[report] = Flow(project, Settings()).analyze([Program(path.read_text(), path)], as_user=True)
pickle.dump((kept, report), sys.stdout.buffer)
"""


def analysed(folder, seed, stored):
    command = [sys.executable, "-c", ANALYSE, folder / "views.py"]
    environment = os.environ | {"PYTHONHASHSEED": str(seed)}
    output = subprocess.check_output(command, input=pickle.dumps(stored), env=environment)
    return pickle.loads(output)


def contents(answers):
    return {key: (each.summary, each.reads.direct) for key, [each] in answers.items()}


def traces(report):
    return [(finding, finding.trace) for finding in report.findings]


def test_two_processes_make_equal_summaries_and_can_use_each_others(tmp_path):
    write(tmp_path, FILES)
    summaries, report = analysed(tmp_path, 1, {})
    assert sorted(each.code for each in report.findings) == ["B605", "B608", "WF104"]
    again, same = analysed(tmp_path, 2, {})
    assert len(summaries) > 10 and contents(again) == contents(summaries)
    assert traces(same) == traces(report)
    computed, recalled = analysed(tmp_path, 3, summaries)
    assert not computed and traces(recalled) == traces(report)
