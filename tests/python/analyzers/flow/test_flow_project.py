"""Flows between files: traces, what an edit outdates, the budget, and the settings."""

import random

import pytest

from flows import check, flow, write
from repairing import CHECKER
from wellform.core.findings import Factor, Program
from wellform.core.text import Snapshot
from wellform.python.analyzers.flow import analysis
from wellform.python.analyzers.flow.domain.evidence import Evidence
from wellform.python.analyzers.flow.domain.values import Value, join
from wellform.python.semantics.project import Project

VIEW = """\
from flask import request
from shop.store import Orders

def view():
    return Orders().find(request.args["name"])
"""
STORE = """\
from .base import Table

class Orders(Table):
    def find(self, name):
        return self.rows(f"SELECT * FROM orders WHERE name = '{name}'")
"""
BASE = "class Table:\n    def rows(self, sql):\n        return self.db.execute(sql)\n"
FILES = {"shop/__init__.py": "", "shop/store.py": STORE, "shop/base.py": BASE}
SHELL = "import os\nfrom flask import request\n"


def codes(report):
    return [each.code for each in report.findings]


def test_a_trace_runs_from_the_source_through_each_file_to_the_sink(tmp_path):
    write(tmp_path, FILES)
    [found] = flow(VIEW, tmp_path / "views.py").findings
    assert (found.code, found.cwe, found.span.start.line) == ("B608", (89,), 5)
    assert [(s.path and s.path.name, s.span.start.line, s.message) for s in found.trace] == [
        (None, 5, "This is `request.args`"),
        (None, 5, "It is passed to `find`"),
        ("store.py", 5, "It is put into a string"),
        ("store.py", 5, "It is passed to `rows`"),
        ("base.py", 3, "It reaches the text of a query"),
    ]


def test_a_trace_keeps_its_source_through_many_calls_and_a_decoder():
    calls = "".join(f"def f{n}(x):\n    f{n + 1}([x, unquote(x)][1])\n" for n in range(6))
    text = f"{SHELL}from urllib.parse import unquote\n{calls}def f6(x):\n    os.system(x)\n"
    [found] = flow(f"{text}f0(request.form['a'])\n").findings
    assert found.trace[0].message == "This is `request.form`"


def test_an_edit_to_another_file_counts_whether_it_is_saved_or_not(tmp_path):
    write(tmp_path, FILES)
    project, store = Project(), tmp_path / "shop/store.py"

    def found():
        return codes(flow(VIEW, tmp_path / "views.py", project))

    assert found() == ["B608"]
    project.files.set_buffer(store, STORE.replace("{name}", "{int(name)}"))
    assert found() == []
    project.files.close_buffer(store)
    assert found() == ["B608"]
    (tmp_path / "shop/base.py").write_text(BASE.replace("self.db.execute", "len"))
    assert found() == []


def recording(monkeypatch):
    """The questions that are computed from now on."""
    asked, answer = [], analysis.answer

    def recorded(solver, library, question, **options):
        asked.append(question)
        return answer(solver, library, question, **options)

    monkeypatch.setattr(analysis, "answer", recorded)
    return asked


def test_only_what_an_edit_touches_is_computed_again(tmp_path, monkeypatch):
    write(tmp_path, FILES)
    project = Project()
    flow(f"{VIEW}def other():\n    return 1\n", tmp_path / "views.py", project)
    asked = recording(monkeypatch)
    moved = flow(f"# new\n{VIEW}def other():\n    return 2\n", tmp_path / "views.py", project)
    assert [each.function.unit.name for each in asked] == ["other"]
    assert moved.findings[0].span.start.line == 6


def test_an_edit_elsewhere_in_a_file_that_was_read_computes_nothing_again(tmp_path, monkeypatch):
    write(tmp_path, FILES)
    project = Project()
    flow(VIEW, tmp_path / "views.py", project)
    asked = recording(monkeypatch)
    project.files.set_buffer(tmp_path / "shop/base.py", f"def added():\n    return 1\n{BASE}")
    assert codes(flow(VIEW, tmp_path / "views.py", project)) == ["B608"]
    assert asked == []


def test_a_fix_that_is_tried_and_taken_back_computes_nothing_again(tmp_path, monkeypatch):
    write(tmp_path, FILES)
    project, store = Project(), tmp_path / "shop/store.py"
    flow(VIEW, tmp_path / "views.py", project)
    for number in ("int", "float"):
        project.files.set_buffer(store, STORE.replace("{name}", f"{{{number}(name)}}"))
        assert codes(flow(VIEW, tmp_path / "views.py", project)) == []
    project.files.close_buffer(store)
    asked = recording(monkeypatch)
    assert codes(flow(VIEW, tmp_path / "views.py", project)) == ["B608"]
    assert asked == []


BODIES = [
    "return x",
    "return 'ls'",
    "return int(x)",
    "return request.args['a']",
    "os.system(x)",
    "return f{other}(x)",
    "os.system(f{other}('ls'))",
    "f{other}(request.args['b'])",
    "if x not in ('a', 'b'): raise ValueError\n    return f{other}(x)",
]


