"""The totals of a run: its summary and its exit status."""

from collections import Counter
from dataclasses import dataclass, field

from wellform.checking.job import Mode
from wellform.checking.outcome import Outcome, Stage
from wellform.cli.terminal import FAILURE
from wellform.core.fixes import Safety


@dataclass
class Tally:
    mode: Mode
    checked: int = 0
    findings: int = 0
    accepted: int = 0
    minor: int = 0
    repaired: int = 0
    fixable: Counter[Safety] = field(default_factory=Counter)
    failed: Counter[Stage] = field(default_factory=Counter)

    def add(self, outcome: Outcome) -> Outcome:
        stages = {failure.stage for failure in outcome.failures}
        if not outcome.skipped and Stage.UNCHECKED not in stages:
            self.checked += 1
        self.findings += len(outcome.entries)
        self.accepted += outcome.accepted
        self.minor += len(outcome.minor)
        self.repaired += outcome.repaired
        self.failed.update(stages)
        if Stage.UNFIXED not in stages:
            self.fixable.update(entry.fix.safety for entry in outcome.entries if entry.fix)
        return outcome

    @property
    def status(self) -> int:
        if self.failed:
            return FAILURE
        return 1 if self.findings or (self.repaired and self.mode is Mode.DIFF) else 0

    def __str__(self) -> str:
        if not (self.checked or self.failed):
            return "No Python files to check: there are none, or the project excludes them."
        found = _count(self.findings, "finding")
        if self.repaired:
            done = "fixed by this patch" if self.mode is Mode.DIFF else "fixed"
            found = f"{_count(self.repaired, 'finding')} {done}, {self.findings} left"
        lines = [f"{_count(self.checked, 'file')} checked: {found}."] if self.checked else []
        if self.accepted:
            lines.append(f"The baseline accepts {_count(self.accepted, 'finding')}.")
        if safe := self.fixable[Safety.SAFE]:
            lines.append(f"{safe} can be fixed with --fix.")
        if unsafe := self.fixable[Safety.UNSAFE]:
            more = " more" if safe else ""
            lines.append(f"{unsafe}{more} can be fixed with --fix --unsafe-fixes.")
        for stage, files in sorted(self.failed.items()):
            lines.append(f"{_count(files, 'file')} {stage.phrase}.")
        if self.minor:
            left_out = _count(self.minor, "minor finding")
            lines.append(f"{left_out} left out. See all with --select ALL --severity notice.")
        return "\n".join(lines)


def _count(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number} {noun}s"
