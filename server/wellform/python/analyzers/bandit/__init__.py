"""Bandit's security checks."""

from collections.abc import Sequence

from wellform.core.findings import Program, Report, Rule
from wellform.core.text import Snapshot
from wellform.python.analyzers.analyzer import Analyzer
from wellform.python.analyzers.bandit import rules
from wellform.python.analyzers.bandit.config import BanditConfig
from wellform.python.analyzers.bandit.incremental import rescan
from wellform.python.analyzers.bandit.scan import FACTORS, scan


class Bandit(Analyzer):
    name = "Bandit"
    factors = FACTORS
    directive = "nosec"

    @staticmethod
    def rules() -> Sequence[Rule]:
        return rules.documented()

    def analyze(self, programs: Sequence[Program], *, as_user: bool) -> list[Report]:
        configs = {path: BanditConfig.of(path) for path in {each.path for each in programs}}
        return [scan(each, configs[each.path], self.project, as_user=as_user) for each in programs]

    def rescan(self, snapshot: Snapshot) -> Report | None:
        return rescan(snapshot, BanditConfig.of(snapshot.path), self.project)
