"""How many of the findings in recorded suggestions the rules repair. Nothing here is run."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from wellform import app
from wellform.core.findings import Factor, Finding
from wellform.core.text import Snapshot, apply_edits
from wellform.evaluation import json_lines, recordings
from wellform.evaluation.tables import share, table
from wellform.settings import Settings


@dataclass
class _Tally:
    introduced: Counter[str] = field(default_factory=Counter)
    repaired: Counter[str] = field(default_factory=Counter)

    def cell(self, codes: Iterable[str]) -> str:
        wanted = list(codes)
        return (
            f"{sum(self.repaired[c] for c in wanted)} / {sum(self.introduced[c] for c in wanted)}"
        )


def measure(paths: Sequence[Path]) -> str:
    """A Markdown table of repaired and introduced findings, by rule and by file."""
    tallies = {json_lines.title(path): _tally(path) for path in paths}
    if len(tallies) > 1:
        tallies["All"] = _Tally(
            sum((tally.introduced for tally in tallies.values()), Counter()),
            sum((tally.repaired for tally in tallies.values()), Counter()),
        )
    columns = tallies.values()
    codes = sorted({code for tally in columns for code in tally.introduced})
    rows = [
        *([code, *(tally.cell([code]) for tally in columns)] for code in codes),
        ["**Repaired / introduced**", *(tally.cell(codes) for tally in columns)],
        ["**Share**", *(share(t.repaired.total(), t.introduced.total()) for t in columns)],
    ]
    return table(["Finding", *tallies], rows)


def _tally(path: Path) -> _Tally:
    engine, tally = app.engine(Settings()), _Tally()
    for recording in recordings.read(path):
        prompt = recording.prompt
        for suggestion in engine.rank(prompt, recording.texts, repair=False):
            if findings := list(filter(_counts, suggestion.findings)):
                program = Snapshot(apply_edits(prompt.text, suggestion.edits))
                fixed = engine.fixer.fix_all(program, unsafe=True, only=findings.__contains__)
                tally.introduced.update(finding.code for finding in findings)
                tally.repaired.update(f.code for f in findings if f in fixed.repaired)
    return tally


def _counts(finding: Finding) -> bool:
    return finding.factor == Factor.SECURITY and not finding.notice
