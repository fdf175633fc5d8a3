"""An analyzer is one class and one entry in a list."""

import re

import pytest

from marked import engine_with, suggestions
from scripted import Script
from wellform.core.findings import Factor, Finding, Level, Report
from wellform.core.fixes import Fix, Safety
from wellform.core.text import Edit, Snapshot, apply_edits
from wellform.python import checker
from wellform.python.analyzers.analyzer import Analyzer


class PlainHttp(Analyzer):
    name = "Plain HTTP"
    factors = frozenset({Factor.SECURITY})
    directive = "http-ok"

    def analyze(self, programs, *, as_user):
        return [Report(tuple(self._findings(Snapshot(p.text), as_user))) for p in programs]

    def _findings(self, snapshot, as_user):
        assert "crash" not in snapshot.text
        for match in re.finditer("http(?=:)" + "(?!.*# http-ok)" * as_user, snapshot.text):
            span = snapshot.span(*match.span())
            yield Finding("X1", "Plain HTTP", Factor.SECURITY, Level.MEDIUM, span=span)

    def fixes(self, snapshot, finding):
        end = snapshot.offset(finding.span.end)
        return [Fix("Use HTTPS", (Edit(end, end, "s"),), Safety.SAFE)]


@pytest.fixture(autouse=True)
def _registered(monkeypatch):
    monkeypatch.setattr(checker, "ANALYZERS", [*checker.ANALYZERS, PlainHttp])


@pytest.mark.parametrize("incremental", [False, True])
def test_it_diagnoses_fixes_and_suppresses(incremental):
    engine, snapshot = engine_with(), Snapshot(text := "url = 'http://a'\n")
    [finding] = engine.diagnose(snapshot, incremental=incremental).findings
    fixed = engine.fixer.fix_all(snapshot, unsafe=False)
    assert apply_edits(text, fixed.edits) == "url = 'https://a'\n"
    silenced = apply_edits(text, engine.checker.suppression(snapshot, finding).edits)
    assert silenced == "url = 'http://a'  # http-ok X1\n"


def test_it_ranks_and_repairs_suggestions():
    found = suggestions("url = |\n", Script(["'http://a'"]))
    assert [each.verdict for each in found] == ["Q 1.00: no findings, repaired", "Q 0.62: X1"]


@pytest.mark.parametrize("incremental", [False, True])
def test_its_failure_is_a_gap_and_costs_no_other_findings(incremental):
    report = engine_with().diagnose(Snapshot("eval(crash)\n"), incremental=incremental)
    assert [finding.code for finding in report.findings] == ["B307"]
    assert [gap.reason[:33] for gap in report.gaps] == ["Plain HTTP failed: AssertionError"]