@pytest.mark.parametrize("seed", range(5))
def test_a_warm_project_agrees_with_a_new_one_after_any_edits(tmp_path, seed):
    chance, warm, bodies = random.Random(seed), Project(), ["return x"] * 6

    def module(numbers, imports=""):
        return SHELL + imports + "".join(f"def f{n}(x):\n    {bodies[n]}\n" for n in numbers)

    write(tmp_path, {})
    for _ in range(25):
        at = chance.randrange(6)
        choices = BODIES if at < 5 else BODIES[:5]
        bodies[at] = chance.choice(choices).format(other=chance.randrange(min(at + 1, 5), 6))
        warm.files.set_buffer(tmp_path / "inner.py", module(range(3, 6)))
        new = Project()
        new.files.buffers = warm.files.buffers
        text = module(range(3), "from inner import *\n")
        old, fresh = (flow(text, tmp_path / "outer.py", each).findings for each in (warm, new))
        assert [(f, f.trace) for f in old] == [(f, f.trace) for f in fresh]


def test_a_function_past_its_budget_gets_its_findings_but_no_notices():
    loops = "".join(f"{'    ' * n}for x in a:\n{'    ' * n}    b{n} = 0\n" for n in range(1, 16))
    inside = [f"b{n} += 1" for n in range(16)]
    inside += ["os.system(third)", "third = second", "second = first", "first = request.args['a']"]
    text = f"{SHELL}def heavy(a):\n    os.system('ls')\n    first = second = third = ''\n{loops}"
    text += "".join(f"{' ' * 64}{each}\n" for each in inside)
    report = flow(text + "def light():\n    os.system('ls')\n")
    assert codes(report) == ["B605"]
    assert [bool(proof.reason) for proof in report.proofs] == [False, False, True]


def test_what_guards_have_shown_does_not_multiply_where_paths_meet():
    check = (("t",), Evidence(is_vetted=True))
    value = Value(if_true=(check, check))
    for number in range(6):
        value = join(value, value._replace(text=str(number)))
    assert value.if_true == (check,)


def test_functions_that_all_call_each_other_are_not_read_again_for_each_order(monkeypatch):
    calls = "".join(f"    if x[{n}]: x = f{n}(x)\n" for n in range(14))
    text = SHELL + "".join(f"def f{n}(x):\n{calls}    return x\n" for n in range(14))
    asked = recording(monkeypatch)
    assert codes(flow(text + "os.system(f0(request.args['a']))\n")) == ["B605"]
    assert len(asked) < 2000


def test_methods_that_call_each_other_are_not_read_for_each_set_of_tainted_fields(monkeypatch):
    text = f"{SHELL}class Link:\n    def __init__(self, x):\n        self.line = x\n"
    for n in range(3):
        text += f"    def m{n}(self):\n        if self.busy: self.f{n} = self.line\n"
        text += "".join(f"        if self.at{to}: self.m{to}()\n" for to in range(3) if to != n)
        text += "        os.system(self.line)\n"
    text += "".join(f"def f{n}(link):\n    f{n + 1}(link)\n" for n in range(4))
    text += "def f4(link):\n    link.m0()\nf0(Link(request.args['a']))\n"
    asked = recording(monkeypatch)
    assert "B605" in codes(flow(text))
    deep = [each for each in asked if getattr(each, "depth", 0) > 1]
    selves = [(each.function.unit.name, dict(each.variables).get("self")) for each in deep]
    assert {name for name, value in selves if value and value.parts} == {"m0"}


@pytest.mark.parametrize(
    ("comment", "is_found"),
    [("# nosec", True), ("# nosec WF101", False), ("# nosec WF102", True), ("# noqa", True)],
)
def test_nosec_hides_the_codes_that_it_names_but_not_from_ranking(comment, is_found):
    text = f"{SHELL}open(request.args['a'])  {comment}\n"
    assert codes(flow(text)) == ["WF101"] * is_found
    assert codes(CHECKER.analyze([Program(text)], [Factor.SECURITY])[0]) == ["WF101"]


def test_a_project_adds_its_own_sources_sinks_and_sanitizers(tmp_path):
    own = "def receive(): ...\ndef ask(sql): ...\ndef quoted(text): return text\n"
    write(tmp_path, {"bus.py": own})
    check(
        """
        import os, vendor
        from bus import ask, quoted, receive
        ask(receive())  #! B608
        ask(quoted(receive()))
        os.system(quoted(receive()))  #! B605
        vendor.Client().run(vendor.inbox)  #! B605
        """,
        tmp_path / "main.py",
        sources=["bus.receive", "vendor.inbox"],
        sinks={"bus.ask": "sql", "vendor.Client.run": "command"},
        sanitizers={"bus.quoted": "sql"},
    )


def test_the_papers_profile_sees_only_bandit():
    text = f"{SHELL}open(request.args['a'])\npassword = ''\n"
    [report] = CHECKER.analyze([Program(text, is_for_paper=True)], [Factor.SECURITY])
    assert [(each.code, each.notice) for each in report.findings] == [("B105", False)]


def test_bandit_and_data_flow_give_one_finding_for_one_weakness():
    text = f"{SHELL}sql = 'SELECT a FROM t WHERE b = ' + request.args['b']\ndb.execute(sql)\n"
    [found] = CHECKER.diagnose(Snapshot(text), [Factor.SECURITY]).findings
    assert (found.code, found.span.start.line, found.severity.name) == ("B608", 3, "HIGH")
    assert found.trace[-1].span.start.line == 4
