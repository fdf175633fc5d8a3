"""Cases for data flow. A comment such as `#! WF101` marks each line that must have a finding."""

import re
import textwrap
from collections import Counter
from dataclasses import replace

from wellform.core.findings import Level, Program
from wellform.python.analyzers.flow import Flow
from wellform.python.analyzers.flow.analysis import Analysis
from wellform.python.analyzers.flow.effects import library
from wellform.python.analyzers.flow.relevance.survey import survey
from wellform.python.analyzers.flow.relevance.words import ModuleWords
from wellform.python.library_models.loading import bundled
from wellform.python.semantics.index.codebase import NOWHERE
from wellform.python.semantics.project import Project
from wellform.settings import Settings

PRELUDE = """\
import os, re, subprocess
from flask import Flask, abort, redirect, request
app = Flask(__name__)
run = os.system
"""


def flow(text, path=None, project=None, **settings):
    analyzer = Flow(project or Project(), Settings(**settings))
    [report] = analyzer.analyze([Program(text, path)], as_user=True)
    assert not report.gaps
    return report


def check(text, path=None, project=None, **settings):
    text = textwrap.dedent(text)
    lines = text.split("\n")
    marks = enumerate((re.findall(r"\w+", line.partition("#!")[2]) for line in lines), 1)
    expected = [(number, code) for number, codes in marks for code in codes]
    found = flow(text, path, project, **settings).findings
    got, wanted = (
        Counter(f"{number}: {code}: {lines[number - 1].strip()}" for number, code in pairs)
        for pairs in ([(f.span.start.line, f.code) for f in found], expected)
    )
    assert got == wanted, f"missed: {[*wanted - got]}; false: {[*got - wanted]}"
    if not (path or project or settings):
        assert flow(text, project=surveyed(text)).findings == found


def surveyed(text):
    """A project in which only the functions with a cue are interpreted."""

    def carriers(path, cues):
        return Analysis(Project(), library(bundled()), path, text).carriers(cues)

    modules = {NOWHERE: ModuleWords.of(text)}
    return Project(cues={NOWHERE: (survey(modules, bundled(), carriers)[NOWHERE], text)})


def check_module(text):
    """`run` is a shell. A line that ends in `#!` is a command injection."""
    check(PRELUDE + re.sub(r"(?m)#!$", "#! B605", textwrap.dedent(text)))


def check_view(body):
    """The same for the body of a function in which `t` and `u` come from a request."""
    start = 'def view(c, d):\n    t, u = request.args["t"], request.args["u"]\n'
    check_module(start + textwrap.indent(textwrap.dedent(body), "    "))


def cases(text):
    """Split at blank lines before a `## title`."""
    parts = re.split(r"(?m)^## (.*)\n", text)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def write(folder, files):
    (folder / "pyproject.toml").touch()
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(textwrap.dedent(text))


def check_project(folder, text):
    """Files start at a line `--- name`. A mark stands where a trace ends, as `{#! #}` for WF104.

    The project is analysed both file by file, as in the editor, and after a survey.
    """
    parts = re.split(r"(?m)^--- (.*)\n", textwrap.dedent(text))
    write(folder, files := dict(zip(parts[1::2], parts[2::2], strict=True)))
    wanted = {
        f"{name}:{number}: {code}: {line.strip()}"
        for name, content in files.items()
        for number, line in enumerate(content.split("\n"), 1)
        for code in (["WF104"] if "{#!" in line else re.findall(r"\w+", line.partition("#!")[2]))
    }
    modules = {folder / name: content for name, content in files.items() if name.endswith(".py")}
    project = Project()

    def carriers(path, cues):
        return Analysis(project, library(bundled()), path, modules[path]).carriers(cues)

    cues = survey({p: ModuleWords.of(each) for p, each in modules.items()}, bundled(), carriers)
    for each in (Project(), replace(project, cues={p: (cues[p], modules[p]) for p in modules})):
        found = [(p, f) for p in modules for f in flow(modules[p], p, each).findings]
        ends = [(p, f.code, f.trace[-1]) for p, f in found if f.trace and f.severity > Level.LOW]
        got = {
            f"{(end.path or path).relative_to(folder).as_posix()}:{end.span.start.line}: "
            f"{code}: {end.line.strip()}"
            for path, code, end in ends
        }
        assert got == wanted, f"missed: {sorted(wanted - got)}; false: {sorted(got - wanted)}"
    return [finding for _, finding in found]
